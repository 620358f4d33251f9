"""The tasks' scores as torchmetrics."""

from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

from spanlink.document import Document
from spanlink.scoring.clusters import Scores
from spanlink.scoring.gap import DEFAULT_RULE
from spanlink.scoring.metrics import Counts
from spanlink.scoring.tasks import ClusterTask, PronounTask, Task


class TaskMetric(Metric):
    """Sums a task's counts over documents. Apple's GPUs have no float64, so keep it on the CPU."""

    full_state_update = False
    higher_is_better = True
    counts: Tensor  # [n_counted, 4]

    def __init__(self, task: Task, **options: Any) -> None:
        super().__init__(**options)
        self.task = task
        zeros = torch.zeros(len(task.counted), len(Counts._fields), dtype=torch.float64)
        self.add_state("counts", zeros, dist_reduce_fx="sum")

    def update(self, *, key: Document, response: Document) -> None:
        counts = self.task.count(key, response)
        self.counts += self.counts.new_tensor([counts[name] for name in self.task.counted])

    def compute(self) -> Scores:
        rows = zip(self.task.counted, self.counts.tolist(), strict=True)
        return self.task.summarise({name: Counts(*row) for name, row in rows})


class ClusterMetric(TaskMetric):
    """MUC, B³, CEAF-e, their mean, LEA, BLANC and mentions, as `score_clusters` gives them."""

    def __init__(self, *, singletons: bool = True, match: str = "exact", **options: Any) -> None:
        super().__init__(ClusterTask(singletons, match), **options)


class GapMetric(TaskMetric):
    """GAP's scores, as `score_gap` gives them. `rule` turns clusters into answers."""

    def __init__(self, *, rule: str = DEFAULT_RULE, **options: Any) -> None:
        super().__init__(PronounTask(rule), **options)
