"""The command line. Its modules import the library only inside a command, to start quickly."""

import atexit
import gc
import io
import sys

from graphrec.errors import GraphrecError


def main() -> None:
    """Run a command. A mistake gets one message and exit status 1, not a traceback."""
    # Imports make objects that never die, and searching them for cycles is a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from graphrec.cli.app import app
    from graphrec.cli.output import tell

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A redirected Windows console is not.
    try:
        app()
    except (GraphrecError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
