"""Progress bars and messages, on standard error so that results can be piped."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from spanlink.errors import printable

Item = TypeVar("Item")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress_bar() -> Progress:
    _, *columns = Progress.get_default_columns()
    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        MofNCompleteColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    with progress_bar() as bar:
        yield from bar.track(items, description=description)


@contextmanager
def counting(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes how much is done. The bar appears with its first call."""
    if not console.is_terminal:
        yield lambda _: None
        return
    bar = progress_bar()
    task = bar.add_task(printable(description), total=total)

    def advance_to(done: int) -> None:
        bar.update(task, completed=done)
        bar.start()

    try:
        yield advance_to
    finally:
        if bar.live.is_started:
            bar.stop()


class _ConsoleHandler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        console.print(printable(prefix + self.format(record)))


@contextmanager
def messages_on_stderr(package: str = "spanlink") -> Iterator[None]:
    """Show a package's messages. Nesting it shows each once."""
    logger, handler = logging.getLogger(package), _ConsoleHandler()
    if any(isinstance(other, _ConsoleHandler) for other in logger.handlers):
        yield
        return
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


@contextmanager
def muted() -> Iterator[None]:
    """Hide progress, for all but the first of several processes, which would each say the same."""
    was_quiet, console.quiet = console.quiet, True
    try:
        yield
    finally:
        console.quiet = was_quiet
