"""Folders that are built once from a model, and kept in the user's cache."""

import atexit
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from spanlink.errors import FileError
from spanlink.files import cache_folder
from spanlink.writing import locked, sweep

logger = logging.getLogger(__name__)

Opened = TypeVar("Opened")


def open_cached(
    name: str, open_it: Callable[[Path], Opened], build: Callable[[Path], None]
) -> Opened:
    """Open an entry. If `open_it` raises a FileError, the entry is built anew first."""
    with suppress(FileError):
        return open_it(path := cache_folder() / name)
    if not _is_writable(path.parent):
        path = _stand_in(cache_folder(), os.getpid()) / name
    with locked(path):
        with suppress(FileError):  # another process may have built it meanwhile
            return open_it(path)
        sweep(path.parent)
        build(path)
    return open_it(path)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def _stand_in(folder: Path, process: int) -> Path:
    logger.warning("%s cannot be written, so each start will be slow; set XDG_CACHE_HOME", folder)
    temporary = tempfile.mkdtemp(prefix="spanlink-")

    @atexit.register
    def remove() -> None:
        if os.getpid() == process:  # and not one that was forked from it
            shutil.rmtree(temporary, ignore_errors=True)

    return Path(temporary)
