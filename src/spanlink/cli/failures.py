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


class Failures:
    """In a sweep, each job leaves a note in a folder, and takes it back when it succeeds."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.only_error: SpanlinkError | None = None

    @contextmanager
    def watch(self, job: str) -> Iterator[None]:
        """Keep a job's error from Hydra, which would add a report of its own."""
        if self._folder is None:
            try:
                yield
            except SpanlinkError as error:
                self.only_error = error
            return
        note = self._folder / f"{time.time_ns()}-{uuid.uuid4().hex}"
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
def noting_failures(*, is_sweep: bool) -> Iterator[Failures]:
    """Once all jobs have ended, raise one error that names each that failed."""
    if not is_sweep:
        yield (failures := Failures(None))
        if failures.only_error:
            raise failures.only_error
        return
    # In the working folder, because a cluster's nodes share that, but no temporary folder.
    shared = Path.cwd() if os.access(".", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".sweep-", dir=shared) as name:
        try:
            yield Failures(Path(name))
        except Exception:  # a launcher raises when a job was killed
            if not any(Path(name).iterdir()):
                raise
        if notes := [path.read_text("utf-8") for path in sorted(Path(name).iterdir())]:
            raise SpanlinkError("\n  ".join([f"{len(notes)} of the sweep's jobs failed:", *notes]))
