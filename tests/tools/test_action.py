"""The script of action.yml, given the events as GitHub documents them. A stub stands for run.py."""

import functools
import json
import os
import re
import subprocess

import pytest
import yaml
from conftest import ROOT
from repositories import add_commit, git, new_repository

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.fixture
def history(tmp_path):
    """main is first, fork, other. The branch is fork, one, two; `merge` is GitHub's trial merge."""
    origin = new_repository(tmp_path / "origin")
    commits = {"fork": add_commit(origin, "fork"), "other": add_commit(origin, "other")}
    git(origin, "checkout", "--quiet", "-b", "branch", commits["fork"])
    commits |= {name: add_commit(origin, name) for name in ("one", "two")}
    git(origin, "checkout", "--quiet", "-b", "merge", "main")
    git(origin, "merge", "--quiet", "--no-ff", "--no-edit", "branch")
    return commits


@pytest.fixture
def action(tmp_path, history):
    home, checkout = tmp_path / "action", tmp_path / "checkout"
    home.mkdir()
    (home / "tools").symlink_to(ROOT / "tools")
    (home / "run.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")

    def run(branch, event, *clone_options, **inputs):
        origin = (tmp_path / "origin").as_uri()
        git(tmp_path, "clone", "--quiet", *clone_options, "--branch", branch, origin, checkout)
        context = {
            "inputs": {name: entry["default"] for name, entry in ACTION["inputs"].items()} | inputs,
            "github": {"event": event | {"repository": {"default_branch": "main"}}},
        }

        def look_up(match):
            path = match[1].split(".")
            value = functools.reduce(lambda inner, key: inner.get(key, {}), path, context)
            return history.get(value, value) if value else ""

        (step,) = ACTION["runs"]["steps"]
        given = {name: re.sub(r"\$\{\{ (\S+) }}", look_up, v) for name, v in step["env"].items()}
        environment = os.environ | given | {"GITHUB_ACTION_PATH": str(home)}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(
            command, cwd=checkout, env=environment, capture_output=True, text=True, check=False
        )

    return run


def pull_request(base):
    return {"pull_request": {"head": {"sha": "two"}, "base": {"sha": base, "ref": "main"}}}


@pytest.mark.parametrize(
    ("branch", "event", "base"),
    [
        pytest.param("merge", pull_request("fork"), "other", id="main moved on since the event"),
        pytest.param("branch", pull_request("other"), "fork", id="the pull request's own head"),
        pytest.param("branch", pull_request("fork") | {"before": "one"}, "fork", id="its update"),
        pytest.param("branch", {"before": "one"}, "one", id="a push"),
        pytest.param("branch", {"before": "0" * 40}, "fork", id="a first push"),
        pytest.param("branch", {"before": "1" * 40}, "fork", id="a forced push"),
        pytest.param("branch", {}, "fork", id="by hand"),
        pytest.param("main", {}, "fork", id="by hand, on main"),
        pytest.param("merge", {"merge_group": {"base_sha": "other"}}, "other", id="a merge queue"),
    ],
)
def test_the_base_is_the_commit_before_the_change(action, history, branch, event, base):
    arguments = json.loads(action(branch, event).stdout)
    assert arguments[arguments.index("--base") + 1] == history[base]


@pytest.mark.parametrize(
    ("branch", "event", "options", "message"),
    [
        ("merge", pull_request("fork"), ["--depth=1"], "fetch-depth: 0"),
        ("main", pull_request("other"), [], "does not hold the pull request"),
        ("branch", {}, ["--single-branch"], "name it in the input base"),
    ],
)
def test_without_a_base_it_refuses(action, branch, event, options, message):
    done = action(branch, event, *options)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True), done.stderr


def test_every_line_of_select_is_read_and_none_is_expanded(action):
    arguments = json.loads(action("main", {}, select="a b\n*\r\n$(c)\n", base="v1").stdout)
    assert arguments[2:10] == ["a", "b", "*", "$(c)", "--from", ".", "--base", "v1"]
