"""The constraints that English gives: things that cannot be one, and who says "I" and "you"."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from spanlink.document import Document, Span
from spanlink.english.names import read_name, spelled_out
from spanlink.english.traits import trait, traits_of
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.speeches import Speech
from spanlink.text.lexicon import FIRST_PERSON, SECOND_PERSON
from spanlink.text.quotations import Quotation, find_quotations


def english_constraints(
    document: Document, choices: Sequence[Choice], *, is_long: bool = False
) -> Constraints:
    """Who says "I" and "you", and the traits that keep entities apart where no merger does."""
    constraints = speaker_constraints(document, choices, is_long=is_long)
    for span, traits in traits_of(document, [choice.span for choice in choices]).items():
        constraints.traits[span] += traits
    for speaker in constraints.quoted_speakers:
        if (name := read_name(document.words[slice(*speaker)])) and name.parts:
            constraints.traits[speaker].append(trait("quoted speaker", *name.parts))
    return constraints


def merger_constraints(
    document: Document,
    choices: Sequence[Choice],
    speeches: Sequence[Speech] | None,
    *,
    is_long: bool,
) -> Constraints:
    """What a merger is told: who says "I" and "you", and what a bracketed acronym means."""
    constraints = speaker_constraints(document, choices, speeches, is_long=is_long)
    for span, *_ in choices:
        if full := spelled_out(document, span):
            constraints.ties.append((span, full))
    return constraints


def speaker_constraints(
    document: Document,
    choices: Sequence[Choice],
    speeches: Sequence[Speech] | None = None,
    *,
    is_long: bool = False,
) -> Constraints:
    """Who says "I" and "you". The first mention of each tie is the one that it explains.

    `speeches` are a speaker head's. Without them, only "said Ann" and the like tell who is quoted.
    """
    constraints = Constraints()
    quotations: Sequence[Speech | Quotation]
    if speeches is not None:
        quotations = speeches
        constraints.ties += [tie for speech in speeches for tie in speech.ties]
    else:
        quotations = find_quotations(document, {c.span: c.mention_score for c in choices})
        for words, speaker in quotations:
            if speaker and (said := list(_pronouns(document, words, FIRST_PERSON))):
                constraints.ties += [(span, speaker) for span in said]
                constraints.quoted_speakers.append(speaker)
    quoted = {word for quotation in quotations for word in range(*quotation.words)}
    _add_turns(constraints, document, quoted, is_long)
    return constraints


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
