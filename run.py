#!/usr/bin/env python3
"""Sets up what kembench needs, and hands over to it. Adds the commands `test` and `lint`."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write("kembench needs Python 3.11 or later.\n")
    sys.exit(2)

try:
    from tools.launcher import main

    main(sys.argv[1:])
except KeyboardInterrupt:
    sys.exit(130)
except Exception as error:  # Python would exit with 1, which means a finding
    sys.stderr.write(f"run.py: internal error: {type(error).__name__}: {error}\n")
    sys.exit(2)
