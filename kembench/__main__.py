import sys

try:
    from kembench.cli import main

    sys.exit(main())
except Exception as error:  # as from a damaged installation; Python's status 1 means a finding
    print(f"kembench: internal error: {type(error).__name__}: {error}", file=sys.stderr)
    sys.exit(2)
