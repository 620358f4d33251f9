"""Resolving several short texts at once, which is faster than sharing each one among the cores."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from spanlink.document import Document
from spanlink.resolving.result import Result

MAX_SIDE_BY_SIDE = 8  # texts
_MAX_SHORT_WORDS = 2000


def side_by_side(
    documents: Iterator[Document],
    *,
    alone: Callable[[Document], Result],
    beside_others: Callable[[Document], Result],
    n_texts: int,
) -> Iterator[Result]:
    """The results, in order. A long text runs alone, to bound the memory. So does an only one."""
    waiting: list[Document] = []  # a short text, until it is known whether another follows
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(n_texts)

    def finished() -> Iterator[Result]:
        while pending:
            yield pending.popleft().result()
        while waiting:
            yield alone(waiting.pop())

    try:
        while True:
            try:
                document = next(documents, None)
            except Exception:  # the results before a bad source still come out
                yield from finished()
                raise
            if document is None or len(document.words) > _MAX_SHORT_WORDS:
                yield from finished()
                if document is None:
                    return
                yield alone(document)
            elif pending or waiting:
                pending.extend(pool.submit(beside_others, text) for text in (*waiting, document))
                waiting.clear()
                while len(pending) > 2 * n_texts:
                    yield pending.popleft().result()
            else:
                waiting.append(document)
    finally:
        pool.shutdown(cancel_futures=True)
