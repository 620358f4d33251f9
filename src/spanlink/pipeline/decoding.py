"""From scored links to entities."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from spanlink.document import Span
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.constraints import Constraints, Partition
from spanlink.store.spec import Decoding

Node = TypeVar("Node", int, Span)

KNOWN = "known"  # the kind of trait that keeps apart the entities which the user names
CERTAIN = 20.0  # as a mention score
_LEAST_PROBABILITY = 1e-4


class Choice(NamedTuple):
    """What a network believes about one span."""

    span: Span
    mention_score: float  # a logit
    options: Mapping[Span, float] = {}  # each likely antecedent's probability, the best first
    unlinked: float = 0  # the dummy's

    @property
    def preferred(self) -> list[Span]:
        """The options that beat the dummy."""
        return [span for span, probability in self.options.items() if probability > self.unlinked]

    @property
    def mention_probability(self) -> float:
        return (1 + math.tanh(self.mention_score / 2)) / 2


class Evidence(NamedTuple):
    """Why a mention is in its entity."""

    score: float  # that of its link, or of its being a mention if it has none
    is_linked: bool
    options: Mapping[Span, float]  # the probability of its link to each mention of the entity


Entity = dict[Span, Evidence]  # its mentions, in text order


def choose(scored: ScoredSpans, places: Sequence[Span | None] = ()) -> list[Choice]:
    """Each kept span's likeliest antecedents, in text order.

    Any `places` stand in for the spans, and one that is None is left out.
    """
    spans, probabilities = places or scored.spans, scored.probabilities()
    order = np.argsort(-scored.scores, axis=1, kind="stable")
    ranked = np.take_along_axis(probabilities[:, 1:], order, axis=1)
    is_likely = ranked >= _LEAST_PROBABILITY
    antecedents = np.take_along_axis(scored.antecedents, order, axis=1)[is_likely]
    options: list[dict[Span, float]] = [{} for _ in spans]
    likely = is_likely.nonzero()[0].tolist(), antecedents.tolist(), ranked[is_likely].tolist()
    for row, antecedent, probability in zip(*likely, strict=True):
        if span := spans[antecedent]:
            options[row][span] = options[row].get(span, 0) + probability
    columns = scored.mention_scores.tolist(), options, probabilities[:, 0].tolist()
    rows = zip(spans, *columns, strict=True)
    return [Choice(span, score, own, dummy) for span, score, own, dummy in rows if span]


def join(
    choices: Sequence[Choice],
    decoding: Decoding,
    *,
    singletons: bool,
    threshold: float = 0,
    constraints: Constraints | None = None,
) -> list[Entity]:
    """Entities in text order, of the links whose score reaches `threshold`.

    With `singletons`, a span in no entity stays if its mention score plus the bias is positive.
    """
    constraints, calibration = constraints or Constraints(), decoding.calibration
    by_span = {choice.span: choice for choice in choices}
    for span in constraints.named.union(*constraints.ties):
        by_span[span] = by_span.get(span, Choice(span, 0))._replace(mention_score=CERTAIN)

    ties, links = _links(by_span.values(), constraints)
    entity_of = components([*ties, *links.items()])
    scores = {
        span: calibration.of_link(sum(_within_entity(by_span[span], entity_of).values()))
        for span in links
    }
    if threshold:
        scores = {span: score for span, score in scores.items() if score >= threshold}
        entity_of = components([*ties, *((span, links[span]) for span in scores)])

    least_alone = -decoding.singleton_bias if singletons else math.inf
    stay = constraints.named.union(entity_of)
    kept = [c for c in by_span.values() if c.span in stay or c.mention_score > least_alone]
    entities: dict[Span, Entity] = defaultdict(dict)
    for choice in _without_crossing(kept):
        span = choice.span
        score = scores.get(span, calibration.of_mention(choice.mention_probability))
        evidence = Evidence(score, span in scores, _within_entity(choice, entity_of))
        entities[entity_of.get(span, span)][span] = evidence
    return [e for e in entities.values() if singletons or constraints.is_entity(e)]


def _links(
    choices: Iterable[Choice], constraints: Constraints
) -> tuple[list[tuple[Span, Span]], dict[Span, Span]]:
    """The ties that hold, and each span's best antecedent whose entity is no conflict.

    The surest spans choose first, so that a conflict costs the weakest link.
    """
    entities, ties, links = Partition(constraints.traits.items()), [], {}
    for one, other in constraints.ties:
        if entities.may_join(one, other, kinds=(KNOWN,)):
            entities.join(one, other)
            ties.append((one, other))
    for choice in sorted(choices, key=lambda choice: -next(iter(choice.options.values()), 0)):
        for antecedent in choice.preferred:
            if entities.may_join(choice.span, antecedent):
                entities.join(choice.span, antecedent)
                links[choice.span] = antecedent
                break
    return ties, links


def _within_entity(choice: Choice, entity_of: Mapping[Span, Span]) -> dict[Span, float]:
    entity = entity_of.get(choice.span, choice.span)
    return {span: p for span, p in choice.options.items() if entity_of.get(span) == entity}


def _without_crossing(choices: Iterable[Choice]) -> list[Choice]:
    """The choices in text order, with only the likelier of any two whose mentions cross."""
    ranked = sorted(choices, key=lambda choice: (-choice.mention_score, choice.span))
    ranks = uncrossed((choice.span.start, choice.span.end - 1) for choice in ranked)
    return sorted((ranked[rank] for rank in ranks), key=lambda choice: choice.span)


def best_links(choices: Iterable[Choice]) -> dict[Span, Span]:
    """Each span's best antecedent, where that beats the dummy."""
    return {choice.span: preferred[0] for choice in choices if (preferred := choice.preferred)}


def chain_links(columns: Sequence[int], candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """For each linked span, the first of its entity. A span that chose column 0 links to none."""
    return components((i, candidates[i][column - 1]) for i, column in enumerate(columns) if column)


def components(links: Iterable[tuple[Node, Node]]) -> dict[Node, Node]:
    """For each linked item, the least item that it is connected to."""
    parents: dict[Node, Node] = {}

    def least(item: Node) -> Node:
        while parents.setdefault(item, item) != item:
            parents[item] = item = parents[parents[item]]
        return item

    for one, other in links:
        earlier, later = sorted([least(one), least(other)])
        parents[later] = earlier
    return {item: least(item) for item in parents}


def uncrossed(ranked: Iterable[tuple[int, int]]) -> Iterator[int]:
    """The ranks of those (head, tail) spans that cross no span accepted before them."""
    last_tail: dict[int, int] = {}  # by head
    first_head: dict[int, int] = {}  # by tail
    for rank, (head, tail) in enumerate(ranked):
        crosses = any(
            last_tail.get(word + 1, tail) > tail or first_head.get(word, head) < head
            for word in range(head, tail)
        )
        if not crosses:
            last_tail[head] = max(tail, last_tail.get(head, tail))
            first_head[tail] = min(head, first_head.get(tail, head))
            yield rank
