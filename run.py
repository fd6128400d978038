#!/usr/bin/env python3
"""Sets up what kembench needs, and hands over to it. Adds the commands `test` and `lint`."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write("kembench needs Python 3.11 or later.\n")
    sys.exit(2)

from tools.launcher import main

main(sys.argv[1:])
