"""The constraints that English gives: who says "I" and "you", and what an acronym stands for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from spanlink.document import Document, Span
from spanlink.english.names import read_name, spelled_out
from spanlink.pipeline.constraints import Constraints, trait
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.speeches import Speech
from spanlink.text.lexicon import FEMININE, FIRST_PERSON, MASCULINE, PLURAL, SECOND_PERSON
from spanlink.text.quotations import quoted_words


def english_constraints(
    document: Document, choices: Sequence[Choice], *, is_long: bool
) -> Constraints:
    """What turns and bracketed acronyms tell.

    The first mention of each tie is the one that it explains.
    """
    constraints = Constraints()
    if document.speakers:
        quoted = {word for words in quoted_words(document) for word in range(*words)}
        _add_turns(constraints, document, quoted, is_long)
    for span, *_ in choices:
        if full := spelled_out(document, span):
            constraints.ties.append((span, full))
    return constraints


def tie_quoted_pronouns(
    constraints: Constraints,
    choices: Sequence[Choice],
    speeches: Sequence[Speech],
    mentions: Collection[Span] | None,
) -> list[Choice]:
    """Add the speeches' ties, among any given `mentions`. Returns the choices that still hold."""
    said = Constraints(ties=[tie for speech in speeches for tie in speech.ties])
    if mentions is not None:
        said.keep_to(set(mentions))
    constraints.ties[:0] = said.ties
    tied = {pronoun for pronoun, _ in said.ties}
    return [choice._replace(options={}) if choice.span in tied else choice for choice in choices]


def keep_pronouns_apart(
    constraints: Constraints, document: Document, choices: Sequence[Choice]
) -> None:
    """Let no entity have two of "he", "she" and "they". A merger learns this instead."""
    for span, *_ in choices:
        word = document.phrase(span).lower()
        for forms in (MASCULINE, FEMININE, PLURAL):
            if word in forms:
                constraints.traits[span].append(trait("pronoun", forms))


def _add_turns(
    constraints: Constraints, document: Document, quoted: Collection[int], is_long: bool
) -> None:
    """Add the constraints that follow from who speaks.

    Each "I" is its speaker. Between two speakers, "you" is the other, or no one.
    """
    labels, own, addressed = (defaultdict[str, list[Span]](list) for _ in range(3))
    for speaker, words in document.turns:
        labels[speaker] += filter(None, [document.label_at(words.start)])
        for found, forms in ((own, FIRST_PERSON), (addressed, SECOND_PERSON)):
            found[speaker] += (
                s for s in _pronouns(document, words, forms) if s.start not in quoted
            )
    for speaker in own:
        spans = labels[speaker] + own[speaker]
        if labels[speaker] or is_long:  # otherwise the network sees enough to tell
            constraints.ties += [(later, earlier) for earlier, later in pairwise(spans)]
        if len(own) == 2:
            spans += next(addressed[other] for other in own if other != speaker)
        for span in spans:
            constraints.traits[span].append(trait("speaker", speaker))


def _pronouns(document: Document, words: Span, forms: frozenset[str]) -> Iterator[Span]:
    """Yield the pronouns of some forms; not the "I" of "Henry I", nor the "mine" of "a mine"."""
    for word in range(*words):
        if (form := document.words[word].lower()) in forms and form != "mine":
            is_early = word - max(words.start, document.sentence_around(word).start) < 2
            if form != "i" or is_early or not read_name(document.words[word - 1 : word]):
                yield Span(word, word + 1)
