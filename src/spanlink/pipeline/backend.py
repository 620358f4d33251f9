"""What the pipeline asks of a model, whichever library runs it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Document, Span
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import Integers, Segment
from spanlink.store.spec import ReadingSpec

Floats = NDArray[np.float32]
Rank = Callable[[Floats], Floats]  # from a row of features for each entity, to their scores


@dataclass(frozen=True, kw_only=True)
class ScoredSpans:
    """A passage's candidate mentions, and their links. Impossible links score -inf."""

    spans: list[Span]  # in text order, counted in the passage's words
    mention_scores: Floats  # [n_spans]
    antecedents: Integers  # [n_spans, n_antecedents], as positions in `spans`
    scores: Floats  # [n_spans, n_antecedents]
    recovered: Sequence[Span] | None = None  # those that pruning dropped, if a network recovers any

    def probabilities(self) -> Floats:
        """[n_spans, 1 + n_antecedents]. Column 0 is the dummy."""
        scores = np.hstack([np.zeros((len(self.scores), 1), np.float32), self.scores])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def with_link_bias(self, bias: float) -> Self:
        """A copy with `bias` added to each link. Above 0, more spans prefer one to the dummy."""
        return replace(self, scores=self.scores + np.float32(bias))


class Backend(Protocol):
    @property
    def max_width(self) -> int:
        """The most words that a mention can have."""

    @property
    def needs_whole_text(self) -> bool:
        """Whether `link` reads the text again, so that it cannot take a window."""

    @property
    def reading(self) -> ReadingSpec | None:
        """What its reading heads find, if it has any."""

    @property
    def merger(self) -> Rank | None: ...

    @property
    def speaker_head(self) -> Rank | None: ...

    def segment(self, document: Document) -> list[Segment]: ...

    def encode(self, segments: Sequence[Segment]) -> Floats:
        """One row for each word, in the form that `link` takes."""

    def read(self, vectors: Floats, sentence_ids: Integers) -> Mapping[str, NDArray[Any]]:
        """The output of the reading heads for one segment's words."""

    def link(self, vectors: Floats, passage: Passage) -> ScoredSpans: ...

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        """Yield the same documents. Those of up to `max_words` may be encoded early, in batches."""
