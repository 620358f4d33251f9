"""Reading files as text: UTF-8, or what a byte-order mark or the user says."""

import codecs
import gzip
import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

import webencodings

from spanlink.errors import FileError
from spanlink.limits import MAX_LINE_LENGTH

# Bytes that are no text are read as half a surrogate pair, which no text has. So a reader can skip
# their record and go on. A NUL is the sign of a binary file, or of UTF-16 without its mark.
codecs.register_error("spanlink.mark", lambda error: ("\udcff", error.end))
UNDECODED = re.compile("[\0\udcff]")
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


def cache_folder() -> Path:
    """Where downloads and cached features go unless the user names another place."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spanlink"


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def stem_of(path: Path) -> str:
    """A file's name without its endings, as text: it may hold bytes that are none."""
    stem = Path(path.stem).stem if is_gzipped(path) else path.stem
    return stem.encode(errors="replace").decode()


def read_text(
    path: Path,
    encoding: str | None = None,
    *,
    limit: int = MAX_LINE_LENGTH,
    stream: IO[bytes] | None = None,
) -> str:
    """All of a file, with its own line ends, unless it has more characters than `limit`."""
    text = read_marked_text(path, encoding, limit=limit, stream=stream)
    if line := next(undecoded_lines(text), None):
        raise undecoded(path, encoding, line)
    return text


def read_marked_text(
    path: Path,
    encoding: str | None,
    *,
    limit: int = MAX_LINE_LENGTH,
    stream: IO[bytes] | None = None,
) -> str:
    """Like `read_text`, but bytes that are no text stay in it, as matches of `UNDECODED`."""
    with _opened(path, encoding, stream) as file:
        text = file.read(limit + 2).removeprefix("\ufeff").rstrip("\x1a")
    _require_within(limit, text, path, None)
    return text


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield each line with its number and without its end, in constant memory."""
    for number, line in marked_lines(path, encoding):
        if UNDECODED.search(line):
            raise undecoded(path, encoding, number)
        yield number, line


def marked_lines(
    path: Path, encoding: str | None, stream: IO[bytes] | None = None
) -> Iterator[tuple[int, str]]:
    """Like `numbered_lines`, but bytes that are no text stay in them, as matches of `UNDECODED`."""
    number, ended_in_return = 0, False
    with _opened(path, encoding, stream) as file:
        for raw in iter(partial(file.readline, MAX_LINE_LENGTH + 2), ""):
            # A CRLF that was converted once more ends one line, not two.
            is_rest, ended_in_return = ended_in_return and raw == "\r\n", raw.endswith("\r")
            if not is_rest:
                line, number = raw.rstrip("\r\n\x1a"), number + 1
                _require_within(MAX_LINE_LENGTH, line, path, number)
                yield number, line.removeprefix("\ufeff")  # joined files keep their marks


def first_lines(lines: Iterator[tuple[int, str]], count: int) -> list[tuple[int, str]]:
    """Take a sample of up to `count` lines. It ends early once it has a million characters."""
    sample, size = [], 0
    for number, line in lines:
        sample.append((number, line))
        size += len(line)
        if len(sample) == count or size > 10**6:
            break
    return sample


def undecoded_lines(text: str) -> Iterator[int]:
    """The line of each match of `UNDECODED`."""
    line, position = 1, 0
    for found in UNDECODED.finditer(text):
        line += len(_LINE_END.findall(text, position, position := found.start()))
        yield line


def undecoded(path: Path, encoding: str | None, line: int) -> FileError:
    """The error for a line with bytes that are no text."""
    advice = "save it as UTF-8, or name its encoding with --encoding"
    name = (encoding or "utf-8").upper()
    return FileError(path, f"not valid {name} text, or it holds a NUL; {advice}", line)


@contextmanager
def _opened(path: Path, encoding: str | None, stream: IO[bytes] | None) -> Iterator[TextIO]:
    """The text of a file, which may be gzipped, or of a `stream` that goes by that name."""
    try:
        codec = codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise FileError(path, f"cannot be read in the unknown encoding {encoding!r}") from error
    try:
        file: Any = stream or (gzip.open if is_gzipped(path) else open)(path, "rb")
        with file:
            if not codec.name.startswith("utf-32"):  # whose mark begins like that of UTF-16
                named = webencodings.Encoding(codec.name, codec)
                codec = webencodings.decode(file.peek(4)[:4], named)[1].codec_info
            yield io.TextIOWrapper(file, codec.name, errors="spanlink.mark", newline="")
    except UnicodeError as error:  # "utf-16" and "utf-32" want a mark
        raise FileError(path, f"not valid {codec.name} text: {error}", 1) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", "") or error
        raise FileError(path, f"cannot be read: {cause}") from error


def _require_within(limit: int, text: str, path: Path, line: int | None) -> None:
    if len(text) > limit:
        what = "the line" if line else "the text"
        cause = f"{what} has more than {limit:,} characters, which is spanlink's limit"
        raise FileError(path, cause, line)


def digest_of_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error


def parse_json(text: str, path: Path, line: int | None = None) -> Any:
    """Parse JSON or raise a FileError. `line` is the text's number, if it is one line of a file."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg}", line or error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise FileError(path, "not valid JSON: too large a number, or too deep", line) from error


def read_json(path: Path) -> dict[str, Any]:
    if not isinstance(content := parse_json(read_text(path), path), dict):
        raise FileError(path, "expected a JSON object")
    return content
