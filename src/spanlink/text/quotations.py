"""Where a text's quotations begin and end."""

from collections.abc import Iterator

from spanlink.document import Document, Span

_DOUBLE = {"“": True, "``": True, "«": True, "”": False, "''": False, "»": False, '"': None}
_SINGLE = ("‘", "’", "'")
_PAUSES = (",", ".", "?", "!", ";", ":", "-", "—", "…")
_MAX_WORDS = 1000  # of a quotation. Beyond them, its closing mark is taken to be missing


def quoted_words(document: Document) -> Iterator[Span]:
    """Yield the words between each pair of quotation marks.

    A quotation goes on over paragraphs if each opens with a mark, and only the last one closes it.
    """
    start, latest_opening, is_double = None, 0, False
    for position, word in enumerate(document.words):
        if position - latest_opening > _MAX_WORDS:
            start = None
        if word in _DOUBLE and (start is None or is_double):
            opens = _DOUBLE[word]
        elif word in _SINGLE and (start is None or not is_double):
            # Only after a pause, since the same marks serve as apostrophes.
            is_after_pause = not position or document.words[position - 1].endswith(_PAUSES)
            if not (is_after_pause or _opens_line(document, position)):
                continue
            opens = {"‘": True, "’": False}.get(word)
        else:
            continue
        if opens is None:
            opens = _leans_right(document, position, otherwise=start is None)
        if opens:
            if start is None or not _opens_line(document, position):
                start = position + 1
            latest_opening, is_double = position, word in _DOUBLE
        elif start is not None:
            yield Span(start, position)
            start = None


def _opens_line(document: Document, position: int) -> bool:
    return position > 0 and "\n" in document.space_before(position)


def _leans_right(document: Document, position: int, *, otherwise: bool) -> bool:
    """Whether a straight mark touches the word after it, and not the one before."""
    if not 0 < position < len(document.words) - 1:
        return position == 0
    before, after = (bool(document.space_before(position + n)) for n in (0, 1))
    return otherwise if before == after else before
