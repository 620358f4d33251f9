"""Reading text as people save it, and writing files that appear whole or not at all."""

import codecs
import json
import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spanlink.errors import FileError

logger = logging.getLogger(__name__)

_BYTE_ORDER_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def cache_folder() -> Path:
    """Where downloads and cached features go unless the user names another place."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spanlink"


def read_text(path: Path) -> str:
    """Decode a file whatever the locale, with every line end as a line feed."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    encoding = _detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"not valid {encoding} text; save it as UTF-8", line) from error
    if "\0" in text:
        raise FileError(path, "not a text file")
    if encoding == "cp1252":
        logger.warning("%s is not UTF-8; reading it as Windows-1252", path)
    return re.sub(r"\r\r?\n|\r", "\n", text).rstrip("\x1a")


def _detect_encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    # Any well-formed multi-byte character means UTF-8, so that damage is reported, not garbled.
    if data.isascii() or not data.decode("utf-8", errors="ignore").isascii():
        return "utf-8"
    return "cp1252"


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    # Not splitlines(), which also breaks at separators that may stand inside a word.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        yield number, line.removeprefix("\ufeff")  # joined files keep their marks


def streamed_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Like `numbered_lines`, for a file too large to hold. Its beginning tells its encoding."""
    try:
        with path.open("rb") as file:
            encoding = _detect_encoding(file.read(2**20))
        with path.open(encoding=encoding) as text:
            for number, line in enumerate(text, start=1):
                yield number, line.rstrip("\n\x1a").removeprefix("\ufeff")
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise FileError(path, f"not valid {encoding} text; save it as UTF-8") from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg}", error.lineno) from error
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
        if temporary.is_dir():
            shutil.rmtree(temporary)
        elif temporary.exists():
            temporary.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
