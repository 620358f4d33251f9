"""Choosing a reader or a writer by a file's name."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spanlink.document import Document
from spanlink.errors import FileError, OnFault, reporting_to, stop
from spanlink.files import replacing
from spanlink.formats import conll, conllu, gap, jsonl

logger = logging.getLogger(__name__)


class Format(NamedTuple):
    read: Callable[[Path, OnFault], Iterator[Document]]
    write: Callable[[Iterable[Document]], Iterator[str]]


_CONLL, _JSONL = Format(conll.read, conll.write), Format(jsonl.read, jsonl.write)
_BY_ENDING = {
    ".conll": _CONLL,
    "_conll": _CONLL,
    ".key": _CONLL,
    ".response": _CONLL,
    ".conllu": Format(conllu.read, conllu.write),
    ".jsonl": _JSONL,
    ".jsonlines": _JSONL,
    ".tsv": Format(gap.read, gap.write),
    ".csv": Format(gap.read, partial(gap.write, delimiter=",")),
}
ENDINGS = tuple(_BY_ENDING)


def read_documents(path: str | Path) -> list[Document]:
    """The documents of a file, or of every supported file below a folder, in name order."""
    return read_all(path, stop)


def read_all(path: str | Path, on_fault: OnFault) -> list[Document]:
    path = Path(path).expanduser()
    if not path.exists():
        raise FileError(path, "no such file or folder")
    documents: list[Document] = []
    for file in files_below(path, ENDINGS) if path.is_dir() else [path]:
        with reporting_to(on_fault if path.is_dir() else stop):
            documents += format_of(file).read(file, on_fault)
    if not documents:
        raise FileError(path, "holds no documents")
    return documents


def write_documents(documents: Sequence[Document], path: str | Path) -> None:
    """Write a file, whole or not at all, and warn of whatever its format cannot hold."""
    path = Path(path).expanduser()
    file_format = format_of(path)
    text = "".join(f"{line}\n" for line in file_format.write(documents))
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
        copies = list(file_format.read(temporary, stop))
    if len(copies) != len(documents):
        logger.warning("%s: this format cannot hold documents without words", path)
    elif lost := _differing_fields(documents, copies):
        logger.warning("%s: this format cannot hold: %s. JSON Lines can.", path, ", ".join(lost))


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".tsv", ".csv")


def format_of(path: Path) -> Format:
    for ending, file_format in _BY_ENDING.items():
        if path.name.lower().endswith(ending):
            return file_format
    raise FileError(path, f"unknown format; the name must end in one of {', '.join(_BY_ENDING)}")


def files_below(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and path.name.lower().endswith(endings)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not _has_gold_twin(path)
    )


def _has_gold_twin(path: Path) -> bool:
    """CoNLL-2012 holds each document twice: with gold parses, and with automatic ones."""
    twin = path.with_name(path.name.replace("_auto_conll", "_gold_conll"))
    return twin != path and twin.exists()


def _differing_fields(documents: Sequence[Document], copies: Sequence[Document]) -> list[str]:
    return [
        field.name
        for field in fields(Document)
        if any(
            getattr(document, field.name)
            and getattr(document, field.name) != getattr(copy, field.name)
            for document, copy in zip(documents, copies, strict=True)
        )
    ]
