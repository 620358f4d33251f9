"""A document that a row-by-row reader is still filling."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from spanlink.document import Cluster, Document
from spanlink.errors import FileError, SpanlinkError, reporting_to
from spanlink.files import UNDECODED, marked_lines, stem_of, undecoded
from spanlink.formats.brackets import MentionCollector
from spanlink.formats.genres import genre_from_id
from spanlink.formats.reading import Reading
from spanlink.limits import MAX_DOCUMENT_SIZE, MAX_WORDS, require_within

Lines = Sequence[tuple[int, str]]

_MAX_LINES = 2 * MAX_WORDS  # of one document, with its comments and blank lines


def read_in_blocks(
    path: Path,
    is_header: Callable[[str], object],
    read_block: Callable[[Lines, Path, str], Iterator[Document]],
    reading: Reading,
) -> Iterator[Document]:
    """Read a file one document at a time, so that a fault in one spoils no other.

    A block runs from one header to the next. `read_block` also gets the id for a nameless one.
    """
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in chain(marked_lines(path, reading.encoding), [(0, "")]):
        if block and (not number or is_header(line.strip(" \t"))):
            with reporting_to(reading.on_fault, path, block[0][0]):
                if bad := next((n for n, text in block if UNDECODED.search(text)), None):
                    raise undecoded(path, reading.encoding, bad)
                yield from read_block(block, path, reading.name_of(path))
            block, size = [], 0
        block.append((number, line))
        size += len(line)
        if len(block) > _MAX_LINES or size > MAX_DOCUMENT_SIZE:
            limit = f"{MAX_WORDS:,} words or {MAX_DOCUMENT_SIZE:,} characters"
            cause = f"a document has more than {limit}, which is spanlink's limit"
            raise FileError(path, cause, block[0][0])


class Draft:
    def __init__(self, path: Path, default_id: str, own_id: str = "", part: int = 0) -> None:
        self.id = own_id or default_id
        self.part = part
        self.genre = genre_from_id(own_id or stem_of(path))
        self.words: list[str] = []
        self.speakers: list[str] = []
        self.sentence_starts: list[int] = []
        self.mentions = MentionCollector(path)

    def add_word(self, word: str, speaker: str) -> None:
        require_within(len(self.words) + 1, MAX_WORDS, f"document {self.id}", "words")
        self.words.append(word)
        self.speakers.append(speaker)

    def end_sentence(self) -> None:
        self.sentence_starts.append(len(self.words))

    def finish(self, clusters: tuple[Cluster, ...], **source: Any) -> Document:
        return Document(
            id=self.id,
            part=self.part,
            genre=self.genre,
            words=tuple(self.words),
            speakers=tuple(self.speakers),
            sentence_starts=tuple(self.sentence_starts),
            clusters=clusters,
            **source,
        )


def refuse_unfit_cells(document: Document) -> None:
    """Tab-separated rows have no escape for a tab, a line break or an empty word."""
    for cell in (document.id, *document.words, *filter(None, document.speakers)):
        if not cell.strip(" ") or any(character in cell for character in "\t\r\n"):
            raise SpanlinkError(
                f"document {document.name}: a column cannot hold {cell!r}; write JSON Lines instead"
            )
