"""The `tangency` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    """Runs the command on this process's arguments, and gives its exit status."""
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Mesa prints errors if this is unset. No socket can lie under this path.
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)
    return _core.command(["tangency", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
