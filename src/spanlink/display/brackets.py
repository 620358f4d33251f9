"""A document's words, with marks where each mention opens and closes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from spanlink.document import Document, Span


class Piece(NamedTuple):
    kind: Literal["open", "close", "text"]
    text: str = ""
    entity: int = 0  # counted from 1


def pieces(document: Document, words: Span | None = None) -> Iterator[Piece]:
    """Yield the document's text and the marks that open and close its mentions, in order.

    The marks nest: a mention that crosses an earlier one closes and opens again around its end.

    The text is the document's own where it has one, and otherwise its words, between spaces.
    """
    shown = words or Span(0, len(document.words))
    opening = defaultdict(list)
    for entity, cluster in enumerate(document.clusters, start=1):
        for span in filter(shown.overlaps, cluster):
            opening[max(span.start, shown.start)].append((min(span.end, shown.end), entity))
    opened: list[tuple[int, int]] = []
    for word in range(*shown):
        if word > shown.start:
            yield Piece("text", document.space_before(word))
        for end, entity in sorted(opening[word], reverse=True):
            opened.append((end, entity))
            yield Piece("open", entity=entity)
        written = document.text[slice(*document.offsets[word])] if document.offsets else ""
        yield Piece("text", written or document.words[word])
        unfinished = []
        while any(end == word + 1 for end, _ in opened):
            end, entity = opened.pop()
            yield Piece("close", entity=entity)
            if end > word + 1:
                unfinished.append((end, entity))
        opening[word + 1] += unfinished


def bracketed(document: Document, words: Span | None = None) -> str:
    """The text with its mentions in brackets, like `[Lena]1 lost [her]1 map`."""
    marks = {"open": "[", "close": "]{}"}
    return "".join(
        piece.text or marks.get(piece.kind, "").format(piece.entity)
        for piece in pieces(document, words)
    )
