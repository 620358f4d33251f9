"""What a model's reading heads find in a text: its grammar, and all its mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Analysis, Document, Referent, Span
from spanlink.pipeline.ahead import map_ahead
from spanlink.pipeline.backend import Backend, Floats
from spanlink.pipeline.decoding import Entity, Evidence, uncrossed
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import Integers, Segment
from spanlink.store.spec import ReadingSpec
from spanlink.text import lexicon

# The pronouns that show each gender. Number counts as one here.
GENDERS = lexicon.MASCULINE, lexicon.FEMININE, lexicon.NEUTER, lexicon.PLURAL
VECTOR_SIZE = 256  # so many dimensions of each word's vector are kept, to compare entities
_LEAST_MENTION_SCORE = -3.0

_Outputs = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class ScoredWords:
    """The heads' output for a whole text. That of a head which the model lacks is None."""

    spec: ReadingSpec
    vectors: NDArray[np.float16]  # [n_words, at most VECTOR_SIZE], of length 1
    tags: Integers | None = None  # [n_words], as positions in the spec's lists
    parents: Integers | None = None  # [n_words]
    relations: Integers | None = None  # [n_words]
    empty: Floats | None = None  # [n_words], the probability, if the word is "it"
    mentions: Mapping[Span, float] | None = None  # the probability of each that is not far-fetched
    head_scores: Floats | None = None  # [n_words]. The best word of a mention heads it
    types: Floats | None = None  # [n_words, n_types], of a mention that the word heads
    gender_scores: Floats | None = None  # [n_words, 2, n_genders]: as a first word, and as a head

    def head_of(self, span: Span) -> int:
        assert self.head_scores is not None
        if span.end - span.start == 1:
            return span.start
        return span.start + int(self.head_scores[span.start : span.end].argmax())

    def genders_of(self, firsts: Integers, heads: Integers) -> Floats:
        """The probability of each gender for some mentions, [n_mentions, n_genders]."""
        assert self.gender_scores is not None
        scores = self.gender_scores[firsts, 0] + self.gender_scores[heads, 1]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def lone_mentions(self, entities: Iterable[Iterable[Span]]) -> list[Entity]:
        """An entity for each mention that is in none of `entities`, and crosses none of theirs."""
        assert self.mentions is not None
        linked = [span for entity in entities for span in entity]
        likely = {span: p for span, p in self.mentions.items() if p > 0.5}
        # The linker may give the same mention other bounds.
        taken = {self.head_of(span) for span in linked if span not in likely}
        lone = (span for span in likely.keys() - linked if self.head_of(span) not in taken)
        ranked = [*linked, *sorted(lone, key=lambda span: (-likely[span], span))]
        kept = uncrossed((span.start, span.end - 1) for span in ranked)
        return [
            {ranked[rank]: Evidence(likely[ranked[rank]], False, {})}
            for rank in kept
            if rank >= len(linked)
        ]

    def analysis(self, document: Document, entities: Iterable[Entity]) -> Analysis:
        """The likeliest labels, with the heads and types of the mentions of `entities`."""
        empty = None
        if self.empty is not None:
            likely = np.flatnonzero(self.empty > 0.5).tolist()
            empty = frozenset(word for word in likely if document.words[word].lower() == "it")
        return Analysis(
            tags=_named(self.tags, self.spec.tags),
            parents=None if self.parents is None else self.parents.tolist(),
            relations=_named(self.relations, self.spec.relations),
            mentions=None if self.types is None else self._referents(entities, self.types),
            empty=empty,
        )

    def _referents(self, entities: Iterable[Entity], types: Floats) -> dict[Span, Referent]:
        """Each mention's head, and the type that its entity's mentions favour together."""
        referents, likeliest = {}, types.argmax(axis=1)
        for number, entity in enumerate(entities):
            heads = list(map(self.head_of, entity))
            kind = likeliest[heads[0]] if len(heads) == 1 else types[heads].sum(axis=0).argmax()
            for span, head in zip(entity, heads, strict=True):
                referents[span] = Referent(head, self.spec.types[kind], number)
        return referents


class WordReader:
    """Encodes a text's segments in order, and keeps what any reading heads find in them."""

    def __init__(self, backend: Backend, passage: Passage, n_threads: int) -> None:
        self._backend, self._passage, self._n_threads = backend, passage, n_threads
        self._parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._mentions: dict[Span, float] = {}

    def all_vectors(self) -> Floats:
        """Those of the whole text. On one thread, the backend may batch its segments."""
        if self._n_threads > 1:
            return np.concatenate(list(self.vectors_by_segment()))
        return self._kept(*self._encoded(self._passage.segments))

    def vectors_by_segment(self) -> Iterator[Floats]:
        runs = ([segment] for segment in self._passage.segments)
        return starmap(self._kept, map_ahead(self._encoded, runs, self._n_threads))

    def whole(self) -> ScoredWords | None:
        """What was found, once all segments are encoded. None if the model has no heads."""
        if (spec := self._backend.reading) is None:
            return None
        arrays = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        mentions = self._mentions if "mentions" in spec.reads else None
        return ScoredWords(spec=spec, mentions=mentions, **arrays)

    def _encoded(self, segments: Sequence[Segment]) -> tuple[Floats, dict[Span, _Outputs]]:
        """The vectors of consecutive segments, and the heads' output for each one's words."""
        vectors, first = self._backend.encode(segments), segments[0].words.start
        read = (segment.words for segment in segments if self._backend.reading)
        return vectors, {
            Span(start, end): self._backend.read(
                vectors[start - first : end - first], self._passage.sentence_ids[start:end]
            )
            for start, end in read
        }

    def _kept(self, vectors: Floats, read: Mapping[Span, _Outputs]) -> Floats:
        for words, outputs in read.items():
            self._keep(dict(outputs), words)
        return vectors

    def _keep(self, outputs: dict[str, NDArray[Any]], words: Span) -> None:
        outputs["vectors"] = outputs["vectors"].astype(np.float16)
        if "parents" in outputs:
            outputs["parents"] = outputs["parents"] + words.start
        if (scores := outputs.pop("mention_scores", None)) is not None:
            cells = np.flatnonzero(scores > _LEAST_MENTION_SCORE)
            firsts, lasts = (words.start + place for place in np.divmod(cells, len(scores)))
            spans = map(Span, firsts.tolist(), (lasts + 1).tolist())
            probabilities = (1 + np.tanh(scores.ravel()[cells] / 2)) / 2
            self._mentions.update(zip(spans, probabilities.tolist(), strict=True))
        for name, array in outputs.items():
            self._parts[name].append(array)


def _named(numbers: Integers | None, names: Sequence[str]) -> list[str] | None:
    return None if numbers is None else [names[number] for number in numbers.tolist()]
