"""The one way from a document to its entities, for validation, `evaluate` and `predict` alike."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from spanlink.document import Analysis, Document, Span
from spanlink.pipeline.anchors import anchor_names
from spanlink.pipeline.backend import Backend, Floats, ScoredSpans
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import CERTAIN, Choice, Entity, Evidence, choose, join
from spanlink.pipeline.given import GivenMentions
from spanlink.pipeline.known import KnownEntities
from spanlink.pipeline.merging import merge_entities
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.reading import ScoredWords, WordReader
from spanlink.pipeline.rules import english_constraints, keep_pronouns_apart, tie_quoted_pronouns
from spanlink.pipeline.speeches import Speech, find_speeches
from spanlink.pipeline.voices import quoted_pronouns
from spanlink.pipeline.windows import Window, link_windows
from spanlink.store.spec import Decoding

WINDOW = 4500  # words. The longest documents of CoNLL-2012 and LitBank fit in one
_MERGED_WINDOW = 2400  # for longer texts, if a merger finds the far links. Work grows as its square


class Found(NamedTuple):
    """What a model finds in a text."""

    entities: list[Entity]
    analysis: Analysis | None = None  # if it has reading heads. Its mentions include singletons
    lone: Mapping[Span, Evidence] = {}  # the singletons that it has read, but were not asked for
    speeches: Sequence[Speech] = ()  # if it has a speaker head


class Beliefs(NamedTuple):
    """What the linker and the reading heads make of a text."""

    choices: Sequence[Choice]
    words: ScoredWords | None


class _Decision(NamedTuple):
    choices: Sequence[Choice]  # once entities are merged
    constraints: Constraints
    speeches: Sequence[Speech]


@dataclass(frozen=True)
class Pipeline:
    """Segment, encode, read, link, merge and decode. A long text is linked in windows."""

    backend: Backend
    decoding: Decoding
    window: int | None = None
    marks_singletons: bool = False  # whether the linker has learned a scheme that does
    n_threads: int = 1  # so many of a text's segments are encoded side by side
    shared_backend: Backend | None = None  # which encodes them, with fewer threads for each

    def predict(
        self, document: Document, on_window: Callable[[Window], None] = lambda window: None
    ) -> Document:
        """A copy of `document` with the model's labels, in the scheme that it has learned."""
        found = self.find(document, singletons=self.marks_singletons, on_window=on_window)
        return document.with_clusters(found.entities, found.analysis)

    def find(
        self,
        document: Document,
        *,
        singletons: bool,
        threshold: float = 0,
        mentions: Collection[Span] | None = None,
        known: KnownEntities | None = None,
        on_window: Callable[[Window], None] = lambda window: None,
    ) -> Found:
        """The document's entities, made of the given `mentions` alone if there are any."""
        if not document.words or (mentions is not None and not mentions):
            return Found([])
        beliefs = self.beliefs(document, mentions, on_window)
        choices, constraints, speeches = self._decide(document, beliefs, mentions, known)
        words = beliefs.words
        finds_mentions = mentions is None
        # The mention head knows more singletons than a linker that was taught to leave them out.
        has_mention_head = words is not None and words.mentions is not None
        reads_singletons = finds_mentions and has_mention_head and not self.marks_singletons
        entities = join(
            choices,
            self.decoding,
            singletons=singletons and not reads_singletons,
            threshold=threshold,
            constraints=constraints,
        )
        if words and reads_singletons:
            entities = sorted([*entities, *words.lone_mentions(entities)], key=min)
        if document.verbatim and finds_mentions:
            entities = _without_verbatim(document, entities)
        analysis = words.analysis(document, entities) if words else None
        if singletons:
            return Found(entities, analysis, speeches=speeches)
        lone = {span: e[span] for e in entities if not constraints.is_entity(e) for span in e}
        return Found(list(filter(constraints.is_entity, entities)), analysis, lone, speeches)

    def read(self, document: Document) -> Found:
        """The document's own clusters as entities, with all else that the model finds in it."""
        entities = [
            {
                span: Evidence(1, before is not None, {before: 1} if before else {})
                for before, span in pairwise((None, *cluster))
                if span
            }
            for cluster in document.clusters
        ]
        if not (document.words and self.backend.reading):
            return Found(entities)
        passage = Passage.of(document, self.backend.segment(document))
        reader = self._reader(passage)
        deque(reader.vectors_by_segment(), maxlen=0)
        words = reader.whole()
        assert words
        choices = sorted(
            (
                Choice(span, CERTAIN, own.options)
                for entity in entities
                for span, own in entity.items()
            ),
            key=lambda choice: choice.span,
        )
        lone = words.lone_mentions(entities) if words.mentions else []
        return Found(
            entities,
            words.analysis(document, [*entities, *lone]),
            {span: entity[span] for entity in lone for span in entity},
            self._speeches(document, choices, words),
        )

    def entities_under(
        self, document: Document, decodings: Sequence[Decoding], *, singletons: bool
    ) -> list[list[Entity]]:
        """The entities under each of several biases. A text that fits one window is linked once."""
        if not document.words:
            return [[] for _ in decodings]
        fits = self.fits_one_window(document)
        whole = self.decoding_with(link_bias=0)._read_whole(document) if fits else None

        @cache
        def beliefs_under(link_bias: float) -> Beliefs:
            if whole is None:  # a window's links decide what the next one sees
                return self.decoding_with(link_bias=link_bias).beliefs(document)
            return Beliefs(choose(whole[0].with_link_bias(link_bias)), whole[1])

        @cache
        def decide_under(decoding: Decoding) -> _Decision:
            beliefs = beliefs_under(decoding.link_bias)
            return replace(self, decoding=decoding)._decide(document, beliefs)

        found = []
        for decoding in decodings:
            choices, constraints, _ = decide_under(decoding.changed(singleton_bias=0))
            found.append(join(choices, decoding, singletons=singletons, constraints=constraints))
        return found

    def beliefs(
        self,
        document: Document,
        mentions: Collection[Span] | None = None,
        on_window: Callable[[Window], None] = lambda window: None,
    ) -> Beliefs:
        """Encode, read and link a text that has words."""
        given = GivenMentions(mentions, self.backend.max_width)
        passage = given.mark(Passage.of(document, self.backend.segment(document)))
        reader = self._reader(passage)
        if self.fits_one_window(document):
            scored = self._link(reader.all_vectors(), passage)
            on_window(whole := Window.whole(scored, passage))
            return Beliefs(given.restore(whole.choices), reader.whole())

        choices: dict[Span, Choice] = {}
        size = self.window or (_MERGED_WINDOW if self.backend.merger else WINDOW)
        for window in link_windows(passage, reader.vectors_by_segment(), self._link, size):
            on_window(window)
            _add_choices(choices, given.restore(window.choices), window.new_words)
        return Beliefs([choices[span] for span in sorted(choices)], reader.whole())

    def decoding_with(self, **changes: Any) -> "Pipeline":
        """The same pipeline, with other values in its `Decoding`."""
        return replace(self, decoding=self.decoding.changed(**changes))

    def score_whole(self, document: Document) -> ScoredSpans:
        """The scores of all candidates, in one window however long the text."""
        passage = Passage.of(document, self.backend.segment(document))
        return self._link(self.backend.encode(passage.segments), passage)

    def fits_one_window(self, document: Document) -> bool:
        return len(document.words) <= self._size or self.backend.needs_whole_text

    def reading_ahead(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the same documents, and let the backend encode several at once if that pays."""
        return self.backend.reading_ahead(documents, self._size)

    @property
    def _size(self) -> int:
        return self.window or WINDOW

    def _reader(self, passage: Passage) -> WordReader:
        return WordReader(self.shared_backend or self.backend, passage, self.n_threads)

    def _read_whole(self, document: Document) -> tuple[ScoredSpans, ScoredWords | None]:
        passage = Passage.of(document, self.backend.segment(document))
        reader = self._reader(passage)
        return self._link(reader.all_vectors(), passage), reader.whole()

    def _link(self, vectors: Floats, passage: Passage) -> ScoredSpans:
        return self.backend.link(vectors, passage).with_link_bias(self.decoding.link_bias)

    def _decide(
        self,
        document: Document,
        beliefs: Beliefs,
        mentions: Collection[Span] | None = None,
        known: KnownEntities | None = None,
    ) -> _Decision:
        """Each span's choice once entities are merged, and what decoding must respect."""
        choices, words = beliefs
        is_english, is_long = self.decoding.language == "en", not self.fits_one_window(document)
        merger = self.backend.merger if is_english else None
        has_rules, constraints = bool(self.decoding.english_rules), Constraints()
        if has_rules:
            constraints = english_constraints(document, choices, is_long=is_long)
            if not merger:
                keep_pronouns_apart(constraints, document, choices)
        if mentions is not None:  # the merger would make a mention of each tie's ends
            constraints.keep_to(set(mentions))
        if words and merger:
            will_be_tied = has_rules and self.backend.speaker_head
            choices = merge_entities(
                document,
                choices,
                words,
                lambda question: merger(question.features),
                ties=constraints.ties,
                aside=quoted_pronouns(document, words) if will_be_tied else (),
                bias=self.decoding.merge_bias,
                linker_share=self.decoding.linker_share,
            )
        speeches = self._speeches(document, choices, words)
        if has_rules:
            choices = tie_quoted_pronouns(constraints, choices, speeches, mentions)
        if known:
            known.constrain(constraints, document, choices)
        if is_long and is_english and not merger:
            anchor_names(constraints, document, choices)
        if mentions is not None:
            constraints.keep_to(set(mentions))
        return _Decision(choices, constraints, speeches)

    def _speeches(
        self, document: Document, choices: Sequence[Choice], words: ScoredWords | None
    ) -> list[Speech]:
        if not (words and (head := self.backend.speaker_head) and self.decoding.language == "en"):
            return []
        return find_speeches(document, choices, words, lambda question: head(question.features))


def _add_choices(choices: dict[Span, Choice], window: Iterable[Choice], new_words: Span) -> None:
    """Add a window's choices to the text's. A span's link is that of the window where it is new."""
    for choice in window:
        if choice.span.start >= new_words.start:
            choices[choice.span] = choice
        else:  # an earlier window may have pruned it
            choices.setdefault(choice.span, Choice(choice.span, choice.mention_score))


def _without_verbatim(document: Document, entities: Sequence[Entity]) -> list[Entity]:
    """The entities without their mentions in addresses and code.

    They go only after linking, so that no "it" is pushed to another antecedent. Code in backticks
    stays if other words refer to it.
    """

    def held_by(span: Span) -> Sequence[Span]:
        start, end = document.characters_of(span)
        first = bisect_right(document.verbatim, start, key=lambda held: held.end)
        return document.verbatim[first : bisect_left(document.verbatim, (end,))]

    kept = []
    for entity in entities:
        marks = {span: {document.text[held.start] for held in held_by(span)} for span in entity}
        allowed = set() if all(marks.values()) else {"`"}
        kept.append({span: entity[span] for span in entity if marks[span] <= allowed})
    return sorted(filter(None, kept), key=min)
