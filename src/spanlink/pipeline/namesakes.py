"""How the names of two groups of mentions relate, for the merger to tell namesakes apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

Name = tuple[str, ...]
Names = Mapping[Name, int]  # how many mentions have each

_N_RELATIONS = 6
_SAME, _PART, _WHOLE, _SAME_START, _SAME_END, _OTHER = range(_N_RELATIONS)
_N_FEATURES = 2 * _N_RELATIONS + 6
_LARGEST_COUNT = 30  # all more frequent names look alike
_OFTEN = 5  # mentions


class Namesakes:
    def __init__(self, names: Iterable[Name]) -> None:
        """`names` are those of all mentions, in text order."""
        self._counts = Counter(names)
        self._with_word = defaultdict(list)
        for name in self._counts:
            for word in dict.fromkeys(name):
                self._with_word[word].append(name)
        self._fuller: dict[Name, list[Name]] = {}

    def compare(self, ours: Names, theirs: Names) -> Sequence[float]:
        """For each relation, its share of the pairs of mentions, and its best-attested pair.

        A share alone would let the many mentions of "Tom" hide that one group has "Tom Hale" and
        the other "Tom Lund".
        """
        if not (ours and theirs):
            return [0] * _N_FEATURES
        pairs, attested = [0] * _N_RELATIONS, [0] * _N_RELATIONS
        for (one, n_ours), (other, n_theirs) in product(ours.items(), theirs.items()):
            relation = _relation(one, other)
            pairs[relation] += n_ours * n_theirs
            attested[relation] = max(attested[relation], min(n_ours, n_theirs, _LARGEST_COUNT))
        n_pairs = sum(pairs)
        return [
            *(count / n_pairs for count in pairs),
            *map(math.log1p, attested),
            *self._claim(ours, theirs),
            *self._claim(theirs, ours),
        ]

    def _claim(self, short: Names, other: Names) -> tuple[float, float, float]:
        """Who bears the text's fuller forms of one group's usual name.

        Returns the other group's share of them, third groups' share, and whether the other group
        has the first.
        """
        if not (fuller := self.fuller_than(max(short, key=short.__getitem__))):
            return 0, 0, 0
        total = sum(map(self._counts.__getitem__, fuller))
        own, theirs = (sum(names.get(name, 0) for name in fuller) for names in (short, other))
        return theirs / total, 1 - (own + theirs) / total, fuller[0] in other

    def fuller_than(self, name: Name) -> list[Name]:
        """The text's names that have all words of this one and more, in text order."""
        if name not in self._fuller:
            self._fuller[name] = [full for full in self._with_word[name[-1]] if {*name} < {*full}]
        return self._fuller[name]


def are_rivals(ours: Names, theirs: Names) -> bool:
    """Whether two groups often have names that begin alike and end differently.

    The labelled books hold too few such namesakes for a merger to learn how surely they differ.
    """
    usual = ([name for name in own if own[name] >= _OFTEN] for own in (ours, theirs))
    return any(_relation(*pair) == _SAME_START for pair in product(*usual))


def _relation(one: Name, other: Name) -> int:
    ours, theirs = {*one}, {*other}
    if ours <= theirs:
        return _SAME if ours == theirs else _PART
    if theirs < ours:
        return _WHOLE
    if one[-1] == other[-1]:
        return _SAME_END
    return _SAME_START if one[0] == other[0] else _OTHER
