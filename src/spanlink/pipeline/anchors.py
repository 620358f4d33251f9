"""Names as anchors for the entities of a long text, for a model without a merger.

Chained links alone would let one mistake fuse two people for the rest of a book. So a name always
stands for one entity, and two names are joined only by a vote over all windows.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise, product

from spanlink.document import Document, Span
from spanlink.english.names import without_aside
from spanlink.english.traits import trait
from spanlink.pipeline.constraints import Constraints, Partition
from spanlink.pipeline.decoding import Choice, best_links, components
from spanlink.text.lexicon import CLITICS, mention_type

Name = tuple[str, ...]

_RARE_WINDOWS = 2  # one vote is enough to place a name that occurs in no more windows than this


class NameAnchors:
    def __init__(self, document: Document) -> None:
        self._words = document.words
        self._common_words = {word for word in document.words if word.islower()}
        self._windows_of: dict[Name, set[int]] = defaultdict(set)
        self._new_in: dict[Name, set[int]] = defaultdict(set)  # not just remembered
        self._together: dict[tuple[Name, Name], set[int]] = defaultdict(set)

    def add_window(self, new_words: Span, choices: Sequence[Choice]) -> None:
        """Count which names a window's links put together."""
        entity_of = components(best_links(choices).items())
        names_in = defaultdict(set)
        for span, score, *_ in choices:
            if (span in entity_of or score > 0) and (name := self._name(span)):
                names_in[entity_of.get(span, span)].add(name)
                self._windows_of[name].add(new_words.start)
                self._new_in[name].update([new_words.start] * (span.start >= new_words.start))
        for names in names_in.values():
            for pair in combinations(sorted(names), 2):
                if any(new_words.start in self._new_in[name] for name in pair):
                    self._together[pair].add(new_words.start)

    def constrain(self, constraints: Constraints, choices: Sequence[Choice]) -> None:
        """Tie the mentions of each group of names, and keep the groups apart."""
        linked = components(best_links(choices).items())
        spans_of = defaultdict(list)
        for span, score, *_ in choices:
            if (span in linked or score > 0) and (name := self._name(span)):
                spans_of[name].append(span)
        groups = Partition(
            (name, {found for span in spans for found in constraints.traits.get(span, ())})
            for name, spans in spans_of.items()
        )
        self._group_names(groups)
        members: dict[Name, list[Span]] = defaultdict(list)
        for name, spans in spans_of.items():
            members[groups.group_of(name)] += spans
        for group, spans in members.items():
            constraints.ties += pairwise(sorted(spans))
            for span in spans:
                constraints.traits[span].append(trait("anchor", group))

    def _group_names(self, groups: Partition[Name]) -> None:
        """Join two groups if most windows that show a name of each put them in one entity.

        They need two windows in three, unless a name of one is part of a name of the other.
        """
        members = {name: [name] for name in self._windows_of}

        def precedence(pair: tuple[Name, Name]) -> tuple[bool, int, int]:
            """The order in which pairs of names are joined, as a key to sort by.

            A short name that two people share goes to the first for whom it is used.
            """
            windows = self._together[pair]
            return set(pair[0]).isdisjoint(pair[1]), min(windows), -len(windows)

        for one, other in sorted(self._together, key=precedence):
            ours, theirs = members[one], members[other]
            if ours is not theirs and groups.may_join(one, other) and self._agree(ours, theirs):
                groups.join(one, other)
                ours += theirs
                members.update(dict.fromkeys(theirs, ours))

    def _agree(self, ours: Sequence[Name], theirs: Sequence[Name]) -> bool:
        votes = Counter[bool]()
        for one, other in product(ours, theirs):
            agreeing = self._together.get((min(one, other), max(one, other)), ())
            shared = self._windows_of[one] & self._windows_of[other]
            current = shared & (self._new_in[one] | self._new_in[other])
            votes.update(window in agreeing for window in current)
        spreads = (set().union(*map(self._new_in.__getitem__, group)) for group in (ours, theirs))
        is_rare = min(map(len, spreads)) <= _RARE_WINDOWS
        is_part = any({*a} <= {*b} or {*b} <= {*a} for a, b in product(ours, theirs))
        return votes[True] > max(votes[False] * (1 if is_part else 2), 0 if is_rare else 1)

    def _name(self, span: Span) -> Name | None:
        words = without_aside(self._words[slice(*span)])
        name = tuple(w.casefold().rstrip(".") for w in words if w.lower() not in ("the", *CLITICS))
        name = tuple(filter(None, name))
        # A lone word may owe its capital to its place in the sentence.
        is_common = len(name) == 1 and name[0] in self._common_words
        return name if name and mention_type(words) == "name" and not is_common else None
