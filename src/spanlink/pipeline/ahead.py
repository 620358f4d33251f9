"""Working ahead on several threads, for functions that let go of the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

_AHEAD = 4  # items for each thread, so that all stay busy while the caller uses a result


def map_ahead(
    function: Callable[[Item], Done], items: Iterable[Item], n_threads: int
) -> Iterator[Done]:
    """Like `map`, on several threads. Unlike a pool's own, it holds only a few results at once."""
    if n_threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Done]] = deque()
    pool = ThreadPoolExecutor(n_threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > _AHEAD * n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
