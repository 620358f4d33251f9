"""What a merger learns from: predictions for labelled texts that their linker has not seen."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from spanlink.corpora.named import cast_of
from spanlink.corpora.quotations import litbank_quotations
from spanlink.document import Document, Span
from spanlink.errors import SpanlinkError
from spanlink.pipeline.known import KnownEntities
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.steps import Beliefs, Pipeline
from spanlink.progress import track
from spanlink.store.config import RunConfig
from spanlink.store.seen import seen_among

logger = logging.getLogger(__name__)

BOOKS = "novels"  # the corpus of which only the names are labelled


class Predictor(NamedTuple):
    pipeline: Pipeline
    seen: frozenset[str]


class Prediction(NamedTuple):
    """What a model believes of a document, and the entity that the labels give each span."""

    document: Document
    beliefs: Beliefs
    is_long: bool  # whether it was linked in windows
    label_of: Callable[[Span], int | None]
    marks_all: bool  # or else a span without a label may be a mention of anything
    is_other_scheme: bool = False
    quotations: Mapping[Span, Span] | None = None  # each with a mention of its speaker, if labelled

    def entity_of(self, spans: Sequence[Span]) -> int | None:
        """The labelled entity that most of some mentions are in."""
        votes = Counter(map(self.label_of, spans))
        if not self.marks_all:
            del votes[None]
        return max(votes, key=lambda entity: (votes[entity], entity is not None), default=None)


def predictions(
    corpora: Mapping[str, Sequence[Document]], predictors: Sequence[Predictor], config: RunConfig
) -> Iterator[Prediction]:
    """Yield each document's prediction by the first model that has not trained on it."""
    for name, documents in corpora.items():
        n_predicted = 0
        for document in track(documents, f"Predicting {name}"):
            unspoilt = (p for p in predictors if not seen_among([document], p.seen))
            if document.words and (predictor := next(unspoilt, None)):
                n_predicted += 1
                yield _prediction(predictor.pipeline, document, name, config)
        if not n_predicted:
            raise SpanlinkError(
                f"merger.corpora has {name}, but each model has trained on all of it; name models "
                "that have not in merger.predicted_by, such as two runs with data.half=0 and 1"
            )
        logger.info("The merger learns from %d of %s's %d texts", n_predicted, name, len(documents))


def _prediction(pipeline: Pipeline, key: Document, corpus: str, config: RunConfig) -> Prediction:
    if corpus == BOOKS:
        n_words, cast = config.merger.book_words, KnownEntities(cast_of(key))
        book = replace(key, words=key.words[:n_words], offsets=key.offsets[:n_words])
        by_name = cache(lambda span: cast.entity_of(book.words[slice(*span)]))
        return Prediction(
            book,
            pipeline.beliefs(book),
            not pipeline.fits_one_window(book),
            by_name,
            marks_all=False,
        )
    beliefs, is_long = pipeline.beliefs(key), not pipeline.fits_one_window(key)
    entities = key.cluster_numbers()
    quotations = litbank_quotations(key) if corpus == "litbank" and config.merger.speakers else None
    if corpus == config.data.name:
        return Prediction(
            key, beliefs, is_long, entities.get, marks_all=True, quotations=quotations
        )
    assert beliefs.words
    by_head = _by_head(entities, beliefs.words)
    return Prediction(
        key, beliefs, is_long, by_head, marks_all=False, is_other_scheme=True, quotations=quotations
    )


def _by_head(entities: Mapping[Span, int], words: ScoredWords) -> Callable[[Span], int | None]:
    """Look labels up by a mention's head, since another scheme gives it other bounds."""
    longest_first = sorted(entities, key=lambda span: span.start - span.end)
    at_head = {words.head_of(span): entities[span] for span in longest_first}
    return cache(lambda span: at_head.get(words.head_of(span)))
