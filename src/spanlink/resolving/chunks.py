"""Cutting a text into chunks at the ends of its sentences."""

from collections.abc import Iterator

from spanlink.document import Document, Span


def cut_into_chunks(document: Document, max_words: int) -> Iterator[tuple[Span, Span]]:
    """Each chunk's words and characters. Only blanks lie between two chunks.

    A sentence of more than `max_words` is a chunk of its own.
    """
    text, starts = document.text, [0]
    for start, end in document.sentences[1:]:
        if end - starts[-1] > max_words:
            starts.append(start)
    position = len(text) - len(text.lstrip())
    for start, end in zip(starts, [*starts[1:], len(document.words)], strict=True):
        last = len(text.rstrip()) if end == len(document.words) else _end_before(document, end)
        if position < last:
            yield Span(start, end), Span(position, last)
        position = max(position, last)
        while text[position : position + 1].isspace():
            position += 1


def _end_before(document: Document, word: int) -> int:
    """The character at which a chunk ends, if the next begins at `word`.

    A sentence keeps the markup that touches it, such as a citation mark or a closing `**`.
    """
    gap = document.space_before(word)
    first_line = gap.splitlines()[0] if "\n" in gap else gap.rpartition(" ")[0]
    return document.offsets[word - 1].end + len(first_line.rstrip())
