"""The muslin command."""

import os
import signal
import sys

from muslin import _core


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("MUSLIN_PYTHON", sys.executable)
    return _core.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
