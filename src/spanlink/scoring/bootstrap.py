"""How far a score would move on another sample of the same size."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spanlink.document import Document
from spanlink.scoring.gap import GENDERS, Labels, count_answer, gender_of, summarise_gap
from spanlink.scoring.metrics import Counts

N_RESAMPLES = 2000


@dataclass(kw_only=True)
class Tally:
    """One run's counts, document by document."""

    documents: Sequence[str]
    names: Sequence[str]  # of what is counted: metrics, or genders
    counts: NDArray[np.float64]  # [n_documents, n_names, 4]
    summarise: Callable[[Mapping[str, Counts]], dict[str, float]]

    def scores(self, repeats: ArrayLike | None = None) -> dict[str, float]:
        """The scores, with each document counted once, or as often as `repeats` says."""
        return self.summarise(self.totals(repeats))

    def totals(self, repeats: ArrayLike | None = None) -> dict[str, Counts]:
        weights = np.ones(len(self.documents)) if repeats is None else np.asarray(repeats)
        totals = np.tensordot(weights, self.counts, axes=1).tolist()
        return {name: Counts(*row) for name, row in zip(self.names, totals, strict=True)}

    def as_text(self) -> dict[str, list[str]]:
        """Each name's four counts, as four lines with a number for each document."""
        return {
            name: [" ".join(f"{count:.7g}" for count in line) for line in lines]
            for name, lines in zip(self.names, self.counts.transpose(1, 2, 0), strict=True)
        }


def paired_difference(
    runs: Sequence[Tally], reference: Sequence[Tally], score: str
) -> tuple[float, float | None, float | None] | None:
    """The difference of two mean scores and its 95% interval, if both saw the same documents.

    Each resample draws documents once, for all runs of both sides, and each side's seeds anew.
    One document says nothing of how documents vary, so its interval's ends are None.
    """
    ours, theirs = ({name for run in side for name in run.documents} for side in (runs, reference))
    if ours != theirs:
        return None
    place = {name: number for number, name in enumerate(sorted(ours))}
    rows = {
        id(run): np.array([place[name] for name in run.documents]) for run in (*runs, *reference)
    }

    def mean(side: Sequence[Tally], repeats: NDArray[np.int64]) -> float:
        return fmean(run.scores(repeats[rows[id(run)]])[score] for run in side)

    n, seeds = len(place), random.Random(0)
    once = np.ones(n, dtype=np.int64)
    difference = mean(runs, once) - mean(reference, once)
    if n == 1:
        return difference, None, None
    ours_by_fold, theirs_by_fold = map(_by_documents, (runs, reference))
    differences = [
        mean(_redrawn(ours_by_fold, seeds), repeats)
        - mean(_redrawn(theirs_by_fold, seeds), repeats)
        for repeats in np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), N_RESAMPLES)
    ]
    low, high = np.percentile(differences, [2.5, 97.5])
    return difference, float(low), float(high)


def _by_documents(runs: Sequence[Tally]) -> list[list[Tally]]:
    folds = defaultdict(list)
    for run in runs:
        folds[tuple(run.documents)].append(run)
    return list(folds.values())


def _redrawn(folds: Sequence[Sequence[Tally]], generator: random.Random) -> list[Tally]:
    """Draw each fold's seeds with replacement, and one fewer than it has.

    As many would understate the spread of a few seeds, by a third for three.
    """
    return [run for fold in folds for run in generator.choices(fold, k=max(1, len(fold) - 1))]


def gap_intervals(
    *, key: Sequence[Document], response: Mapping[str, Labels]
) -> dict[str, list[float]]:
    """The 95% percentile interval of each GAP score, from resampling rows with a fixed seed."""
    counts = np.zeros((len(key), len(GENDERS), len(Counts._fields)))
    for row, document in enumerate(key):
        counts[row, GENDERS.index(gender_of(document))] = count_answer(
            key=document.gap_question.answer, response=response[document.id]
        )
    generator = np.random.default_rng(0)
    resamples = []
    for _ in range(N_RESAMPLES):
        totals = counts[generator.integers(len(key), size=len(key))].sum(axis=0)
        by_gender = {gender: Counts(*row) for gender, row in zip(GENDERS, totals, strict=True)}
        resamples.append(summarise_gap(by_gender))
    return {
        name: np.percentile([scores[name] for scores in resamples], [2.5, 97.5]).tolist()
        for name in resamples[0]
    }
