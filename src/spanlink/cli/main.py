"""The entry point: it runs a subcommand, and turns a user's mistake into a short message."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from spanlink.cli.arguments import parse_arguments
from spanlink.errors import SpanlinkError
from spanlink.progress import messages_on_stderr


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a path may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with messages_on_stderr(), _sigterm_like_ctrl_c():
            # Imported late, so that light commands do not wait for torch.
            import_module(f"spanlink.cli.{arguments.command}").run(arguments)
    except SpanlinkError as error:
        print(f"spanlink: error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\nspanlink: interrupted; {interrupt}".rstrip("; "), file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


@contextmanager
def _sigterm_like_ctrl_c() -> Iterator[None]:
    """So that it too removes half-written files on the way out."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
