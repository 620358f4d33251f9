"""A progress bar within each epoch, and a line and the speeds after it."""

import logging
import time
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

from spanlink.pipeline.segments import words_of
from spanlink.progress import progress_bar
from spanlink.training.data.examples import Example
from spanlink.training.modules.system import SystemModule

logger = logging.getLogger(__name__)


class EpochProgress(Callback):
    def __init__(self, module: SystemModule) -> None:
        self._module = module
        self._bar = progress_bar()
        self._n_words = 0
        self._began = self._last_step_ended = 0.0

    def on_train_batch_start(
        self, trainer: Trainer, _: LightningModule, batch: Any, batch_idx: int
    ) -> None:
        if not self._n_words:  # a resumed epoch has no start of its own
            self._began, self._bar = time.perf_counter(), progress_bar()
            self._task = self._bar.add_task(
                self._place(trainer), total=trainer.num_training_batches, completed=batch_idx
            )
            self._bar.start()

    def on_train_batch_end(
        self, trainer: Trainer, _: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._n_words += sum(map(_n_words, batch))
        self._last_step_ended = time.perf_counter()
        self._bar.advance(self._task)

    def on_train_epoch_end(self, trainer: Trainer, _: LightningModule) -> None:
        self._bar.stop()
        n_words, self._n_words = self._n_words, 0
        evaluation, now = self._module.evaluation, time.perf_counter()
        if not (n_words and evaluation):
            return
        speed = n_words / (self._last_step_ended - self._began)
        dev_speed = sum(len(key.words) for key in evaluation.keys) / (now - self._last_step_ended)
        for split, value in (("train", speed), ("dev", dev_speed)):
            self._module.report(f"{split}/words_per_second", value, sync_dist=True)
        shares = (
            f"{name.replace('_', ' ')} {evaluation.diagnostics[name]:.1f}"
            for name in self._module.shares
            if name in evaluation.diagnostics
        )
        logger.info(
            "%s: loss %.3f, dev F1 %.1f, %s, %.0f words/s, %.0f s",
            *(self._place(trainer), trainer.callback_metrics["train/epoch_loss"]),
            *(evaluation.headline, ", ".join(shares), speed, now - self._began),
        )

    def on_exception(self, trainer: Trainer, _: LightningModule, exception: BaseException) -> None:
        self._bar.stop()

    def _place(self, trainer: Trainer) -> str:
        return f"{self._module.stage.name} {trainer.current_epoch + 1}/{trainer.max_epochs}"


def _n_words(example: Example) -> int:
    start, end = (
        words_of(example.segments) if example.segments else (0, len(example.document.words))
    )
    return end - start
