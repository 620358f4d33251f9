"""torchmetrics wrappers of the scoring functions."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

from spanlink.document import Document
from spanlink.scoring import gap
from spanlink.scoring.clusters import Scores, count_clusters, summarise_clusters
from spanlink.scoring.metrics import METRICS, Counts


class _CountingMetric(Metric):
    """Sums named `Counts` over documents. Apple's GPUs have no float64, so keep it on the CPU."""

    full_state_update = False
    higher_is_better = True
    counts: Tensor  # [n_names, 4]

    def __init__(self, names: tuple[str, ...], **options: Any) -> None:
        super().__init__(**options)
        self._names = names
        zeros = torch.zeros(len(names), len(Counts._fields), dtype=torch.float64)
        self.add_state("counts", zeros, dist_reduce_fx="sum")

    def _add(self, name: str, counts: Counts) -> None:
        self.counts[self._names.index(name)] += self.counts.new_tensor(counts)

    def _totals(self) -> dict[str, Counts]:
        rows = zip(self._names, self.counts.tolist(), strict=True)
        return {name: Counts(*row) for name, row in rows}


class ClusterMetric(_CountingMetric):
    """MUC, B³, CEAF-e, their mean, LEA and mentions, as `score_clusters` gives them."""

    def __init__(self, *, singletons: bool = True, **options: Any) -> None:
        super().__init__(tuple(METRICS), **options)
        self.singletons = singletons

    def update(self, *, key: Document, response: Document) -> None:
        for name, counts in count_clusters(key, response, singletons=self.singletons).items():
            self._add(name, counts)

    def compute(self) -> Scores:
        return summarise_clusters(self._totals())


class GapMetric(_CountingMetric):
    """GAP's scores, as `score_gap` gives them. `rule` turns clusters into answers."""

    def __init__(self, *, rule: str = gap.DEFAULT_RULE, **options: Any) -> None:
        super().__init__(gap.GENDERS, **options)
        gap.require_rule(rule)
        self.rule = rule

    def update(self, *, key: Document, response: Document) -> None:
        answer = gap.answer_from_clusters(response, self.rule)
        self._add(
            gap.gender_of(key), gap.count_answer(key=key.gap_question.answer, response=answer)
        )

    def compute(self) -> Scores:
        return gap.summarise_gap(self._totals())
