import sys

from kembench.cli import main

sys.exit(main())
