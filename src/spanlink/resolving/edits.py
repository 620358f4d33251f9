"""Which mention's words replace which, and how likely that is to be right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Span
from spanlink.english.naming import Namer, Names
from spanlink.english.rewriting import Rewriter
from spanlink.english.slots import slot_of
from spanlink.pipeline.decoding import Entity

MIN_SCORE = 0.7  # on OntoGUM dev, 0.8 costs far more coverage than it gains in precision

_REACH = 32  # a source is one of so many earlier mentions of the entity,
_REACH_AHEAD = 8  # or of so many later ones
_NAME_BONUS = 0.05  # a name is taken before a noun phrase that is hardly surer


class Proposal(NamedTuple):
    target: Span
    source: Span
    words: Span  # those that give way: the target's, and any contraction after it
    text: str
    score: float


class Proposer:
    def __init__(self, namer: Namer, entities: Sequence[Entity], names: Sequence[Names]) -> None:
        """`names` are those of each of the `entities`."""
        self._namer, self._rewriter = namer, Rewriter(namer)
        self._places: dict[Span, tuple[list[Span], NDArray[np.float64], int]] = {}
        self._names: dict[Span, Names] = {}
        self._known: dict[tuple[Span, bool], Proposal | None] = {}
        for entity, own in zip(entities, names, strict=True):
            spans, table = list(entity), agreement(entity)
            self._places |= {span: (spans, table, number) for number, span in enumerate(spans)}
            self._names |= dict.fromkeys(spans, own)

    def proposals(self) -> Iterator[Proposal]:
        """Yield the best edit for each mention, in text order. They never overlap."""
        end = 0
        for target in sorted(self._places):
            if target.start >= end and (proposal := self.best_for(target)):
                end = proposal.words.end
                yield proposal

    def best_for(self, target: Span, *, names_only: bool = False) -> Proposal | None:
        if (target, names_only) not in self._known:
            self._known[target, names_only] = next(self._options(target, names_only), None)
        return self._known[target, names_only]

    def _options(
        self, target: Span, names_only: bool, *, is_nested: bool = False
    ) -> Iterator[Proposal]:
        """Yield the edits that a mention allows, the best first."""
        names, grammar = self._names[target], self._namer.grammar
        is_name = names.words.get(target) == grammar.without_clitic(target)
        if not (slot := slot_of(grammar, target, is_name=is_name)):
            return
        words = Span(target.start, target.start + slot.n_words)
        for source, score in self._sources(target):
            if names_only and source not in names.words:
                continue
            owner = None if is_nested or source in names.words else self._owner_in(source)
            # A name gives way only to a mention that the model surely joins it with.
            for lender in [source] if is_name else self._lenders(source):
                if text := self._rewriter.phrase(lender, target, slot, names, owner and owner.text):
                    least = min(score, owner.score) if owner else score
                    yield Proposal(target, source, words, text, round(least, 4))

    def _sources(self, target: Span) -> list[tuple[Span, float]]:
        """The mentions around it, with their agreement: the best first, and then the nearest."""
        spans, table, number = self._places[target]
        earlier = reversed(range(max(0, number - _REACH), number))
        later = range(number + 1, min(len(spans), number + 1 + _REACH_AHEAD))
        scored = [
            (spans[n], table.item(max(n, number), abs(n - number))) for n in (*earlier, *later)
        ]
        named = self._names[target].words
        return sorted(scored, key=lambda pair: -pair[1] - _NAME_BONUS * (pair[0] in named))

    def _lenders(self, source: Span) -> Iterator[Span]:
        """Yield the source, after the entity's fullest name if it is short for that.

        A surname that others of the text bear too would say less than a pronoun, and is left out.
        """
        names = self._names[source]
        if names.fullest and (name := names.words.get(source)):
            own, phrase = names.words[names.fullest], self._namer.grammar.document.phrase
            if phrase(name) != phrase(own) and self._namer.is_short_for(name, own):
                yield names.fullest
            elif phrase(own).endswith(f" {phrase(name)}") and self._namer.is_shared(name):
                return
        yield source

    def _owner_in(self, source: Span) -> Proposal | None:
        """The sure edit of the "his" in "his sister"."""
        first = Span(source.start, source.start + 1)
        if first == source or first not in self._places or first in self._names[first].words:
            return None
        owner = next(self._options(first, False, is_nested=True), None)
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
