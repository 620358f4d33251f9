"""Training the head that tells who says each quotation, and to whom."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from spanlink.document import Span
from spanlink.networks.ranker import Ranker
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.speeches import SpeechQuestion, find_speeches
from spanlink.store.config import MergerConfig
from spanlink.text.lexicon import FIRST_PERSON
from spanlink.training.data.predictions import Prediction
from spanlink.training.ranking import Answered, fit_in_passes

_SURE = 3.0  # the score of a right answer, while the labels stand in for a head
_NO_ONE = -1  # says a title, or a word in scare quotes


def fit_speaker_head(
    predicted: Sequence[Prediction], merged: Sequence[Sequence[Choice]], config: MergerConfig
) -> Ranker:
    """Train on the right speakers of earlier turns, and then on the head's own too.

    `merged` has each prediction's choices, once its entities are merged.
    """

    def questions(head: Ranker | None) -> Iterator[Answered]:
        for prediction, choices in zip(predicted, merged, strict=True):
            yield from _questions(prediction, choices, head)

    if_none = 'merger.speakers needs quotations with a labelled speaker or "I", as litbank has'
    return fit_in_passes("speakers", questions, config, if_none=if_none)


def _questions(
    prediction: Prediction, choices: Sequence[Choice], head: Ranker | None
) -> list[Answered]:
    """The questions about a prediction's quotations that its labels answer."""
    answered, labels = [], _Labels(prediction)

    def answer(question: SpeechQuestion) -> Floats:
        entity = labels.answer_to(question)
        is_right = np.array([prediction.label_of(m) == entity for m in question.mentions])
        if entity is not None:
            answered.append(Answered(question.features, is_right))
        if head:
            return head.rank(question.features)
        is_likely = question.features[:, 0] if entity is None else is_right
        return np.where(is_likely, _SURE, -_SURE).astype(np.float32)

    words = prediction.beliefs.words
    assert words
    find_speeches(prediction.document, choices, words, answer)
    return answered


class _Labels:
    """Who speaks and listens: by a corpus's own quotations, or else by its "I" and "you"."""

    def __init__(self, prediction: Prediction) -> None:
        self._prediction, document = prediction, prediction.document
        self._said_by = defaultdict(list)  # each "I", by the speaker that its sentence names
        for word, speaker in enumerate(document.speakers):
            if speaker and document.words[word].lower() in FIRST_PERSON:
                self._said_by[speaker].append(Span(word, word + 1))

    def answer_to(self, question: SpeechQuestion) -> int | None:
        """The labelled entity, or None if the labels do not tell."""
        prediction, quotation = self._prediction, question.quotation
        if not question.is_about_listener and prediction.quotations is not None:
            speakers = (
                s for words, s in prediction.quotations.items() if words.overlaps(quotation)
            )
            return prediction.label_of(speaker) if (speaker := next(speakers, None)) else _NO_ONE
        pronouns = question.pronouns
        if not (pronouns or question.is_about_listener) and (names := prediction.document.speakers):
            is_own_turn = names[quotation.start] != names[max(0, quotation.start - 2)]
            pronouns = self._said_by[names[quotation.start]] if is_own_turn else []
        return prediction.entity_of(pronouns)
