"""Raw text to words and sentences, with exact character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from spanlink.document import Document, Span, words_covering
from spanlink.errors import SpanlinkError

if TYPE_CHECKING:
    from spacy.language import Language


@cache
def _pipeline() -> "Language":
    import spacy  # slow to load, and only raw text needs it

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = 10**8
    return pipeline


def split_text(document_id: str, text: str, *, whole: Iterable[Span] = ()) -> Document:
    """A document of `text`, whose words also break at both ends of each span in `whole`."""
    cuts = sorted({end for span in whole for end in span})
    # One space for each blank character, so that offsets hold.
    visible = re.sub(r"[\s\u200b\ufeff]", " ", text)
    offsets: list[Span] = []
    sentence_starts = []
    for token in _pipeline()(visible):
        if token.is_sent_start:
            sentence_starts.append(len(offsets))
        if not token.is_space:
            start, end = token.idx, token.idx + len(token)
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            offsets += [Span(*ends) for ends in pairwise([start, *inner, end])]
    return Document(
        id=document_id,
        text=text,
        words=tuple(text[start:end] for start, end in offsets),
        offsets=tuple(offsets),
        sentence_starts=tuple(sentence_starts),
    )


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
