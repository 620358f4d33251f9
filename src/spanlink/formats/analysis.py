"""The tags, trees and typed mentions that a CoNLL-U document gives a model to learn from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spanlink.document import Analysis, Referent, Span, span_of
from spanlink.treebank import Node, Treebank


class Grammar(NamedTuple):
    """One word's columns. "_" is unknown."""

    tag: str  # XPOS, or else UPOS
    relation: str


def analysis_of(
    words: Sequence[str], grammar: Sequence[Grammar], treebank: Treebank, types: Sequence[str]
) -> Analysis:
    """The parts of the analysis that a document labels. `types` are those of its entities."""
    tags, relations = zip(*grammar, strict=True)
    parents = _parents(treebank)
    mentions = _mentions(treebank, types) if any(types) else None
    has_trees = parents is not None and set(relations) != {"_"}
    return Analysis(
        tags=None if set(tags) == {"_"} else tags,
        parents=parents if has_trees else None,
        relations=relations if has_trees else None,
        mentions=mentions,
        empty=_empty(words, relations, mentions) if has_trees and mentions else None,
    )


def _parents(treebank: Treebank) -> list[int] | None:
    if len(treebank.parents) < treebank.n_words:
        return None
    return [(parent or node).word for node, parent in treebank.parents.items()]


def _mentions(treebank: Treebank, types: Sequence[str]) -> dict[Span, Referent]:
    found = {}
    for entity, (mentions, kind) in enumerate(zip(treebank.entities or (), types, strict=True)):
        for mention in mentions:
            if span := span_of(mention):
                head = mention.head or treebank.head_of(mention.nodes) or Node(span.end - 1)
                found[span] = Referent(min(head.word, span.end - 1), kind, entity)
    return found


def _empty(
    words: Sequence[str], relations: Sequence[str], mentions: Mapping[Span, Referent]
) -> frozenset[int]:
    """Each "it" that is no mention, or that only holds the place of a clause."""
    return frozenset(
        place
        for place, word in enumerate(words)
        if word.lower() == "it"
        if relations[place] == "expl" or Span(place, place + 1) not in mentions
    )
