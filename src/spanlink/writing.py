"""Writing files and folders that appear whole or not at all, even if the process is killed."""

import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from spanlink.errors import FileError

# Each write has a hidden scratch folder beside its target, with these entries.
_SCRATCH_NAME = re.compile(r"\..+\.[0-9a-f]{8}\.part")
_LOCK, _OWNED, _NEW, _OLD = "lock", "owned", "new", "old"
_SECONDS_TO_LOCK = 60  # a scratch folder that is older, and not owned yet, has no writer
_LITTER = re.compile(
    r"\._|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$"
)  # file managers leave these behind


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, for a file or a folder, that takes `path`'s place on success.

    A symbolic link and a file's mode stay. A pipe or a device is written to in the end.
    """
    is_special = os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110
    target = Path(gettempdir(), "spanlink") if is_special else Path(os.path.realpath(path))
    try:
        with _scratch_for(target) as scratch:
            yield (new := scratch / _NEW)
            if is_special:
                with new.open("rb") as content, path.open("wb") as special:
                    shutil.copyfileobj(content, special)
            else:
                _move_into_place(scratch, target)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error


def write_bytes(path: Path, content: bytes | memoryview) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def sweep(folder: Path, *, is_idle: bool = False) -> None:
    """Remove what killed writers left in a folder, and put back any folder they had moved aside.

    `is_idle` says that the caller keeps all other writers out.
    """
    with suppress(OSError):
        for name in filter(_SCRATCH_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208
            scratch = folder / name
            with suppress(OSError):
                if is_idle or _is_abandoned(scratch):
                    _discard(scratch)


def contents_of(folder: Path) -> list[Path]:
    """A folder's entries, without unfinished writes and file managers' litter."""
    entries = folder.iterdir() if folder.is_dir() else ()
    return [p for p in entries if not (_SCRATCH_NAME.fullmatch(p.name) or _LITTER.match(p.name))]


@contextmanager
def locked(path: Path, *, may_wait: bool = True) -> Iterator[None]:
    """Wait until no other process is building `path`, and keep them out meanwhile."""
    from filelock import FileLock, Timeout  # slow to load

    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=may_wait)
    except Timeout as error:
        raise FileError(path.parent, "is in use by another command") from error
    except OSError as error:
        raise FileError(path.parent, f"cannot be written: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _scratch_for(target: Path) -> Iterator[Path]:
    """A private folder beside the target. Its lock tells `sweep` that the writer is alive."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    sweep(target.parent)
    scratch = target.parent / f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.part"
    scratch.mkdir(0o700)
    try:
        with FileLock(scratch / _LOCK):
            (scratch / _OWNED).touch()
            yield scratch
    finally:
        _discard(scratch)


def _is_abandoned(scratch: Path) -> bool:
    from filelock import FileLock, Timeout

    if not (scratch / _OWNED).exists():
        return time.time() - scratch.stat().st_mtime > _SECONDS_TO_LOCK
    try:
        with FileLock(scratch / _LOCK, blocking=False):
            return True
    except Timeout:
        return False


def _move_into_place(scratch: Path, target: Path) -> None:
    new = scratch / _NEW
    for file in filter(Path.is_file, (new, *new.rglob("*"))):
        _sync(file)
    if new.is_dir() and target.is_dir():  # no rename replaces a folder that has content
        (scratch / _OLD).mkdir()
        target.rename(scratch / _OLD / target.name)
    elif target.is_file():
        shutil.copymode(target, new)
    new.replace(target)


def _discard(scratch: Path) -> None:
    """Delete a scratch folder. An old folder in it goes back if the new one never arrived."""
    if (scratch / _NEW).exists():
        for old in scratch.glob(f"{_OLD}/*"):
            if not (scratch.parent / old.name).exists():
                old.rename(scratch.parent / old.name)
    if scratch.is_file():
        scratch.unlink()
    shutil.rmtree(scratch, ignore_errors=True)


def _sync(file: Path) -> None:
    """Flush a file to the disk, so that a power cut after its rename leaves no zeroed blocks."""
    with file.open("r+b" if os.name == "nt" else "rb") as opened:
        os.fsync(opened.fileno())
