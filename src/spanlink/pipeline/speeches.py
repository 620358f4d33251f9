"""Who says each quotation, and to whom.

The speakers are chosen in text order, so that a turn which names no one can follow from those
before it. The listeners come after all speakers, since a listener often speaks next.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spanlink.document import Document, Span
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.scene import N_MENTION_FEATURES, Candidate, Scene
from spanlink.text.lexicon import FIRST_PERSON, SECOND_PERSON
from spanlink.text.quotations import quoted_words

_TURNS = (-1, -2, -3, -4, 0, 1, 2)  # the quotations whose speakers are candidates, from this one
_LEAST_TIE = 0.25  # the probability from which "I" is the speaker, and "you" the listener
# A new paragraph is as a rule a new speaker. No head can learn that from LitBank, which has none.
_NEW_TURN = 3.0  # off the last speaker's score


class Speech(NamedTuple):
    words: Span  # between its marks
    speaker: Span | None = None  # a mention
    score: float = 0
    ties: Sequence[tuple[Span, Span]] = ()  # each "I" with its speaker, and "you" with its listener


class SpeechQuestion(NamedTuple):
    """Which of some entities says a quotation, or hears it, if any does."""

    quotation: Span
    is_about_listener: bool
    pronouns: Sequence[Span]  # those of its words that stand for the answer
    mentions: Sequence[Span]  # one of each entity
    features: Floats  # [n_entities, n_features]


def find_speeches(
    document: Document,
    choices: Sequence[Choice],
    words: ScoredWords,
    answer: Callable[[SpeechQuestion], Floats],
) -> list[Speech]:
    """Each quotation with its speaker. `answer` scores each entity against none, which scores 0."""
    if not (quotations := list(quoted_words(document))):
        return []
    scene, speeches = Scene(document, quotations, choices, words), list(map(Speech, quotations))
    candidates = list(map(scene.candidates, range(len(quotations))))
    for is_about_listener, forms in ((False, FIRST_PERSON), (True, SECOND_PERSON)):
        for number, speech in enumerate(speeches):
            pronouns = scene.pronouns(number, forms)
            if is_about_listener and not pronouns:
                continue
            mentions, features = _compared(scene, speeches, number, candidates[number], forms)
            if not mentions:
                continue
            question = SpeechQuestion(speech.words, is_about_listener, pronouns, mentions, features)
            scores = np.append(answer(question), 0.0)
            last = None if is_about_listener else _answered(scene, speeches, number)
            scores[:-1] -= _NEW_TURN * np.array([scene.entity_of(m) == last for m in mentions])
            if (best := int(scores.argmax())) == len(mentions):
                continue
            probability = 1 / float(np.exp(scores - scores[best]).sum())
            if not is_about_listener:
                speech = speech._replace(speaker=mentions[best], score=probability)
            if probability >= _LEAST_TIE:
                speech = speech._replace(
                    ties=[*speech.ties, *((p, mentions[best]) for p in pronouns)]
                )
            speeches[number] = speech
    return speeches


def _answered(scene: Scene, speeches: Sequence[Speech], number: int) -> Span | None:
    """The entity of the last speaker, if a quotation stands as an answer does."""
    last = speeches[number - 1].speaker if scene.answers_the_last(number) else None
    return last and scene.entity_of(last)


def _compared(
    scene: Scene,
    speeches: Sequence[Speech],
    number: int,
    nearby: Mapping[Span, Candidate],
    forms: frozenset[str],
) -> tuple[list[Span], Floats]:
    """A mention of each entity that may say or hear a quotation, and the entity's features."""
    candidates = dict(nearby)
    turns: list[dict[Span, float]] = []
    for other in (number + offset for offset in _TURNS):
        speech = speeches[other] if 0 <= other < len(speeches) else Speech(Span(0, 0))
        turns.append({})
        if speech.speaker:
            entity = scene.entity_of(speech.speaker)
            turns[-1][entity] = speech.score
            candidates.setdefault(
                entity, Candidate(speech.speaker, np.zeros(N_MENTION_FEATURES, np.float32))
            )
    if not candidates:
        return [], np.zeros((0, 0), np.float32)

    turns.append(dict(scene.pulls(number, forms)))
    own = np.array(
        [
            [*candidate.features, *(min(turn.get(entity, 0), 1) for turn in turns)]
            for entity, candidate in candidates.items()
        ]
    )
    shared = [*own.max(axis=0), *scene.of_quotation(number), forms is SECOND_PERSON]
    # A listener is told by other features than a speaker is, so each has columns of its own.
    parts = (0 * own, own) if forms is SECOND_PERSON else (own, 0 * own)
    features = np.hstack([*parts, np.tile(shared, (len(own), 1))], dtype=np.float32)
    return [candidate.mention for candidate in candidates.values()], features
