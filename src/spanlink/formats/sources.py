"""What `predict` reads: raw text, records and documents, from files, folders and standard input."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from spanlink.document import Document
from spanlink.errors import FileError, OnFault, reporting_to, stop
from spanlink.files import read_text
from spanlink.formats import jsonl
from spanlink.formats.dispatch import (
    ENDINGS,
    FOLDER_ENDINGS,
    RECORD_READERS,
    ending_of,
    format_in,
    refuse_other_kinds,
)
from spanlink.formats.folders import files_below
from spanlink.formats.reading import Reading
from spanlink.formats.records import parse_record
from spanlink.formats.subtitles import read_subtitles
from spanlink.formats.tables import read_table
from spanlink.limits import MAX_CHARACTERS
from spanlink.text.prose import read_prose
from spanlink.text.words import split_text

STDIN = Path("-")
_STDIN_NAME = Path("stdin")
_SUBTITLES = (".vtt", ".srt")
_TABLES = (".csv", ".tsv")
# brat's labels add nothing to the text beside them.
_TEXTS = (".txt", ".md", ".markdown", *_SUBTITLES, *(e for e in FOLDER_ENDINGS if e != ".ann"))
_PAGES = (".html", ".htm", ".xhtml")


class Request(NamedTuple):
    """A text or record that is read, but not yet split into words.

    It pickles, and holds no `Path`, which a worker on another system could not unpickle.
    """

    path: str
    line: int | None
    size: int  # in characters, roughly
    build: Callable[[], list[Document]]

    def documents(self, on_fault: OnFault) -> list[Document]:
        with reporting_to(on_fault, self.path, self.line):
            return self.build()
        return []


def files_in(paths: Sequence[Path], reading: Reading) -> list[Path]:
    """The files to read: the paths, with each folder's files in its place."""
    endings = (*_TEXTS, *_PAGES) if reading.is_prose else _TEXTS
    if reading.text_field:
        endings = (*RECORD_READERS, *_TABLES)
    files = []
    for path in (given.expanduser() for given in paths or [STDIN]):
        files += (found := files_below(path, endings) if path.is_dir() else [path])
        if not found:
            reading.on_fault(FileError(path, f"holds no file that ends in {', '.join(endings)}"))
    return files


def ids_stem_of(file: Path, input_format: str | None, reading: Reading) -> str:
    """What stands for a file in its documents' ids. A raw text goes by its path as it was given."""
    ending = f".{input_format}" if input_format else ending_of(file)
    return reading.name_of(file) if ending in ENDINGS else str(file)


def read_sources(
    files: Sequence[Path], input_format: str | None, reading: Reading
) -> Iterator[Document]:
    for request in read_requests(files, input_format, reading):
        yield from request.documents(reading.on_fault)


def read_requests(
    files: Sequence[Path], input_format: str | None, reading: Reading
) -> Iterator[Request]:
    for file in files:
        with reporting_to(reading.on_fault):
            if file == STDIN:
                kind = input_format or ("jsonl" if reading.text_field else "text")
                yield from _requests(_STDIN_NAME, kind, reading, sys.stdin.buffer)
            else:
                refuse_other_kinds(file)
                yield from _requests(file, input_format, reading, None)


def _requests(
    path: Path, input_format: str | None, reading: Reading, stream: IO[bytes] | None
) -> Iterator[Request]:
    ending = f".{input_format}" if input_format else ending_of(path)
    plain = replace(reading, on_fault=stop, names={})
    if ending in RECORD_READERS or (ending in _TABLES and reading.text_field):
        for number, record in _records(path, ending, reading, stream):
            build = partial(parse_record, record, f"{reading.name_of(path)}-{number}", plain)
            yield Request(str(path), number, len(str(record)), build)
    elif reading.text_field:
        raise FileError(path, "has no fields; --text-field is for tables, JSON and Parquet")
    elif ending in ENDINGS:
        for document in format_in(path, reading).read(path, reading):
            yield Request(str(path), None, 5 * len(document.words), partial(list, [document]))
    else:
        text = read_text(path, reading.encoding, limit=MAX_CHARACTERS, stream=stream)
        yield Request(str(path), None, len(text), partial(_split, str(path), text, ending, plain))


def _records(path: Path, ending: str, reading: Reading, stream: IO[bytes] | None) -> jsonl.Records:
    if stream:
        return jsonl.read_lines(path, reading, stream)
    if ending in _TABLES:
        return read_table(
            path, [list(filter(None, (reading.text_field, reading.id_field)))], reading
        )
    return RECORD_READERS[ending](path, reading)


def _split(path: str, text: str, ending: str, reading: Reading) -> list[Document]:
    name = path.encode(errors="replace").decode()  # it may hold bytes that are no text
    if text.startswith(("%PDF-", "{\\rtf")):
        raise FileError(
            path, "is a PDF or rich text; spanlink reads plain text, so export it as that"
        )
    language = reading.language or "en"
    if ending in _SUBTITLES or text.startswith("WEBVTT"):
        return [read_subtitles(name, text, language)]
    if not reading.is_prose:
        return [split_text(name, text, language=language)]
    return [read_prose(name, text, language=language, is_page=ending in _PAGES)]
