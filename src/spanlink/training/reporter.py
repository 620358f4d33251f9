"""What a run tells the terminal and wandb while it trains."""

import logging
import time
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from spanlink.encoding.inputs import words_of
from spanlink.progress import progress_bar
from spanlink.settings import flatten
from spanlink.training.data import Example
from spanlink.training.system import Evaluation, SystemModule

logger = logging.getLogger(__name__)


class Reporter(Callback):
    """Logs under `STAGE/train/` and `STAGE/dev/`, and prints a line for each epoch."""

    def __init__(self, module: SystemModule) -> None:
        self._module = module
        self._bar = progress_bar()
        self._losses: dict[str, list[float]] = defaultdict(list)
        self._n_words = 0
        self._began = self._last_step_ended = 0.0

    def on_train_batch_start(
        self, trainer: Trainer, _: LightningModule, batch: Any, batch_idx: int
    ) -> None:
        if not self._losses:  # a resumed epoch has no start of its own
            self._begin_epoch(trainer, batch_idx)

    def _begin_epoch(self, trainer: Trainer, n_done: int) -> None:
        self._n_words, self._began = 0, time.perf_counter()
        self._bar = progress_bar()
        self._task = self._bar.add_task(
            self._place(trainer), total=trainer.num_training_batches, completed=n_done
        )
        self._bar.start()

    def on_train_batch_end(
        self, trainer: Trainer, _: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        losses = {name: float(value) for name, value in outputs.items()}
        for name, value in losses.items():
            self._losses[name].append(value)
        self._n_words += sum(map(_n_words, batch))
        self._last_step_ended = time.perf_counter()
        self._bar.advance(self._task)
        if trainer.global_step % trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            self._log(trainer, {"train": losses})

    def on_train_epoch_end(self, trainer: Trainer, _: LightningModule) -> None:
        self._bar.stop()
        evaluation, now = self._module.evaluation, time.perf_counter()
        speed = self._n_words / (self._last_step_ended - self._began)
        n_dev_words = sum(len(document.words) for document in evaluation.responses)
        means = {f"epoch_{name}": fmean(values) for name, values in self._losses.items()}
        self._losses.clear()
        dev_speed = n_dev_words / (now - self._last_step_ended)
        self._log(
            trainer,
            {
                "epoch": trainer.current_epoch + 1,
                "train": {**means, "words_per_second": speed},
                "dev": {**logged_values(evaluation), "words_per_second": dev_speed},
            },
        )
        shares = (
            f"{name.replace('_', ' ')} {evaluation.diagnostics[name]:.1f}"
            for name in self._module.shares
        )
        logger.info(
            "%s: loss %.3f, dev F1 %.1f, %s, %.0f words/s, %.0f s",
            *(self._place(trainer), means["epoch_loss"], evaluation.headline, ", ".join(shares)),
            *(speed, now - self._began),
        )

    def on_exception(self, trainer: Trainer, _: LightningModule, exception: BaseException) -> None:
        self._bar.stop()

    def _place(self, trainer: Trainer) -> str:
        return f"{self._module.stage.name} {trainer.current_epoch + 1}/{trainer.max_epochs}"

    def _log(self, trainer: Trainer, values: Mapping[str, Any]) -> None:
        for destination in trainer.loggers:
            named = dict(flatten({self._module.stage.name: values}))
            destination.log_metrics(named, step=trainer.global_step)


def logged_values(evaluation: Evaluation) -> dict[str, Any]:
    return {**evaluation.scores, **evaluation.diagnostics}


def _n_words(example: Example) -> int:
    start, end = (
        words_of(example.segments) if example.segments else (0, len(example.document.words))
    )
    return end - start
