"""Several clustering models that answer as one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from torch import nn

from spanlink.errors import SpanlinkError
from spanlink.models.clustering import ClusteringModel
from spanlink.models.model import Model
from spanlink.pipeline.ensemble import Ensemble, Member
from spanlink.pipeline.steps import Pipeline
from spanlink.store.spec import Calibration

_NO_FOLDER = "an ensemble has no folder of its own; keep its models, and name them all"


class EnsembleModel(Model):
    """Its first model reads tags and types, and decides on singletons and on decoding."""

    def __init__(self, models: Sequence[Model]) -> None:
        super().__init__()
        ranking = [m for m in models if isinstance(m, ClusteringModel) and not m.asks_questions]
        if len(ranking) < len(models):
            raise SpanlinkError("an ensemble takes clustering models, other than CorefQA")
        self.models = nn.ModuleList(ranking)
        self.singletons = ranking[0].singletons
        self.decoding = ranking[0].decoding.changed(link_bias=0, calibration=Calibration())
        self._members = [
            Member(m.backend(), m.decoding.link_bias, m.encoder.word_shape) for m in ranking
        ]

    def pipeline(self, *, window: int | None = None) -> Pipeline:
        return Pipeline(Ensemble(self._members), self.decoding, window, self.singletons)

    def save(self, folder: Path) -> NoReturn:
        raise SpanlinkError(_NO_FOLDER)

    @classmethod
    def restore(cls, spec: Any, folder: Path) -> NoReturn:
        raise SpanlinkError(_NO_FOLDER)


def together(models: Sequence[Model]) -> Model:
    """One model as it is, or several as an ensemble."""
    return models[0] if len(models) == 1 else EnsembleModel(models)
