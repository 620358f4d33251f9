"""Gathering the failures of a sweep's jobs, which may run on other machines."""

import logging
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spanlink.errors import SpanlinkError, first_line

logger = logging.getLogger(__name__)


@contextmanager
def watching(job: str, notes: Path | None) -> Iterator[None]:
    """Leave a note in a sweep's folder of `notes`, and take it back if the job succeeds."""
    if notes is None:
        yield
        return
    note = notes / f"{time.time_ns()}-{uuid.uuid4().hex}"
    note.write_text(f"{job}: it was stopped from outside", "utf-8")
    try:
        yield
    except SpanlinkError as error:
        note.write_text(f"{job}: {error}", "utf-8")
    except Exception as error:
        logger.exception("%s failed", job)
        note.write_text(f"{job}: {type(error).__name__}: {first_line(error)}", "utf-8")
    else:
        note.unlink()


@contextmanager
def noting_failures() -> Iterator[Path]:
    """Yield a folder for a sweep's notes. At its end, raise one error that names each failure."""
    # In the working folder, because a cluster's nodes share that, but no temporary folder.
    shared = Path.cwd() if os.access(".", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".sweep-", dir=shared) as name:
        try:
            yield Path(name)
        except Exception:  # a launcher raises when a job was killed
            if not any(Path(name).iterdir()):
                raise
        if notes := [path.read_text("utf-8") for path in sorted(Path(name).iterdir())]:
            raise SpanlinkError("\n  ".join([f"{len(notes)} of the sweep's jobs failed:", *notes]))
