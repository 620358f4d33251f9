"""The one splitter, for labelled and unlabelled text: our rules for English, else spaCy's."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from spanlink.document import Document, Span, words_covering
from spanlink.errors import SpanlinkError, first_line, require_full_install
from spanlink.limits import MAX_CHARACTERS, MAX_WORDS, require_within
from spanlink.text.tokens import cut_words, find_sentences, find_words

if TYPE_CHECKING:
    from spacy.language import Language

# The splitter reads a copy in which one character stands for each, so that offsets hold.
PLAIN: dict[int, str | int] = {
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # halves of surrogate pairs
    **dict.fromkeys(range(0x300, 0x370), "e"),  # spaCy takes a combining accent for no letter
    **str.maketrans("\u201c\u201d\u2018\u2019\u200b\ufeff", "\"\"''  "),
}
_LONG_RUN = re.compile(r"\S{200,}")  # spaCy takes quadratic time to look for its affixes
_MAX_KNOWN_WORDS = 200_000
_is_english_by_spacy = ContextVar("is_english_by_spacy", default=False)


@cache
def _pipeline(language: str) -> "Language":
    require_full_install("spacy", "splitting text that is not English")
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
    """A document of `text`, in which nothing is markup.

    Its words also break at both ends of each span in `whole`.
    """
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
    if language == "en" and not _is_english_by_spacy.get():
        words = find_words(plain)
        return words, [words[number].start for number in find_sentences(plain, words)]
    if len(_pipeline(language).vocab) > _MAX_KNOWN_WORDS:  # spaCy remembers every word it has seen
        _pipeline.cache_clear()
    tokens = _pipeline(language)(
        _LONG_RUN.sub(lambda run: "x" * len(run[0]), re.sub(r"\s", " ", plain))
    )
    words = [Span(token.idx, token.idx + len(token)) for token in tokens if not token.is_space]
    return words, [token.idx for token in tokens if token.is_sent_start]


@contextmanager
def splitting(*, by_spacy: bool) -> Iterator[None]:
    """Split English by spaCy's rules meanwhile, as the runs of release 0.1 did.

    A stored run is known by its data's words.
    """
    before = _is_english_by_spacy.set(by_spacy)
    try:
        yield
    finally:
        _is_english_by_spacy.reset(before)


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
