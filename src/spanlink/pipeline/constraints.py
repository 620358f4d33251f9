"""What decoding must respect, whatever the network's scores."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from spanlink.document import Span

Item = TypeVar("Item", bound=Hashable)


class Trait(NamedTuple):
    """Two traits conflict if they are of one kind, and have no value in common."""

    kind: Hashable
    values: frozenset[Hashable]


def trait(kind: Hashable, *values: Hashable) -> Trait:
    return Trait(kind, frozenset(values))


@dataclass
class Constraints:
    traits: dict[Span, list[Trait]] = field(default_factory=lambda: defaultdict(list))
    ties: list[tuple[Span, Span]] = field(default_factory=list)  # joined first, in this order
    named: set[Span] = field(default_factory=set)  # entities even if nothing links to them

    def is_entity(self, mentions: Collection[Span]) -> bool:
        """Whether some mentions count as an entity where singletons do not."""
        return len(mentions) > 1 or not self.named.isdisjoint(mentions)

    def keep_to(self, mentions: set[Span]) -> None:
        """Drop whatever would add another mention."""
        self.ties = [tie for tie in self.ties if mentions.issuperset(tie)]
        self.named &= mentions


class Partition(Generic[Item]):
    """Items in groups, each of which has the traits of all its members."""

    def __init__(self, traits: Iterable[tuple[Item, Iterable[Trait]]] = ()) -> None:
        self._parents: dict[Item, Item] = {}
        self._traits = {item: set(own) for item, own in traits}

    def group_of(self, item: Item) -> Item:
        """One member, the same for the whole group."""
        while (parent := self._parents.get(item, item)) != item:
            self._parents[item] = item = self._parents.get(parent, parent)
        return item

    def may_join(self, one: Item, other: Item, *, kinds: tuple[Hashable, ...] = ()) -> bool:
        """Whether their groups are free of conflicts: of some `kinds` of trait, or else of all."""
        ours, theirs = (self._traits.get(self.group_of(item), ()) for item in (one, other))
        return ours is theirs or not any(
            a.kind == b.kind and a.values.isdisjoint(b.values) and (not kinds or a.kind in kinds)
            for a in ours
            for b in theirs
        )

    def join(self, one: Item, other: Item) -> None:
        ours, theirs = self.group_of(one), self.group_of(other)
        if ours != theirs:
            self._parents[ours] = theirs
            self._traits.setdefault(theirs, set()).update(self._traits.pop(ours, ()))
