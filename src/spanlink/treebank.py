"""What a CoNLL-U file holds besides spans of words: trees, empty nodes, and mentions with heads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

WORD = 10**9  # as a node's rank: a word comes after the empty nodes before it


class Node(NamedTuple):
    """A word or an empty node. Two files of one text number theirs alike."""

    word: int  # its own, or the one after an empty node
    rank: int = WORD


class Mention(NamedTuple):
    nodes: tuple[Node, ...]  # in text order, maybe with gaps
    head: Node | None = None


@dataclass(frozen=True, kw_only=True)
class Treebank:
    lines: Sequence[str]  # the document's own, to write back
    fields: Sequence[str]  # of `Entity=`, as the latest `global.Entity` of its file declares them
    n_words: int
    nodes: Sequence[Node]  # in text order
    parents: Mapping[Node, Node | None]  # of the words. None above a root
    # As the file marks them, while the document's clusters are still the file's.
    entities: Sequence[Sequence[Mention]] | None = None

    def nodes_of(self, start: int, end: int) -> tuple[Node, ...]:
        """The nodes of a span of words, with the empty nodes between them."""
        return tuple(self.nodes[self._places[Node(start)] : self._places[Node(end - 1)] + 1])

    def head_of(self, nodes: Sequence[Node]) -> Node | None:
        """The highest word in the tree, and the first of several. None if there is no tree."""
        inside = set(nodes)
        tops = (n for n in nodes if n in self.parents and self.parents[n] not in inside)
        return min(tops, key=self._depth, default=nodes[0] if len(nodes) == 1 else None)

    @cached_property
    def _places(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.nodes)}

    def _depth(self, node: Node) -> int:
        above: set[Node] = set()
        while (parent := self.parents.get(node)) and parent not in above:  # a bad tree may loop
            above.add(node := parent)
        return len(above)
