"""How far a score would move on another sample of the same size."""

from collections.abc import Mapping, Sequence

import numpy as np

from spanlink.document import Document
from spanlink.scoring.gap import GENDERS, Labels, count_answer, gender_of, summarise_gap
from spanlink.scoring.metrics import Counts

_N_RESAMPLES = 2000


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
    for _ in range(_N_RESAMPLES):
        totals = counts[generator.integers(len(key), size=len(key))].sum(axis=0)
        by_gender = {gender: Counts(*row) for gender, row in zip(GENDERS, totals, strict=True)}
        resamples.append(summarise_gap(by_gender))
    return {
        name: np.percentile([scores[name] for scores in resamples], [2.5, 97.5]).tolist()
        for name in resamples[0]
    }
