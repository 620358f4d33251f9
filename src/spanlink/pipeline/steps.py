"""The one way from a document to its entities, for validation, `evaluate` and `predict` alike."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from spanlink.document import Document, Span
from spanlink.pipeline.anchors import NameAnchors
from spanlink.pipeline.backend import Backend, Floats, ScoredSpans
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import Choice, Entity, choose, join
from spanlink.pipeline.given import GivenMentions
from spanlink.pipeline.known import KnownEntities
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.rules import english_constraints
from spanlink.pipeline.windows import Window, link_windows
from spanlink.store.spec import Decoding

WINDOW = 4500  # words. The longest documents of CoNLL-2012 and LitBank fit in one


@dataclass(frozen=True)
class Pipeline:
    """Segment, encode, link, constrain and decode. A long text is linked in windows."""

    backend: Backend
    decoding: Decoding
    window: int | None = None

    def find_entities(
        self,
        document: Document,
        *,
        singletons: bool,
        threshold: float = 0,
        mentions: Collection[Span] | None = None,
        known: KnownEntities | None = None,
        on_window: Callable[[Window], None] = lambda window: None,
    ) -> list[Entity]:
        """The document's entities, made of the given `mentions` alone if there are any."""
        if not document.words or (mentions is not None and not mentions):
            return []
        choices, constraints = self._choose(document, mentions, known, on_window)
        entities = join(
            choices,
            self.decoding,
            singletons=singletons,
            threshold=threshold,
            constraints=constraints,
        )
        if document.verbatim and mentions is None:
            entities = _without_verbatim(document, entities, least=1 if singletons else 2)
        return entities

    def entities_under(
        self, document: Document, decodings: Sequence[Decoding], *, singletons: bool
    ) -> list[list[Entity]]:
        """The entities under each of several biases. A text that fits one window is linked once."""
        if not document.words:
            return [[] for _ in decodings]
        fits = self.fits_one_window(document)
        scored = self.decoding_with(link_bias=0).score_whole(document) if fits else None

        @cache
        def choose_under(link_bias: float) -> tuple[Sequence[Choice], Constraints]:
            if scored is None:  # a window's links decide what the next one sees
                return self.decoding_with(link_bias=link_bias)._choose(document)
            choices = choose(scored.with_link_bias(link_bias))
            return choices, self._constraints(document, choices)

        found = []
        for decoding in decodings:
            choices, constraints = choose_under(decoding.link_bias)
            found.append(join(choices, decoding, singletons=singletons, constraints=constraints))
        return found

    def decoding_with(self, **changes: Any) -> "Pipeline":
        """The same pipeline, with other values in its `Decoding`."""
        return replace(self, decoding=self.decoding.changed(**changes))

    def score_whole(self, document: Document) -> ScoredSpans:
        """The scores of all candidates, in one window however long the text."""
        segments = self.backend.segment(document)
        return self._link(self.backend.encode(segments), Passage.of(document, segments))

    def fits_one_window(self, document: Document) -> bool:
        return len(document.words) <= self._size or self.backend.needs_whole_text

    def reading_ahead(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the same documents, and let the backend encode several at once if that pays."""
        return self.backend.reading_ahead(documents, self._size)

    @property
    def _size(self) -> int:
        return self.window or WINDOW

    def _choose(
        self,
        document: Document,
        mentions: Collection[Span] | None = None,
        known: KnownEntities | None = None,
        on_window: Callable[[Window], None] = lambda window: None,
    ) -> tuple[Sequence[Choice], Constraints]:
        """What the network believes of each span, and what decoding must respect."""
        backend = self.backend
        given = GivenMentions(mentions, backend.max_width)
        segments = backend.segment(document)
        passage = given.mark(Passage.of(document, segments))

        anchors = None
        if self.fits_one_window(document):
            on_window(whole := Window.whole(self._link(backend.encode(segments), passage), passage))
            choices = given.restore(whole.choices)
        else:
            anchors = NameAnchors(document)
            vectors = (backend.encode([segment]) for segment in segments)
            for window in link_windows(passage, vectors, self._link, self._size):
                on_window(window)
                anchors.add_window(window.new_words, given.restore(window.choices))
            choices = anchors.choices

        constraints = self._constraints(document, choices)
        if known:
            known.constrain(constraints, document, choices)
        if anchors and self.decoding.language == "en":
            anchors.constrain(constraints)
        if mentions is not None:
            constraints.keep_to(set(mentions))
        return choices, constraints

    def _link(self, vectors: Floats, passage: Passage) -> ScoredSpans:
        return self.backend.link(vectors, passage).with_link_bias(self.decoding.link_bias)

    def _constraints(self, document: Document, choices: Sequence[Choice]) -> Constraints:
        if not self.decoding.english_rules:
            return Constraints()
        return english_constraints(document, choices, is_long=not self.fits_one_window(document))


def _without_verbatim(document: Document, entities: Sequence[Entity], least: int) -> list[Entity]:
    """The entities without their mentions in code and addresses.

    They go only after linking, so that no "it" is pushed to another antecedent.
    """

    def is_prose(span: Span) -> bool:
        characters = document.characters_of(span)
        first = bisect_right(document.verbatim, characters.start, key=lambda held: held.end)
        return not any(map(characters.overlaps, document.verbatim[first : first + 1]))

    kept = ({span: entity[span] for span in filter(is_prose, entity)} for entity in entities)
    return sorted((entity for entity in kept if len(entity) >= least), key=min)
