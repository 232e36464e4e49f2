"""Starts Rendscope."""

import sys

from rendscope_app.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
