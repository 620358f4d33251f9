"""Which mention's words replace which, and how likely that is to be right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Document, Span
from spanlink.english.rewriting import Rewriter
from spanlink.pipeline.decoding import Entity

MIN_SCORE = 0.8  # on OntoGUM dev, the most precise value that covers 60% of the pronouns

_REACH = 32  # a source is one of so many earlier mentions of the entity,
_REACH_AHEAD = 2  # or of so many later ones
_NAME_BONUS = 0.05  # a name is taken before a noun phrase that is hardly surer


class Proposal(NamedTuple):
    target: Span
    source: Span
    words: Span  # those that give way: the target's, and any contraction after it
    text: str
    score: float


class Proposer:
    def __init__(self, document: Document, entities: Sequence[Entity]) -> None:
        self._rewriter = Rewriter(document)
        self._places: dict[Span, tuple[list[Span], NDArray[np.float64], int]] = {}
        for entity in entities:
            spans, table = list(entity), agreement(entity)
            self._places |= {span: (spans, table, number) for number, span in enumerate(spans)}

    def proposals(self) -> Iterator[Proposal]:
        """Yield the best edit for each mention, in text order. They never overlap."""
        end = 0
        for target in sorted(self._places):
            if target.start >= end and (proposal := self.best_for(target)):
                end = proposal.words.end
                yield proposal

    def best_for(
        self, target: Span, *, names_only: bool = False, is_nested: bool = False
    ) -> Proposal | None:
        if not (slot := self._rewriter.slot(target)):
            return None
        for source, score in self._sources(target):
            if names_only and not self._rewriter.is_name(source):
                continue
            owner = None if is_nested else self._owner_in(source)
            if text := self._rewriter.phrase(source, target, slot, owner and owner.text):
                words = Span(target.start, target.start + slot.n_words)
                score = min(score, owner.score) if owner else score
                return Proposal(target, source, words, text, round(score, 4))
        return None

    def _sources(self, target: Span) -> list[tuple[Span, float]]:
        """The mentions around it, with their agreement: the best first, and then the nearest."""
        spans, table, number = self._places[target]
        earlier = reversed(range(max(0, number - _REACH), number))
        later = range(number + 1, min(len(spans), number + 1 + _REACH_AHEAD))
        scored = [
            (spans[n], table.item(max(n, number), abs(n - number))) for n in (*earlier, *later)
        ]
        is_name = self._rewriter.is_name
        return sorted(scored, key=lambda pair: -pair[1] - _NAME_BONUS * is_name(pair[0]))

    def _owner_in(self, source: Span) -> Proposal | None:
        """The sure edit of the "his" in "his sister"."""
        first = Span(source.start, source.start + 1)
        is_pronoun = first != source and first in self._places and not self._rewriter.is_name(first)
        owner = self.best_for(first, is_nested=True) if is_pronoun else None
        return owner if owner and owner.score >= MIN_SCORE else None


def agreement(entity: Entity) -> NDArray[np.float64]:
    """The probability that each mention corefers with the one d places before it, [n_mentions, d].

    Links are taken as independent, so a mention agrees with another as far as its antecedents do.
    """
    number_of = {span: number for number, span in enumerate(entity)}
    table = np.zeros((len(entity), 1 + _REACH))
    table[:, 0] = 1
    for number, evidence in enumerate(entity.values()):
        others = np.arange(max(0, number - _REACH), number)[::-1]
        for span, probability in evidence.options.items():
            if (antecedent := number_of.get(span, number)) < number:
                apart = abs(others - antecedent)
                known = table[np.maximum(others, antecedent), apart.clip(max=_REACH)]
                table[number, 1 : 1 + len(others)] += probability * known * (apart <= _REACH)
    return table.clip(max=1)
