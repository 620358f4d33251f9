"""Going on past a bad record, and saying so at the end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from spanlink.errors import OnFault, SpanlinkError

logger = logging.getLogger(__name__)


@contextmanager
def skipping_faults() -> Iterator[OnFault]:
    n_skipped = 0

    def skip(error: SpanlinkError) -> None:
        nonlocal n_skipped
        n_skipped += 1
        logger.warning("skipped %s", error)

    yield skip
    if n_skipped:
        raise SpanlinkError(f"skipped {n_skipped} bad records or files; the rest are done")
