"""From scored links to entities."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from spanlink.document import Cluster, Span, sort_clusters
from spanlink.networks.linker import Links
from spanlink.networks.spans import uncrossed
from spanlink.networks.tensors import with_dummy

Node = TypeVar("Node", int, Span)
Entity = dict[Span, float]  # its mentions in text order, each with its confidence


class Choice(NamedTuple):
    """What a network decided about one span."""

    span: Span
    mention_score: float  # a logit
    antecedent: Span | None
    confidence: float  # the probability of all its candidates in the antecedent's entity

    @property
    def mention_probability(self) -> float:
        return (1 + math.tanh(self.mention_score / 2)) / 2


def decode(links: Links, *, singletons: bool) -> tuple[Cluster, ...]:
    return sort_clusters(join(choose(links), singletons=singletons))


def choose(links: Links) -> list[Choice]:
    """Each kept span's best antecedent, in text order."""
    probabilities = with_dummy(links.scores.float()).softmax(dim=1)
    columns = with_dummy(links.scores).argmax(dim=1).tolist()
    candidates = links.antecedents.tolist()
    entity_of = chain_links(columns, candidates)
    entities = links.antecedents.new_tensor([entity_of.get(i, i) for i in range(len(columns))])
    agrees = entities[links.antecedents] == entities[:, None]
    confidences = (probabilities[:, 1:] * agrees).sum(dim=1).clamp(max=1).tolist()

    spans = links.spans.as_list()
    mention_scores = links.spans.look_up(links.mention_grid).tolist()
    rows = zip(spans, mention_scores, columns, candidates, confidences, strict=True)
    return [
        Choice(span, score, spans[row[column - 1]] if column else None, confidence)
        for span, score, column, row, confidence in rows
    ]


def join(choices: Sequence[Choice], *, singletons: bool, threshold: float = 0) -> list[Entity]:
    """Chain the links whose confidence reaches `threshold`."""
    links = ((c.span, c.antecedent) for c in choices if c.antecedent and c.confidence >= threshold)
    return gather(choices, components(links), singletons=singletons, threshold=threshold)


def gather(
    choices: Sequence[Choice], entity_of: Mapping[Span, Span], *, singletons: bool, threshold: float
) -> list[Entity]:
    """Entities in text order. Of two crossing mentions, the likelier stays.

    With `singletons`, a span in no entity stays if its mention score is positive.
    """
    kept = [c for c in choices if c.span in entity_of or (singletons and c.mention_score > 0)]
    kept.sort(key=lambda choice: (-choice.mention_score, choice.span))
    ranks = uncrossed((choice.span.start, choice.span.end - 1) for choice in kept)
    entities: dict[Span, Entity] = defaultdict(dict)
    for choice in sorted((kept[rank] for rank in ranks), key=lambda choice: choice.span):
        is_linked = choice.antecedent and choice.confidence >= threshold
        confidence = choice.confidence if is_linked else choice.mention_probability
        entities[entity_of.get(choice.span, choice.span)][choice.span] = confidence
    return [entity for entity in entities.values() if singletons or len(entity) > 1]


def chain_links(columns: Sequence[int], candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """`components` of each span's chosen column, where 0 is the dummy."""
    return components((i, candidates[i][column - 1]) for i, column in enumerate(columns) if column)


def components(links: Iterable[tuple[Node, Node]]) -> dict[Node, Node]:
    """For each linked item, the least item that it is connected to."""
    parents: dict[Node, Node] = {}

    def least(item: Node) -> Node:
        while parents.setdefault(item, item) != item:
            item = parents[item]
        return item

    for one, other in links:
        earlier, later = sorted([least(one), least(other)])
        parents[later] = earlier
    return {item: least(item) for item in parents}
