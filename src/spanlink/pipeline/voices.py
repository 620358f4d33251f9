"""Keeping whoever speaks apart from whoever is spoken to."""

from collections.abc import Sequence
from itertools import accumulate

from spanlink.document import Document, Span
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.reading import ScoredWords
from spanlink.text.lexicon import FIRST_PERSON, SECOND_PERSON
from spanlink.text.quotations import quoted_words

_SPEAKER, _LISTENER = "speaker", "listener"


def without_self_address(
    document: Document, choices: Sequence[Choice], words: ScoredWords
) -> list[Choice]:
    """The choices, less each link of one voice's "I" with its "you", or with a name it calls."""
    assert words.relations is not None
    voices, names = _voices(document), words.spec.relations
    called = {word for word, n in enumerate(words.relations.tolist()) if names[n] == "vocative"}

    def role_of(span: Span) -> str | None:
        word = document.words[span.start].lower() if span.end - span.start == 1 else ""
        if word in FIRST_PERSON:
            return _SPEAKER
        is_called = not called.isdisjoint(range(*span)) and words.head_of(span) in called
        return _LISTENER if is_called or word in SECOND_PERSON else None

    roles = {choice.span: role for choice in choices if (role := role_of(choice.span))}

    def mended(choice: Choice) -> Choice:
        span, options = choice.span, dict(choice.options)
        opposed = [other for other in options if other in roles and roles[other] != roles[span]]
        own = [other for other in opposed if voices[other.start] == voices[span.start]]
        lost = sum(map(options.pop, own))
        # The linker has mistaken one partner of a talk for the other.
        if partner := next((other for other in opposed if other in options), None):
            options[partner] += lost
        ranked = dict(sorted(options.items(), key=lambda option: -option[1]))
        return choice._replace(options=ranked, unlinked=choice.unlinked + (0 if partner else lost))

    return [mended(choice) if choice.span in roles else choice for choice in choices]


def _voices(document: Document) -> list[int]:
    """A number for each word, which rises wherever someone else may begin to speak."""
    starts = {edge for quotation in quoted_words(document) for edge in quotation}
    starts |= {words.start for _, words in document.turns}
    if not document.speakers:
        shows_lines = bool(document.offsets)
        starts |= {
            word
            for word in document.sentence_starts
            if not shows_lines or "\n" in document.space_before(word)
        }
    return list(accumulate(word in starts for word in range(len(document.words))))
