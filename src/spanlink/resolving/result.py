"""What the Resolver returns."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from spanlink.document import Analysis, Document, Referent, Span
from spanlink.english.naming import names_of, representative_of
from spanlink.errors import SpanlinkError
from spanlink.pipeline.decoding import Entity, Evidence
from spanlink.pipeline.known import KnownEntities
from spanlink.resolving.chunks import cut_into_chunks
from spanlink.resolving.edits import MIN_SCORE, Proposal, Proposer
from spanlink.text.language import language_of
from spanlink.text.lexicon import mention_type


@dataclass(frozen=True)
class Mention:
    """Words that refer to an entity."""

    text: str
    start: int  # characters: `result.text[start:end] == text`
    end: int
    word_start: int  # `result.words[word_start:word_end]`
    word_end: int
    score: float  # from 0 to 1: of its link, or of its being a mention if it links to nothing
    head: int | None = None  # its place in `result.words`, if the model reads mentions


class Cluster(list[Mention]):
    """The mentions of one entity, in text order."""

    representative: Mention
    name: str
    aliases: list[str]  # its other names
    type: str | None = None  # such as "person", if the model reads mentions


@dataclass(frozen=True)
class Edit:
    """A replacement of one mention by the words of another."""

    start: int  # the characters that give way to `text`
    end: int
    text: str
    mention: Mention  # the one that is replaced
    source: Mention  # the one whose words replace it
    score: float  # the model's probability that the two corefer


@dataclass(frozen=True)
class Chunk:
    """A run of whole sentences that can be read alone."""

    start: int  # its characters in `result.text`
    end: int
    text: str  # with each entity named at its first mention
    entities: list[str]  # the names of those that it mentions


@dataclass(frozen=True)
class Result:
    """A text with its entities."""

    document: Document = field(repr=False)  # with the predicted clusters, in words
    clusters: list[Cluster]
    _entities: Sequence[Entity] = field(default=(), repr=False, compare=False)  # for edits
    _model_language: str = field(default="en", repr=False)

    @classmethod
    def of(
        cls,
        document: Document,
        entities: Sequence[Entity],
        analysis: Analysis | None = None,
        *,
        known: KnownEntities | None = None,
        model_language: str = "en",
    ) -> "Result":
        """The result of a document and its entities. `document` must have its text and offsets."""
        clusters, is_english = [], model_language == "en"
        document = document.with_clusters(entities, analysis)
        referents = (analysis and analysis.mentions) or {}
        for entity in entities:
            spans = list(entity)
            cluster = Cluster(_mention(document, s, entity[s], referents.get(s)) for s in spans)
            if referents:
                cluster.type = referents[spans[0]].type
            cluster.representative = cluster[spans.index(representative_of(document, spans))]
            names = names_of(document, spans) if is_english else [document.spelled(spans[0])]
            given = known.names_of(document, spans) if known else []
            cluster.name, *cluster.aliases = dict.fromkeys([*given, *names])
            clusters.append(cluster)
        return cls(document, clusters, entities, model_language)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def words(self) -> tuple[str, ...]:
        return self.document.words

    @cached_property
    def language(self) -> str:
        """The text's language, as a code like `en`: the model's, unless it is surely another."""
        return language_of(self.words, self._model_language)

    @cached_property
    def edits(self) -> list[Edit]:
        """The edits that are very likely right, in text order. They never overlap."""
        return self.find_edits()

    @cached_property
    def resolved_text(self) -> str:
        """The text with `edits` applied."""
        return self.resolve()

    def find_edits(
        self, *, pronouns_only: bool = False, min_score: float = MIN_SCORE
    ) -> list[Edit]:
        """The edits that score at least `min_score`; with `pronouns_only`, those of pronouns."""
        require_probability(min_score)
        return [
            self._edit(proposal)
            for proposal in self._proposals
            if proposal.score >= min_score
            and (not pronouns_only or self._type_of(proposal.target) == "pronoun")
        ]

    def resolve(self, *, pronouns_only: bool = False, min_score: float = MIN_SCORE) -> str:
        """The text with the edits that `find_edits` gives for the same arguments."""
        edits = self.find_edits(pronouns_only=pronouns_only, min_score=min_score)
        return self._applied(edits, Span(0, len(self.text)))

    def chunks(self, max_words: int = 200, *, min_score: float = MIN_SCORE) -> list[Chunk]:
        """Runs of whole sentences, in each of which an entity's first mention is named.

        Args:
            max_words: The most in a chunk. A longer sentence is a chunk of its own.
            min_score: The least score of an edit that names an entity.
        """
        require_probability(min_score)
        if type(max_words) is not int or max_words < 1:
            raise SpanlinkError(f"max_words must be a whole number above 0, not {max_words!r}")
        spans, chunks = sorted(self._mentions), []
        for words, characters in cut_into_chunks(self.document, max_words):
            inside = spans[bisect_left(spans, (words.start,)) : bisect_left(spans, (words.end,))]
            edits = self._naming_edits(inside, min_score) if self._may_edit else []
            names = dict.fromkeys(self._mentions[span][0].name for span in inside)
            chunks.append(Chunk(*characters, self._applied(edits, characters), list(names)))
        return chunks

    def to_dict(
        self, *, pronouns_only: bool = False, min_score: float = MIN_SCORE
    ) -> dict[str, Any]:
        """The result as a dict, like a line of `spanlink predict --format jsonl`.

        The arguments choose its edits, as in `find_edits`.
        """
        edits = self.find_edits(pronouns_only=pronouns_only, min_score=min_score)
        return {
            "id": self.document.id,
            **({"part": self.document.part} if self.document.part else {}),
            "text": self.text,
            "language": self.language,
            "clusters": [
                [vars(m) | {"representative": m is cluster.representative} for m in cluster]
                for cluster in self.clusters
            ],
            "entities": [
                {"name": c.name, "aliases": c.aliases, "type": c.type} for c in self.clusters
            ],
            "edits": [
                vars(e) | {"mention": vars(e.mention), "source": vars(e.source)} for e in edits
            ],
            "fields": dict(self.document.fields),
        }

    def _repr_html_(self) -> str:
        """The highlighted text, which notebooks show."""
        from spanlink.display.passages import html_fragment

        return html_fragment(self.document)

    @cached_property
    def _mentions(self) -> dict[Span, tuple[Cluster, Mention]]:
        return {Span(m.word_start, m.word_end): (c, m) for c in self.clusters for m in c}

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.document, self._entities)

    @cached_property
    def _proposals(self) -> list[Proposal]:
        return list(self._proposer.proposals()) if self._may_edit else []

    @property
    def _may_edit(self) -> bool:
        """Only English is rewritten, and only by a model for English."""
        return bool(self._entities) and self._model_language == self.language == "en"

    def _naming_edits(self, spans: Iterable[Span], min_score: float) -> list[Edit]:
        """An edit of each entity's first mention, or of the first pronoun that has a sure one."""
        edits: list[Edit] = []
        named, end = set(), 0
        for span in spans:
            cluster, _ = self._mentions[span]
            if id(cluster) in named or span.start < end:
                continue
            found = (self._proposer.best_for(span, names_only=only) for only in (True, False))
            sure = next((p for p in found if p and p.score >= min_score), None)
            if sure:
                edits.append(self._edit(sure))
                end = sure.words.end
            if sure or self._type_of(span) != "pronoun":
                named.add(id(cluster))
        return edits

    def _type_of(self, span: Span) -> str:
        return mention_type(self.words[slice(*span)])

    def _edit(self, proposal: Proposal) -> Edit:
        mention, source = (self._mentions[span][1] for span in (proposal.target, proposal.source))
        start, end = self.document.characters_of(proposal.words)
        return Edit(start, end, proposal.text, mention, source, proposal.score)

    def _applied(self, edits: Iterable[Edit], characters: Span) -> str:
        parts, (position, end) = [], characters
        for edit in edits:
            parts += [self.text[position : edit.start], edit.text]
            position = edit.end
        return "".join([*parts, self.text[position:end]])


def _mention(
    document: Document, words: Span, evidence: Evidence, referent: Referent | None
) -> Mention:
    start, end = document.characters_of(words)
    head = referent.head if referent else None
    return Mention(document.text[start:end], start, end, *words, round(evidence.score, 4), head)


def require_probability(min_score: float) -> None:
    if not isinstance(min_score, int | float) or not 0 <= min_score <= 1:
        raise SpanlinkError(f"min_score must be a number from 0 to 1, not {min_score!r}")
