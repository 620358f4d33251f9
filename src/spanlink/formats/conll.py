"""CoNLL columns: the layouts of CoNLL-2012, LitBank and SemEval-2010, and shorter ones."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spanlink.document import Document, Span
from spanlink.errors import FileError
from spanlink.formats.brackets import format_brackets, parse_brackets
from spanlink.formats.draft import Draft, Lines, read_in_blocks, refuse_unfit_cells
from spanlink.formats.reading import Reading

logger = logging.getLogger(__name__)

_BEGIN = re.compile(
    r"#\s*begin document\s*(?:\((?P<id>.*)\)|(?P<bare_id>[^;]*?))[;\s]*"
    r"(?:part\s+(?P<part>\d{1,9}))?",
    re.IGNORECASE,
)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_BLANKS = ("", "-", "_", "*")
_BARE, _SHORT, _WIDE = "2", "3 or 4", "5 or more"  # layouts, by their number of columns
_SEMEVAL = "5 or more SemEval"  # each row begins with the word's number and the word
_COREFERENCE = re.compile(r"[-_*]|\(.*|.*\)")
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9
# A blank, or a bracket of the names or arguments that stand there in files without speakers.
_NO_SPEAKER = re.compile(r"[-_]?|(\([^()*]+)*\*\)*|\([A-Z][A-Z_0-9-]*\)")
_JOINING = re.compile(r"(?<=\))_|_(?=\()")  # some tools join brackets with underscores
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


def read(path: Path, reading: Reading) -> Iterator[Document]:
    return read_in_blocks(path, _BEGIN.fullmatch, _read_block, reading)


def _read_block(lines: Lines, path: Path, default_id: str) -> Iterator[Document]:
    draft, has_ended = Draft(path, default_id), False
    begun_at, header = None, ""  # of a document that has not ended
    layout = None  # fixed by a document's first row
    for number, raw_line in lines:
        line, columns = raw_line.strip(" \t"), _split(raw_line)
        if not line:
            draft.end_sentence()
        elif begin := _BEGIN.fullmatch(line):
            draft = Draft(
                path, default_id, begin["id"] or begin["bare_id"], int(begin["part"] or 0)
            )
            begun_at, header = number, raw_line
        elif _END.match(line):
            yield draft.finish(draft.mentions.clusters(), header=header)
            draft, begun_at, has_ended = Draft(path, default_id), None, True
        elif has_ended and len(columns) == 1 and not line.startswith("#"):
            logger.warning("%s:%d: skipped %.20r, which is in no document", path, number, line)
        elif not _is_comment(columns, layout):
            layout = layout or _first_layout(columns)
            _read_row(draft, columns, layout, path, number)
    if begun_at is not None:
        raise FileError(path, "this document has no '#end document' line", begun_at)
    if draft.words:
        yield draft.finish(draft.mentions.clusters())


def _is_comment(columns: list[str], layout: str | None) -> bool:
    """Whether a line is a comment. With two columns, a row may begin with a word like "#ad"."""
    is_row = len(columns) == 2 and layout in (None, _BARE) and _COREFERENCE.fullmatch(columns[1])
    return columns[0].startswith("#") and not is_row


def _first_layout(columns: list[str]) -> str:
    layout = _layout(columns) or _SHORT
    is_semeval = (
        layout == _WIDE and columns[0] in ("0", "1") and not "".join(columns[1:3]).isdecimal()
    )
    return _SEMEVAL if is_semeval else layout


def _split(line: str) -> list[str]:
    """Split a row at tabs and plain spaces only, since a word may hold a no-break space."""
    content = line.strip(" \t")
    if "\t" not in content:
        return re.split(" +", content)
    columns = [column.strip(" ") for column in content.split("\t")]
    has_empty_third = len(columns) == 2 and line.rstrip(" ").endswith("\t")
    return [*columns, ""] if has_empty_third else columns


def _layout(columns: list[str]) -> str | None:
    return {1: None, 2: _BARE, 3: _SHORT, 4: _SHORT}.get(len(columns), _WIDE)


def _read_row(draft: Draft, columns: list[str], layout: str, path: Path, number: int) -> None:
    if _layout(columns) != (_WIDE if layout == _SEMEVAL else layout):
        raise FileError(path, f"expected {layout} columns, found {len(columns)}", number)
    *before, word = columns[: {_WIDE: _WORD_COLUMN + 1, _SEMEVAL: 2}.get(layout, -1)]
    if not word or (before and not before[-1].isdecimal()):
        found = " ".join([*before, word])
        raise FileError(path, f"expected a word's number and the word, found {found!r}", number)
    has_speaker = layout == _WIDE and len(columns) > _SPEAKER_COLUMN + 1
    speaker = columns[_SPEAKER_COLUMN] if has_speaker else ""
    position = len(draft.words)
    draft.add_word(_ESCAPES.get(word, word), "" if _NO_SPEAKER.fullmatch(speaker) else speaker)
    if columns[-1] not in _BLANKS:
        if "*" in columns[-1]:
            raise FileError(path, f"the last column is not coreference: {columns[-1]!r}", number)
        for bracket in parse_brackets(_JOINING.sub("|", columns[-1]), path, number):
            draft.mentions.add(bracket, Span(position, position + 1), number)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        refuse_unfit_cells(document)
        yield _header(document)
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


def _header(document: Document) -> str:
    """The document's `#begin document` line.

    It is the source's own if possible, since the Perl scorer pairs documents by its very text.
    """
    own = _BEGIN.fullmatch(document.header.strip(" \t"))
    if own and ((own["id"] or own["bare_id"]), int(own["part"] or 0)) == (
        document.id,
        document.part,
    ):
        return document.header
    return f"#begin document ({document.id}); part {document.part:03d}"
