"""Progress bars, on standard error so that results can be piped."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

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
