"""Choosing a reader or a writer by a file's name, and by its first lines where names are shared."""

import gzip
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spanlink.document import Document
from spanlink.errors import FileError, reporting_to, stop
from spanlink.files import first_lines, is_gzipped, marked_lines
from spanlink.formats import brat, conll, conllu, conllu_writer, gap, jsonl, webanno
from spanlink.formats.folders import files_below, names_of
from spanlink.formats.reading import Reading
from spanlink.writing import replacing

logger = logging.getLogger(__name__)


class Format(NamedTuple):
    read: Callable[[Path, Reading], Iterator[Document]]
    write: Callable[[Iterable[Document]], Iterator[str]] | None = None


JSON_LINES_ENDINGS = (".jsonl", ".jsonlines", ".ndjson")
RECORD_READERS = {
    **dict.fromkeys(JSON_LINES_ENDINGS, jsonl.read_lines),
    ".json": jsonl.read_whole,
    ".parquet": jsonl.read_parquet,
}
_CONLL, _CONLLU = Format(conll.read, conll.write), Format(conllu.read, conllu_writer.write)
_BY_ENDING = {
    **dict.fromkeys((".conll", "_conll", ".key", ".response"), _CONLL),
    ".conllu": _CONLLU,
    **{
        ending: Format(
            partial(jsonl.documents_of, read), None if ending == ".parquet" else jsonl.write
        )
        for ending, read in RECORD_READERS.items()
    },
    ".tsv": Format(gap.read, gap.write),
    ".csv": Format(gap.read, partial(gap.write, delimiter=",")),
    ".ann": Format(brat.read),
}
ENDINGS = tuple(_BY_ENDING)
# Within a folder, a .json file is more often a note about the data than a part of it.
FOLDER_ENDINGS = tuple(ending for ending in ENDINGS if ending != ".json")
_SIGN_OF_CONLLU = re.compile(r"#\s*(newdoc|sent_id|global\.Entity)\b|.*[\t|]Entity=")
_NOT_TEXT = {
    **dict.fromkeys((".doc", ".docx", ".odt"), "a word processor's document"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "a spreadsheet"),
    **{".pdf": "a PDF", ".rtf": "rich text", ".epub": "an e-book", ".pptx": "a presentation"},
    ".zip": "an archive",
}


def read_documents(path: str | Path, *, encoding: str | None = None) -> list[Document]:
    """Read labelled documents.

    Args:
        path: A file, or a folder whose supported files are read in name order.
        encoding: That of files without a byte-order mark. None: UTF-8.
    """
    return read_all(path, Reading(encoding=encoding))


def read_all(path: str | Path, reading: Reading) -> list[Document]:
    path = Path(path).expanduser()
    if not path.exists():
        raise FileError(path, "no such file or folder")
    documents: list[Document] = []
    files = files_below(path, FOLDER_ENDINGS) if path.is_dir() else [path]
    reading = replace(reading, names=names_of(files, [path]))
    for file in files:
        with reporting_to(reading.on_fault if path.is_dir() else stop):
            documents += format_in(file, reading).read(file, reading)
    if not documents:
        raise FileError(path, "holds no documents")
    return documents


def write_documents(documents: Sequence[Document], path: str | Path) -> None:
    """Write `documents` in the format that the ending of `path` names.

    The file is whole or absent. A warning names whatever its format cannot hold.
    """
    path = Path(path).expanduser()
    if not (file_format := _named_format(path)).write:
        raise FileError(path, "this format is read, but not written; write JSON Lines instead")
    content = "".join(f"{line}\n" for line in file_format.write(documents)).encode()
    with replacing(path) as temporary:
        temporary.write_bytes(content)
        copies = list(file_format.read(temporary, Reading(encoding="utf-8")))
        if is_gzipped(path):
            temporary.write_bytes(gzip.compress(content))
    if len(copies) != len(documents):
        logger.warning("%s: this format cannot hold documents without words", path)
    elif lost := _differing_fields(documents, copies):
        logger.warning("%s: this format cannot hold: %s. JSON Lines can.", path, ", ".join(lost))
    if file_format is not _CONLLU and any(document.marked_entities for document in documents):
        logger.info("%s: only CoNLL-U keeps trees, heads, zeros and mentions with gaps", path)


def ending_of(path: Path) -> str:
    """The ending that tells a file's format, in lower case, or "". Any `.gz` does not count."""
    name = path.name.lower().removesuffix(".gz")
    return next((ending for ending in ENDINGS if name.endswith(ending)), Path(name).suffix)


def format_in(path: Path, reading: Reading) -> Format:
    """The format of a file, from its ending and its first lines.

    CoNLL-U comes under CoNLL's endings too, and WebAnno's files under GAP's.
    """
    if (named := _named_format(path)) is not _CONLL and ending_of(path) != ".tsv":
        return named
    if not path.is_file():  # a pipe can be read only once
        return named
    lines = [line.strip() for _, line in first_lines(marked_lines(path, reading.encoding), 100)]
    if next(filter(None, lines), "").startswith(webanno.MARK):
        return Format(webanno.read)
    has_header = any(line.lower().lstrip("# ").startswith("begin document") for line in lines)
    is_conllu = named is _CONLL and not has_header and any(map(_SIGN_OF_CONLLU.match, lines))
    return _CONLLU if is_conllu else named


def is_table(path: Path, reading: Reading) -> bool:
    is_named = ending_of(path) in (".tsv", ".csv")
    return is_named and format_in(path, reading).read is gap.read


def refuse_other_kinds(path: Path) -> None:
    if kind := _NOT_TEXT.get(ending_of(path)):
        raise FileError(path, f"is {kind}; spanlink reads plain text, so export it as that")


def _named_format(path: Path) -> Format:
    refuse_other_kinds(path)
    if (ending := ending_of(path)) not in _BY_ENDING:
        raise FileError(path, f"unknown format; the name must end in one of {', '.join(ENDINGS)}")
    return _BY_ENDING[ending]


def _differing_fields(documents: Sequence[Document], copies: Sequence[Document]) -> list[str]:
    return [
        field.name
        for field in fields(Document)
        if field.compare
        and any(
            getattr(document, field.name)
            and getattr(document, field.name) != getattr(copy, field.name)
            for document, copy in zip(documents, copies, strict=True)
        )
    ]
