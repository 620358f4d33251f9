"""CoNLL columns: the CoNLL-2012 layout, LitBank's, and the dialects of two or three columns."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spanlink.document import Document, Span
from spanlink.errors import FileError, OnFault, stop
from spanlink.formats.brackets import format_brackets, parse_brackets
from spanlink.formats.draft import Draft, Lines, read_in_blocks, refuse_unfit_cells

_BEGIN = re.compile(
    r"#\s*begin document\s*(?:\((?P<id>.*)\)|(?P<bare_id>[^;]*?))[;\s]*"
    r"(?:part\s+(?P<part>\d{1,9}))?",
    re.IGNORECASE,
)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_BLANKS = ("", "-", "_", "*")
_BARE, _SHORT, _WIDE = "2", "3 or 4", "5 or more"  # layouts, by their number of columns
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "/.": ".",
    "/?": "?",
    "/-": "-",
}


def read(path: Path, on_fault: OnFault = stop) -> Iterator[Document]:
    return read_in_blocks(path, _BEGIN.fullmatch, _read_block, on_fault)


def _read_block(lines: Lines, path: Path) -> Iterator[Document]:
    draft = Draft(path, "")
    begun_at = None  # the line of a header whose document has not ended
    layout = None  # fixed by a document's first row
    for number, raw_line in lines:
        line = raw_line.strip(" \t")
        if not line:
            draft.end_sentence()
        elif header := _BEGIN.fullmatch(line):
            draft = Draft(path, header["id"] or header["bare_id"], int(header["part"] or 0))
            begun_at = number
        elif _END.match(line):
            yield draft.finish(draft.mentions.clusters())
            draft, begun_at = Draft(path, ""), None
        elif not line.startswith("#"):
            columns = _split(raw_line)
            layout = layout or _layout(columns) or _SHORT
            _read_row(draft, columns, layout, path, number)
    if begun_at is not None:
        raise FileError(path, "this document has no '#end document' line", begun_at)
    if draft.words:
        yield draft.finish(draft.mentions.clusters())


def _split(line: str) -> list[str]:
    """Only tabs and plain spaces part columns: a word may hold a no-break space."""
    content = line.strip(" \t")
    if "\t" not in content:
        return re.split(" +", content)
    columns = [column.strip(" ") for column in content.split("\t")]
    has_empty_third = len(columns) == 2 and line.rstrip(" ").endswith("\t")
    return [*columns, ""] if has_empty_third else columns


def _layout(columns: list[str]) -> str | None:
    return {1: None, 2: _BARE, 3: _SHORT, 4: _SHORT}.get(len(columns), _WIDE)


def _read_row(draft: Draft, columns: list[str], layout: str, path: Path, number: int) -> None:
    if _layout(columns) != layout:
        raise FileError(path, f"expected {layout} columns, found {len(columns)}", number)
    *before, word = columns[: _WORD_COLUMN + 1] if layout == _WIDE else columns[:-1]
    if not word or (before and not before[-1].isdecimal()):
        found = " ".join([*before, word])
        raise FileError(path, f"expected a word's number and the word, found {found!r}", number)
    speaker = columns[_SPEAKER_COLUMN] if len(columns) > _SPEAKER_COLUMN + 1 else ""
    position = len(draft.words)
    draft.add_word(_ESCAPES.get(word, word), "" if speaker in _BLANKS else speaker)
    if columns[-1] not in _BLANKS:
        if "*" in columns[-1]:
            raise FileError(path, f"the last column is not coreference: {columns[-1]!r}", number)
        for bracket in parse_brackets(columns[-1], path, number):
            draft.mentions.add(bracket, Span(position, position + 1), number)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        refuse_unfit_cells(document)
        yield f"#begin document ({document.id}); part {document.part:03d}"
        brackets = format_brackets(document)
        speakers = document.speakers or ("",) * len(document.words)
        row_id = document.id.lstrip("#") or "-"  # a leading # would make the row a comment
        for sentence in document.sentences:
            for row, word in enumerate(range(*sentence)):
                place = [row_id, str(document.part), str(row)]
                labels = [speakers[word] or "-", "*", "|".join(brackets[word]) or "-"]
                yield "\t".join([*place, document.words[word], *"-*---", *labels])
            yield ""
        yield "#end document"
