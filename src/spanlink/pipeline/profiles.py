"""What the merger knows of a group of mentions, and the features that compare two groups.

A stored merger has learned these very features, so new ones go last, where it does not read.
"""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from operator import add
from typing import Self, cast

import numpy as np

from spanlink.document import Document, Span
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.clues import (
    N_CLUES,
    N_FORMS,
    NAME,
    OTHER_PRONOUN,
    PROPER_NOUN,
    Clue,
    ClueFinder,
)
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.namesakes import Name, Namesakes
from spanlink.pipeline.reading import GENDERS, ScoredWords

_OPENING_TAGS = ("DT", "PRP$", "CD")
_LARGEST_SIZE = 100  # mentions. All larger groups look alike
_N_GENDERS = len(GENDERS)
# Applied to a gender's probabilities: those of the same gender, and those of the opposite sex.
_SAME, _OPPOSITE = np.eye(_N_GENDERS), np.pad([[0, 1], [1, 0]], (0, _N_GENDERS - 2))
_AGREEMENTS = np.hstack([_SAME, _OPPOSITE]).astype(np.float32)


class Profile:
    """A group of mentions."""

    __slots__ = ("clues", "kinds", "names", "spans", "summary", "sums")

    def __init__(
        self, span: Span, clues: dict[Clue, int], kinds: list[int], sums: Floats, summary: Floats
    ) -> None:
        self.spans = [span]  # in text order
        self.clues = clues  # how many of its mentions have each
        self.kinds = kinds  # how many clues of each kind its mentions have
        self.names = {cast(Name, value): 1 for kind, value in clues if kind == NAME}
        self.sums = sums  # of its mentions' rows
        self.summary: Floats | None = summary  # made from the sums, when it is next needed

    @property
    def name(self) -> Name | None:
        """The first that it got."""
        return next(iter(self.names), None)

    def absorb(self, other: Self) -> None:
        for span in other.spans:
            insort(self.spans, span)
        for clue, count in other.clues.items():
            self.clues[clue] = self.clues.get(clue, 0) + count
            self.kinds[clue[0]] += count
        for name, count in other.names.items():
            self.names[name] = self.names.get(name, 0) + count
        self.sums, self.summary = self.sums + other.sums, None

    def holds(self, span: Span) -> bool:
        place = bisect_left(self.spans, span)
        return self.spans[place : place + 1] == [span]

    def nearest_before(self, span: Span) -> Span:
        """Its last mention before `span`, or else its first."""
        return self.spans[max(0, bisect_left(self.spans, span) - 1)]


class Profiler:
    """Gives each mention a profile of its own, and compares profiles."""

    def __init__(self, document: Document, choices: Sequence[Choice], words: ScoredWords) -> None:
        finder, spans = ClueFinder(document, words), [choice.span for choice in choices]
        heads = list(map(words.head_of, spans))
        forms = list(map(finder.form_of, spans, heads))
        clues = [dict.fromkeys(found, 1) for found in map(finder.clues_of, spans, heads, forms)]
        cells = [row * N_CLUES + kind for row, own in enumerate(clues) for kind, _ in own]
        counts = np.bincount(np.array(cells, int), minlength=len(spans) * N_CLUES).reshape(
            -1, N_CLUES
        )
        parts = _described(choices, words, finder, heads, forms)
        parts.append(counts.astype(np.float32))
        ends = np.cumsum([part.shape[1] for part in parts]).tolist()
        self._heads, self._names, _, self._genders, self._types, _, self._counts = map(
            slice, [0, *ends], ends
        )
        rows = np.concatenate(parts, axis=1, dtype=np.float32)
        self.pronouns = {s for s, form in zip(spans, forms, strict=True) if form <= OTHER_PRONOUN}
        summaries = self._summaries(rows)
        self.profiles = list(map(Profile, spans, clues, counts.tolist(), rows, summaries))
        # Each column sums the products within one part of two summaries.
        self._compared = np.zeros((summaries.shape[1], 3), np.float32)
        for column, part in enumerate((self._heads, self._names, self._types)):
            self._compared[part, column] = 1
        self.namesakes = Namesakes(name for profile in self.profiles for name in profile.names)

    def compare(
        self,
        group: Profile,
        entities: Sequence[Profile],
        by_links: Sequence[list[float]],
        totals: Mapping[Clue, int],
    ) -> Floats:
        """The features of a group with each entity, [n_entities, n_features].

        Each row begins with that of `by_links`. `totals` counts each clue over all entities.
        """
        profiles = (group, *entities)
        if stale := [profile for profile in profiles if profile.summary is None]:
            renewed = self._summaries(np.array([profile.sums for profile in stale]))
            for profile, summary in zip(stale, renewed, strict=True):
                profile.summary = summary
        summaries = np.array([profile.summary for profile in profiles])
        ours, theirs = summaries[0], summaries[1:]
        genders = summaries[:, -2 * _N_GENDERS :].reshape(-1, 2, _N_GENDERS)
        agreeing = genders[1:] @ (genders[0] @ _AGREEMENTS).reshape(-1, _N_GENDERS).T
        described = summaries[:, self._names.stop : -2 * _N_GENDERS]
        by_clues = (_by_clues(group, entity, totals) for entity in entities)
        parts = [
            list(map(add, by_links, by_clues)),
            (theirs * ours) @ self._compared,
            agreeing.reshape(len(entities), -1),
            described[:1].repeat(len(entities), axis=0),
            described[1:],
            [self.namesakes.compare(group.names, entity.names) for entity in entities],
        ]
        features: Floats = np.concatenate(parts, axis=1, dtype=np.float32)
        return features

    def _summaries(self, sums: Floats) -> Floats:
        """Each row with vectors of length 1 and means for sums, then its size and two genders.

        One gender is what its names and noun phrases say, and the other what its pronouns show.
        """
        forms = sums[:, self._names.stop : self._genders.start]
        sizes, read, shown = forms.sum(1)[:, None], sums[:, self._genders], forms[:, :_N_GENDERS]
        parts = [
            *(_unit(sums[:, part]) for part in (self._heads, self._names)),
            sums[:, self._names.stop : self._counts.start] / sizes,
            np.minimum(sums[:, self._counts], 1),
            np.log(np.minimum(sizes, _LARGEST_SIZE)) / 2,
            read / (read.sum(1)[:, None] + 1e-6),
            shown / (shown.sum(1)[:, None] + 1),
        ]
        return np.concatenate(parts, axis=1)


def _by_clues(group: Profile, entity: Profile, totals: Mapping[Clue, int]) -> list[float]:
    """Four features for each kind of clue.

    They are the shared ones' part of the group's and of the entity's, the entity's part of all
    that have them, and whether both have such clues but share hardly any.
    """
    features = [0.0] * (3 * N_CLUES)
    for clue in filter(entity.clues.__contains__, group.clues):
        kind, theirs = clue[0], entity.clues[clue]
        share = group.clues[clue] / group.kinds[kind]
        features[kind] += share
        features[kind + N_CLUES] += theirs / entity.kinds[kind]
        features[kind + 2 * N_CLUES] += share * theirs / totals[clue]
    kinds = zip(group.kinds, entity.kinds, features, strict=False)
    return features + [
        1.0 if ours and theirs and share < 0.1 else 0.0 for ours, theirs, share in kinds
    ]


def _described(
    choices: Sequence[Choice],
    words: ScoredWords,
    finder: ClueFinder,
    heads: list[int],
    forms: list[int],
) -> list[Floats]:
    """Of each mention: the vectors of its head and of its name's first word, its form, its
    gender, its type, and some measures.
    """
    assert words.mentions is not None
    assert words.types is not None
    measures = [
        (
            choice.mention_probability,
            words.mentions.get(choice.span, 0),
            choice.unlinked,
            min(choice.span.end - choice.span.start, 10) / 10,
            finder.quotations[choice.span.start] > 0,
            finder.tags[choice.span.end - 1] == "POS",
            *map(finder.tags[choice.span.start].__eq__, _OPENING_TAGS),
        )
        for choice in choices
    ]
    names = [finder.name_in(c.span, head).start for c, head in zip(choices, heads, strict=True)]
    firsts, form = np.array([choice.span.start for choice in choices]), np.array(forms)[:, None]
    return [
        words.vectors[heads].astype(np.float32) * (form > OTHER_PRONOUN),
        words.vectors[names].astype(np.float32) * (form == PROPER_NOUN),
        np.eye(N_FORMS, dtype=np.float32)[forms],
        words.genders_of(firsts, np.array(heads)) * (form > OTHER_PRONOUN),
        words.types[heads],
        np.array(measures, np.float32),
    ]


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6)
    return units
