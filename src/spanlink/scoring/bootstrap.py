"""How far a score would move on another sample of the same size."""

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
) -> tuple[float, float, float] | None:
    """The difference of two mean scores and its 95% interval, if both saw the same documents.

    Each resample draws documents once, for all runs of both sides.
    """
    ours, theirs = ({name for run in side for name in run.documents} for side in (runs, reference))
    if ours != theirs:
        return None
    place = {name: number for number, name in enumerate(sorted(ours))}
    sides = [
        [(run, np.array([place[name] for name in run.documents])) for run in side]
        for side in (runs, reference)
    ]

    def difference(repeats: NDArray[np.int64]) -> float:
        means = [fmean(run.scores(repeats[rows])[score] for run, rows in side) for side in sides]
        return means[0] - means[1]

    n = len(place)
    resamples = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), N_RESAMPLES)
    low, high = np.percentile([difference(repeats) for repeats in resamples], [2.5, 97.5])
    return difference(np.ones(n, dtype=np.int64)), float(low), float(high)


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
