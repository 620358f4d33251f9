"""The links of "I" and "you", which change their meaning with each voice."""

from collections.abc import Collection, Sequence
from itertools import accumulate

from spanlink.document import Document, Span
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.reading import ScoredWords
from spanlink.text.lexicon import FIRST_PERSON, SECOND_PERSON
from spanlink.text.quotations import quoted_words

_SPEAKER, _LISTENER = "speaker", "listener"


def quoted_pronouns(document: Document, words: ScoredWords) -> set[Span]:
    """Each "I" and "you" in a quotation, in any of their forms; not the "I" of "Henry I"."""
    assert words.tags is not None
    forms = FIRST_PERSON | SECOND_PERSON
    return {
        Span(word, word + 1)
        for quotation in quoted_words(document)
        for word in range(*quotation)
        if document.words[word].lower() in forms
        and words.spec.tags[words.tags[word]].startswith("PRP")
    }


def without_links_to(choice: Choice, spans: Collection[Span]) -> Choice:
    """The choice among its other options and the dummy, whose probabilities grow in proportion."""
    options = {span: p for span, p in choice.options.items() if span not in spans}
    if len(options) == len(choice.options):
        return choice
    if not options:
        return choice._replace(options={}, unlinked=1)
    total = choice.unlinked + sum(options.values())
    options = {span: p / total for span, p in options.items()}
    return choice._replace(options=options, unlinked=choice.unlinked / total)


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
