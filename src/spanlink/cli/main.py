"""The entry point: it runs a subcommand, and turns a user's mistake into a short message.

It imports little at the top, so that Ctrl-C is handled from the first moment.
"""

import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from spanlink.cli.interruptions import interruptible

_OUTPUT_FAULTS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with interruptible():
            return _run(argv)
    except KeyboardInterrupt as interrupt:
        print(f"\nspanlink: interrupted; {interrupt}".rstrip("; "), file=sys.stderr)
        return 128 + signal.SIGINT


def _run(argv: Sequence[str] | None) -> int:
    from spanlink.cli.arguments import parse_arguments
    from spanlink.errors import SpanlinkError, naming_missing_packages, printable
    from spanlink.progress import messages_on_stderr

    arguments = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a path may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with messages_on_stderr(), naming_missing_packages(f"`spanlink {arguments.command}`"):
            # Imported late, so that light commands do not wait for torch.
            import_module(f"spanlink.cli.{arguments.command}").run(arguments)
            sys.stdout.flush()
    except SpanlinkError as error:
        print(printable(f"spanlink: error: {error}"), file=sys.stderr)
        return 1
    except OSError as error:
        if error.errno not in _OUTPUT_FAULTS:
            raise
        if error.errno != errno.EPIPE:  # then a reader such as `head` has had enough
            print(f"spanlink: error: cannot write the output: {error.strerror}", file=sys.stderr)
        with suppress(OSError):  # or Python would try again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
