"""The entry point: it runs a subcommand, and turns a user's mistake into a short message."""

import io
import logging
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from spanlink.cli.arguments import parse_arguments
from spanlink.errors import SpanlinkError
from spanlink.progress import console


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a path may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _messages_on_stderr():
            # Imported late, so that light commands do not wait for torch.
            import_module(f"spanlink.cli.{arguments.command}").run(arguments)
    except SpanlinkError as error:
        print(f"spanlink: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\nspanlink: interrupted; {interrupt}".rstrip("; "), file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


class _ConsoleHandler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        console.print(prefix + record.getMessage())


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("spanlink"), _ConsoleHandler()
    level, propagates = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates
