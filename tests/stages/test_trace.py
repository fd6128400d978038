"""`ct` and `bench` on code that valgrind cannot run, or would take another path through."""

import json

import pytest
from conftest import KEM_SYMBOLS, ROOT, run_kembench

from kembench.build import Builder, toolchains
from kembench.catalog import Catalog
from kembench.host import machine, system
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT
from kembench.runner import tracer
from kembench.runner.findings import PATHS
from kembench.stages.bench import instructions
from kembench.stages.bench.profile import profile
from kembench.stages.ct import checks, trace
from kembench.stages.protocol import Context


def needs(*features):
    lacking = set(features) - set(machine.all_features().split())
    return pytest.mark.skipif(bool(lacking), reason=f"this CPU lacks {', '.join(lacking)}")


pytestmark = [
    pytest.mark.skipif(bool(tracer.why_unavailable()), reason=str(tracer.why_unavailable())),
    needs("avx2", "adx"),
]

SOURCE = ROOT / "tests/traced/leaks.c"
PLANTED = {
    "branch": BRANCH,
    "rare_branch": BRANCH,
    "index_table": ADDRESS,
    "compare_memory": BRANCH,
    "divide": DIVISION,
    "divide_real": DIVISION,
    "take_root": SQUARE_ROOT,
    "gather": ADDRESS,
    "masked_load": ADDRESS,
}
PLANTED_IN_AVX512 = {
    "wide_gather": ADDRESS,
    "wide_scatter": ADDRESS,
    "wide_masked_load": ADDRESS,
    "wide_branch": BRANCH,
    "wide_divide": DIVISION,
    "wide_root": SQUARE_ROOT,
}
DISPATCH = "DISPATCH=bit_ADX"
WAIVER = """
[[waivers]]
plugins = "traced/waived"
function = "show"
operations = ["keypair"]
reason = "it runs once"
"""
# The macros of each implementation.
PLUGINS = {
    "leaky": ["LEAKY"],
    "dispatched_leaky": ["LEAKY", DISPATCH],
    "dispatched_clean": [DISPATCH],
    "waived": ["LEAKY", "GUARDED", DISPATCH],
    "declassified": ["DECLASSIFIED", DISPATCH],
    "choice": ["CHOICE", DISPATCH],
    "unrepeatable": ["UNREPEATABLE", DISPATCH],
}
if "sha" in machine.features():
    PLUGINS |= {"sha_leaky": ["LEAKY", "SHA"], "sha_clean": ["SHA"]}


def write_manifest(folder, plugins):
    text = '[schemes.traced]\nrejection = "implicit"\n'
    text += "sizes = { pk = 32, sk = 32, ct = 64, ss = 32 }\n"
    for name, macros in plugins.items():
        text += f"""
            [implementations.{name}]
            sources = {json.dumps([str(ROOT / "ctcheck/controls/control.c"), str(SOURCE)])}
            common = ["keccak.c", "keccak_f1600.c"]
            features = ["avx2"]
            cflags = {json.dumps([f"-D{macro}" for macro in macros])}
            {KEM_SYMBOLS}
        """
    if "waived" in plugins:
        text += WAIVER
    (folder / "scheme.toml").write_text(text)
    return folder / "scheme.toml"


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_manifest(tmp_path_factory.mktemp("trace"), PLUGINS)


@pytest.fixture(scope="module")
def verdicts(manifest):
    """One run, as a user would make it, of those that need valgrind's verdict too."""
    names = [name for name in PLUGINS if name.endswith(("leaky", "clean"))]
    selectors = [f"traced/{name}" for name in names]
    result = run_kembench(
        manifest.parent, "ct", "--no-dudect", "--json", "--from", manifest, *selectors
    )
    return {name: result.verdicts(f"traced/{name}") for name in names}


@pytest.fixture
def prepared(workspace, manifest):
    """Builds one implementation. Returns it, with the context of a stage."""

    def run(name, *programs, source=manifest):
        plugin = Catalog.load([source]).plugins[f"traced/{name}"]
        (toolchain,) = toolchains(workspace.children)
        builder = Builder(workspace)
        built = builder.build([plugin, *checks.control_plugins().values()], [toolchain], programs)
        return built.binary(plugin, toolchain), Context(workspace, builder, built, toolchain)

    with workspace.exclusive():
        yield run


@pytest.fixture
def traced(prepared):
    def run(name, **options):
        binary, context = prepared(name, **options)
        return checks.ConstantTimeChecks(context).trace([binary])[binary]

    return run


def found_in(findings):
    """Whether memcmp also loads from a secret address depends on the version that libc chose."""
    found = {(each["function"], each["kind"], path) for each in findings for path in each["paths"]}
    return found - on_every_path({"compare_memory": ADDRESS})


def on_every_path(planted):
    return {(function, kind, path) for function, kind in planted.items() for path in PATHS}


def test_leaks_behind_dispatch_are_found_where_valgrind_sees_none(verdicts):
    both = verdicts["dispatched_leaky"]
    assert (both["taint"]["status"], both["trace"]["status"]) == ("pass", "fail")
    assert found_in(both["trace"]["data"]["findings"]) == on_every_path(PLANTED)
    assert "--no-dudect" in both["trace"]["data"]["replay"]


def test_the_clean_twin_passes_and_its_release_of_pk_is_listed(verdicts):
    verdict = verdicts["dispatched_clean"]["trace"]
    assert verdict["status"] == "pass"
    assert any("in keypair as part of pk: 32 bytes" in line for line in verdict["details"])


def test_a_leak_is_named_with_function_file_line_and_callers(verdicts):
    findings = verdicts["dispatched_leaky"]["trace"]["data"]["findings"]
    first = next(each for each in findings if each["function"] == "index_table")
    assert first["file"] == "tests/traced/leaks.c"
    assert "the planted index" in SOURCE.read_text().splitlines()[first["line"] - 1]
    callers = [caller.split()[0] for caller in first["callers"]]
    assert (callers[0], callers[-1]) == ("show", "toy_keypair")


def test_both_checks_agree_and_valgrind_alone_does_where_it_can(verdicts):
    assert "trace" not in verdicts["leaky"]
    # Memcheck models a masked access as a branch around each lane.
    expected = on_every_path(PLANTED | {"masked_load": BRANCH})
    assert found_in(verdicts["leaky"]["taint"]["data"]["findings"]) == expected


@needs("sha_ni")
def test_an_instruction_that_valgrind_lacks_hands_over_to_the_trace(verdicts):
    statuses = [verdicts["sha_clean"][name]["status"] for name in ("taint", "trace")]
    assert statuses == ["not applicable", "pass"]
    assert found_in(verdicts["sha_leaky"]["trace"]["data"]["findings"]) == on_every_path(PLANTED)


def test_a_block_too_long_for_valgrind_is_judged_in_shorter_ones(kembench, tmp_path):
    source = write_manifest(tmp_path, {"leaky": ["LEAKY", "LONG_BLOCK"], "clean": ["LONG_BLOCK"]})
    result = kembench("ct", "--no-dudect", "--json", "--from", source)
    statuses = [result.verdicts(f"traced/{name}")["taint"]["status"] for name in ("leaky", "clean")]
    assert statuses == ["fail", "pass"]


@needs("avx512f", "avx512bw")
def test_leaks_in_avx512_code_are_found_and_the_clean_twin_passes(traced, tmp_path):
    macros = ["AVX512", "DISPATCH=bit_AVX512BW"]
    source = write_manifest(tmp_path, {"leaky": ["LEAKY", *macros], "clean": macros})
    findings = traced("leaky", source=source).evidence.model_dump()["findings"]
    assert found_in(findings) >= on_every_path(PLANTED_IN_AVX512)
    assert traced("clean", source=source).status == "pass"


def test_a_waiver_holds_for_its_operation_alone_and_hides_nothing_later(traced):
    verdict = traced("waived")
    assert verdict.evidence.unexamined == []
    standing = {path for f in verdict.evidence.findings if not f.waived for path in f.paths}
    assert (verdict.status, standing) == ("fail", {"enc", "dec", "dec_rejected"})


def test_a_request_to_valgrind_declassifies_here_too(traced):
    verdict = traced("declassified")
    assert verdict.status == "pass"
    assert [(each.path, each.bytes) for each in verdict.evidence.declassified] == [
        (path, 1) for path in PATHS
    ]


def test_a_copy_of_pk_that_a_secret_chose_stays_secret(traced, monkeypatch):
    monkeypatch.setattr(trace, "LEADERS", 1)  # a second one might make the other choice
    findings = traced("choice").evidence.model_dump()["findings"]
    assert found_in(findings) == {
        ("index_table", ADDRESS, "keypair"),
        ("divide", DIVISION, "keypair"),
    }


def test_code_that_does_not_repeat_itself_is_not_checked(traced):
    verdict = traced("unrepeatable")
    assert (verdict.status, verdict.evidence.findings) == ("not checked", [])
    assert "keypair does not repeat itself" in verdict.summary


def test_a_verdict_is_kept_until_the_contents_change(traced, tmp_path, monkeypatch):
    first = traced("dispatched_clean")
    observed = []
    observe = trace.Trace.observe
    monkeypatch.setattr(
        trace.Trace, "observe", lambda *call: observed.append(call) or observe(*call)
    )
    assert (traced("dispatched_clean"), observed) == (first, [])
    changed = write_manifest(tmp_path, {"dispatched_clean": PLUGINS["dispatched_leaky"]})
    assert (first.status, traced("dispatched_clean", source=changed).status) == ("pass", "fail")


def test_no_verdict_when_a_control_misbehaves(workspace, build):
    (clean, leaky), programs = build(list(trace.control_plugins().values()), tracer.TRACE)
    why_unsound = trace.Trace(workspace, programs[tracer.TRACE]).why_unsound
    assert "was missed in keypair" in why_unsound({"clean": clean, "leaky": clean})
    assert "clean control did not pass" in why_unsound({"clean": leaky, "leaky": leaky})


def test_without_zydis_only_code_that_needs_the_trace_goes_unchecked(prepared, monkeypatch):
    monkeypatch.setattr(system, "ZYDIS", system.Package("libzydis-dev", "", "", header="none.h"))
    dispatched, context = prepared("dispatched_clean", "taint")
    plain = context.built.binary(checks.control_plugins()["clean"], context.toolchain)
    (only,), (_, second) = checks.ConstantTimeChecks(context).leaks([plain, dispatched], loops=1)
    assert (only.status, second.status) == ("pass", "not checked")
    assert "apt-get install libzydis-dev" in second.summary
    assert system.ZYDIS.name not in [package.name for package in system.packages_for("ct")]


def test_instructions_are_counted_on_the_path_that_runs(workspace, prepared):
    names = ("profile", *instructions.programs())
    binary, context = prepared("dispatched_clean", *names)
    programs = context.built.programs
    measured = profile(workspace, programs["profile"], binary)
    counts = instructions.count(workspace, programs, binary, measured)
    assert counts == instructions.count(workspace, programs, binary, measured)
    without_trace = {instructions.PROGRAM: programs[instructions.PROGRAM]}
    assert instructions.count(workspace, without_trace, binary, measured) is None

    same_but_for_dispatch, _ = prepared("leaky")
    by_callgrind = instructions.count(workspace, without_trace, same_but_for_dispatch, measured)
    assert counts == pytest.approx(by_callgrind, rel=0.05)
