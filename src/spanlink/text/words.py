"""Words and sentences by spaCy's rules, for labelled text and for other languages.

A stored run is known by its data's words, so labelled text must always be split alike.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING

from spanlink.document import Document, Span, words_covering
from spanlink.errors import SpanlinkError, first_line, require_full_install
from spanlink.limits import MAX_CHARACTERS, MAX_WORDS, require_within

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# The splitter reads a copy in which one character stands for each, so that offsets hold.
PLAIN: dict[int, str | int] = {
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # halves of surrogate pairs
    **dict.fromkeys(range(0x300, 0x370), "e"),  # spaCy takes a combining accent for no letter
    **str.maketrans("\u201c\u201d\u2018\u2019\u200b\ufeff", "\"\"''  "),
}
_LONG_RUN = re.compile(r"\S{200,}")  # spaCy takes quadratic time to look for its affixes
_MAX_KNOWN_WORDS = 200_000


@cache
def _pipeline(language: str) -> "Language":
    require_full_install("spacy", "splitting labelled text, or text that is not English,")
    import spacy  # slow to load

    try:
        pipeline = spacy.blank(language)
    except ImportError as error:
        raise SpanlinkError(f"cannot split text in {language!r}: {first_line(error)}") from error
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = MAX_CHARACTERS
    return pipeline


def split_text(
    document_id: str, text: str, *, whole: Iterable[Span] = (), language: str = "en"
) -> Document:
    """A document of `text`, whose words also break at both ends of each span in `whole`."""
    words, sentences = split_words(plain_copy(document_id, text), language)
    offsets = cut_words(words, whole)
    return Document(
        id=document_id,
        text=text,
        words=tuple(text[start:end] for start, end in offsets),
        offsets=tuple(offsets),
        sentence_starts=tuple(bisect_left(offsets, (start,)) for start in sentences),
    )


def plain_copy(document_id: str, text: str) -> str:
    """The text with straight quotation marks and no odd characters, if it is within the limits."""
    require_within(len(text), MAX_CHARACTERS, f"document {document_id}", "characters")
    require_within(len(text.split()), MAX_WORDS, f"document {document_id}", "words")
    return text.translate(PLAIN)


def split_words(plain: str, language: str) -> tuple[list[Span], list[int]]:
    """Each word's characters, and the character at which each sentence starts."""
    if len(_pipeline(language).vocab) > _MAX_KNOWN_WORDS:  # spaCy remembers every word it has seen
        _pipeline.cache_clear()
    tokens = _pipeline(language)(
        _LONG_RUN.sub(lambda run: "x" * len(run[0]), re.sub(r"\s", " ", plain))
    )
    words = [Span(token.idx, token.idx + len(token)) for token in tokens if not token.is_space]
    return words, [token.idx for token in tokens if token.is_sent_start]


def cut_words(words: Sequence[Span], whole: Iterable[Span]) -> list[Span]:
    """Break the words at both ends of each span."""
    cuts = sorted({end for span in whole for end in span})
    if not cuts:
        return list(words)
    offsets: list[Span] = []
    for start, end in words:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        offsets += starmap(Span, pairwise([start, *inner, end])) if inner else [Span(start, end)]
    return offsets


def sentence_starts_of(doc: "Doc") -> tuple[int, ...]:
    """The words of a spaCy document that start sentences; by our rules, if it marks none."""
    if doc.has_annotation("SENT_START"):
        opens = [token.is_sent_start for token in doc]
    else:
        (opens,) = _pipeline("en").get_pipe("sentencizer").predict([doc])  # type: ignore[attr-defined]
    n_before = accumulate((not token.is_space for token in doc), initial=0)
    return tuple(word for word, is_start in zip(n_before, opens, strict=False) if is_start)


def with_character_clusters(document: Document, clusters: Iterable[Iterable[Span]]) -> Document:
    """Label a document with mentions given as spans of its text."""

    def to_words(span: Span) -> Span:
        words = words_covering(document.offsets, span)
        if not 0 <= span.start < span.end <= len(document.text) or words.start >= words.end:
            raise SpanlinkError(
                f"the mention at characters [{span.start}, {span.end}) is blank or lies "
                f"outside the text's {len(document.text)} characters"
            )
        return words

    return replace(document, clusters=tuple(tuple(map(to_words, spans)) for spans in clusters))
