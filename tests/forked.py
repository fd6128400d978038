"""Runs the command line in a fork of a process that has done the imports, which take a second."""

import multiprocessing
import os
import subprocess
import sys
import tempfile

from kembench.cli import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["tests.preloaded"])


def _child(words, folder, environment, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, name in enumerate(outputs, 1):
        with open(name, "ab") as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv = ["kembench", *words]
    sys.exit(main())


def run(words, folder):
    with tempfile.NamedTemporaryFile("r") as out, tempfile.NamedTemporaryFile("r") as err:
        arguments = words, folder, dict(os.environ), (out.name, err.name)
        child = _SERVER.Process(target=_child, args=arguments)
        child.start()
        try:
            child.join()
        finally:
            child.terminate()
        return subprocess.CompletedProcess(words, child.exitcode, out.read(), err.read())
