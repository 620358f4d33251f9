"""The LightningModule that every system's module builds on."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from spanlink.document import Document, are_gap_rows
from spanlink.encoding.inputs import Segment
from spanlink.errors import SpanlinkError
from spanlink.inference.model import Model
from spanlink.scoring.clusters import Scores
from spanlink.scoring.metrics import ratio
from spanlink.settings import Config
from spanlink.training.data import Example
from spanlink.training.metrics import ClusterMetric, GapMetric
from spanlink.training.processes import gathered
from spanlink.training.stage import Stage, rate_factor

_MAX_GRADIENT_NORM = 1.0


@dataclass
class Evaluation:
    """One pass over a split."""

    responses: list[Document] = field(default_factory=list)
    tallies: Counter[str] = field(default_factory=Counter)  # what the system counts on the way
    scores: Scores = field(default_factory=dict)
    diagnostics: dict[str, float] = field(default_factory=dict)

    @property
    def headline(self) -> float:
        return float(self.scores["conll" if "conll" in self.scores else "overall"])


class SystemModule(LightningModule, ABC):
    # Each diagnostic that is a percentage, with the tallies above and below its fraction line.
    shares: Mapping[str, tuple[str, str]] = {}

    model: Model
    stage: Stage

    def __init__(self, model: Model, config: Config) -> None:
        super().__init__()
        self.model = model
        self.evaluation = Evaluation()
        self.gap_rule: str = config["scoring"]["gap_rule"]
        self._seed = config["seed"]
        self._pairs: list[tuple[Document, Document]] = []  # this process's keys and responses
        singletons = config["scoring"]["singletons"]
        # In a dict, so that Lightning leaves them on the CPU. Each process scores all documents.
        self._metrics: dict[str, Any] = {
            "clusters": ClusterMetric(singletons=singletons, sync_on_compute=False),
            "gap": GapMetric(rule=self.gap_rule, sync_on_compute=False),
        }

    @classmethod
    @abstractmethod
    def build(cls, config: Config, train: Sequence[Document]) -> Self:
        """An untrained system, from the run's resolved config."""

    @abstractmethod
    def segment(self, document: Document) -> list[Segment]: ...

    @abstractmethod
    def loss_names(self) -> Collection[str]: ...

    @abstractmethod
    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        """Each named loss, [batch_size]."""

    @abstractmethod
    def respond(self, batch: Sequence[Example], tallies: Counter[str]) -> list[Document]:
        """Predict whole documents, and add to the tallies."""

    def cache_in(self, root: Path) -> None:
        self.model.cache_in(root)

    def label(self, texts: Sequence[Document]) -> list[Document]:
        """Give unlabelled texts a teacher's clusters."""
        raise SpanlinkError("only a clustering model learns from unlabelled text")

    def tune(self, dev: Sequence[Document]) -> dict[str, Any]:
        """Make any choice that needs no gradient, before the stages. Return what was found."""
        return {}

    def training_step(self, batch: list[Example]) -> dict[str, Tensor]:
        weights = {name: weight for name, weight in self.stage.losses.items() if weight}
        losses = self.losses(batch, weights)
        are_finite = torch.stack(list(losses.values())).isfinite().all(dim=0).tolist()
        if not all(are_finite):
            raise SpanlinkError(
                f"stage {self.stage.name}: the loss is not finite on document "
                f"{batch[are_finite.index(False)].document.name}; try lower learning rates"
            )
        means = {name: loss.mean() for name, loss in losses.items()}
        total = torch.stack([weights[name] * mean for name, mean in means.items()]).sum()
        return {"loss": total, **{f"{name}_loss": mean.detach() for name, mean in means.items()}}

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        # Checkpoints hold no random state, so each step's dropout gets a seed of its own.
        place = self._seed, self.stage.name, self.current_epoch, batch_idx, self.global_rank
        torch.manual_seed(random.Random(repr(place)).getrandbits(32))

    def on_validation_epoch_start(self) -> None:
        self.evaluation, self._pairs = Evaluation(), []

    def validation_step(self, batch: list[Example]) -> None:
        responses = self.respond(batch, self.evaluation.tallies) if batch else []
        self._pairs += zip((example.document for example in batch), responses, strict=True)

    def on_validation_epoch_end(self) -> None:
        shares, counted = zip(*gathered((self._pairs, self.evaluation.tallies)), strict=True)
        pairs = [pair for turn in zip_longest(*shares) for pair in turn if pair]  # as dealt out
        tallies: Counter[str] = Counter()
        for some in counted:
            tallies.update(some)
        self.evaluation = Evaluation([response for _, response in pairs], tallies)
        metric = self._metrics["gap" if are_gap_rows(self.evaluation.responses) else "clusters"]
        metric.reset()
        for key, response in pairs:
            metric.update(key=key, response=response)
        self.evaluation.scores = metric.compute()
        self.evaluation.diagnostics = dict(tallies) | {
            name: 100 * ratio(tallies[part], tallies[whole])
            for name, (part, whole) in self.shares.items()
        }

    on_test_epoch_start = on_validation_epoch_start
    test_step = validation_step
    on_test_epoch_end = on_validation_epoch_end

    def configure_optimizers(self) -> OptimizerLRScheduler:
        encoder: list[nn.Parameter] = []
        task: list[nn.Parameter] = []
        for name, weight in self.named_parameters():
            if weight.requires_grad:
                (encoder if name.startswith("model.encoder.transformer.") else task).append(weight)
        optimiser = self.stage.optimiser(encoder=encoder, task=task)
        n_steps = int(self.trainer.estimated_stepping_batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda i: rate_factor(i, n_steps))
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        for group in optimizer.param_groups:  # the encoder and the task layers, apart
            nn.utils.clip_grad_norm_(group["params"], _MAX_GRADIENT_NORM, foreach=True)
