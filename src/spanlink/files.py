"""Reading text as people save it, and writing files that appear whole or not at all."""

import codecs
import io
import json
import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from spanlink.errors import FileError, OnFault, stop
from spanlink.limits import MAX_LINE_LENGTH

logger = logging.getLogger(__name__)

_BYTE_ORDER_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UNDECODED = re.compile("[\0\udc80-\udcff]")


def cache_folder() -> Path:
    """Where downloads and cached features go unless the user names another place."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spanlink"


def read_text(path: Path, *, keep_line_ends: bool = False) -> str:
    """Decode a file whatever the locale. Each line end becomes a line feed, unless it is kept."""
    try:
        text = decode_text(path.read_bytes(), path)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    return text if keep_line_ends else re.sub(r"\r\r?\n|\r", "\n", text)


def decode_text(data: bytes, path: Path) -> str:
    encoding = _detect_encoding([data], path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"not valid {encoding} text; save it as UTF-8", line) from error
    if "\0" in text:
        raise FileError(path, "not a text file")
    return text.rstrip("\x1a")


def _detect_encoding(blocks: Iterable[bytes], path: Path) -> str:
    decoder, is_ascii = codecs.getincrementaldecoder("utf-8")(errors="ignore"), True
    for number, block in enumerate(blocks):
        if number == 0:
            for mark, encoding in _BYTE_ORDER_MARKS:
                if block.startswith(mark):
                    return encoding
            if b"\0" in block[:2]:
                return "utf-16-be" if block[0] == 0 else "utf-16-le"
        # A well-formed multi-byte character means UTF-8, so that damage is reported, not garbled.
        if not decoder.decode(block).isascii():
            return "utf-8"
        is_ascii &= block.isascii()
    if is_ascii:
        return "utf-8"
    logger.warning("%s is not UTF-8; reading it as Windows-1252", path)
    return "cp1252"


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    # Not splitlines(), which also breaks at separators that may stand inside a word.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        _require_short(line, path, number)
        yield number, line.removeprefix("\ufeff")  # joined files keep their marks


def streamed_lines(path: Path, on_fault: OnFault = stop) -> Iterator[tuple[int, str]]:
    """Like `numbered_lines`, in constant memory."""
    try:
        with path.open("rb") as file:
            yield from lines_of(file, path, on_fault)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error


def lines_of(file: Any, path: Path, on_fault: OnFault) -> Iterator[tuple[int, str]]:
    """Of a buffered binary file. A pipe's encoding is told by what has arrived."""
    if file.seekable():
        start = file.tell()
        encoding = _detect_encoding(iter(partial(file.read, 2**20), b""), path)
        file.seek(start)
    else:
        encoding = _detect_encoding([file.peek()], path)
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    invalid = f"not valid {encoding} text; save it as UTF-8"
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 2), ""), 1):
            _require_short(line := line.rstrip("\n\x1a"), path, number)
            if _UNDECODED.search(line):
                on_fault(FileError(path, invalid, number))
            else:
                yield number, line.removeprefix("\ufeff")
    except UnicodeError as error:  # UTF-16 and UTF-32 have no escape for a bad byte
        raise FileError(path, invalid) from error
    finally:
        if not file.closed:
            text.detach()


def _require_short(line: str, path: Path, number: int) -> None:
    if len(line) > MAX_LINE_LENGTH:
        cause = f"the line has more than {MAX_LINE_LENGTH:,} characters, which is spanlink's limit"
        raise FileError(path, cause, number)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg}", error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise FileError(path, "not valid JSON: too large a number, or too deep") from error
    if not isinstance(content, dict):
        raise FileError(path, "expected a JSON object")
    return content


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, for a file or a folder, that takes `path`'s place on success."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if temporary.is_dir() and path.is_dir():
            shutil.rmtree(path)
        temporary.replace(path)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error
    finally:
        remove(temporary)


def is_unfinished(path: Path) -> bool:
    """Whether it is one of `replacing`'s temporary paths."""
    return bool(re.fullmatch(r"\..+\.[0-9a-f]{8}\.part", path.name))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is building `path`, and keep them out meanwhile."""
    from filelock import FileLock  # slow to load

    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise FileError(path.parent, f"cannot be written: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
