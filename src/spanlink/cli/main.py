"""The entry point: it runs a subcommand, and turns a user's mistake into a short message."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from spanlink.cli.arguments import parse_arguments
from spanlink.errors import SpanlinkError
from spanlink.progress import messages_on_stderr


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a path may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with messages_on_stderr():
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
