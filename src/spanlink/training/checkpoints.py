"""Checkpoints: plain data that holds only what training changes."""

import io
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from spanlink.errors import FileError, first_line
from spanlink.files import replacing
from spanlink.training.interruptions import StopRequest
from spanlink.training.processes import gathered
from spanlink.training.system import SystemModule

FORMAT_VERSION = 1


class Checkpoints(Callback):
    """Writes `last-STAGE.ckpt` after each epoch, every so many seconds within one, and when asked
    to stop. Writes `best.ckpt` if no epoch has done better.

    The Trainer needs its `writer` as a plugin.
    """

    def __init__(self, folder: Path, module: SystemModule, *, seconds_between: float) -> None:
        self._folder = folder
        self._module = module
        self._seconds_between = seconds_between
        self._saved_at = time.monotonic()
        self._stop = StopRequest()
        self.writer = _Writer(self._to_our_format)
        self._best_path = folder / "best.ckpt"
        self._best_score = -1.0
        if self._best_path.exists():
            self._best_score = self._read(self._best_path)["spanlink"]["dev_score"]
        module.strict_loading = False  # frozen weights are left out; `_read` checks the rest

    def last(self, stage: str) -> Path | None:
        """Where a stage resumes, if it has begun."""
        path = self._last_path(stage)
        return path if path.exists() and self._read(path) else None

    def restore_best(self) -> dict[str, Any]:
        """Load the best weights, and say which stage and epoch gave them."""
        if not self._best_path.exists():  # the user deleted it, so the last weights stay
            return {"stage": self._module.stage.name, "epoch": self._module.stage.epochs}
        checkpoint = self._read(self._best_path)
        self._module.load_state_dict(checkpoint["state_dict"], strict=False)
        return {"stage": checkpoint["spanlink"]["stage"], "epoch": checkpoint["epoch"] + 1}

    def on_train_start(self, trainer: Trainer, _: LightningModule) -> None:
        self._stop.listen()  # in place of Lightning, which saves nothing and exits with status 0

    def on_train_batch_end(
        self, trainer: Trainer, _: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        has_pending_gradients = (batch_idx + 1) % trainer.accumulate_grad_batches
        if not (has_pending_gradients or trainer.is_last_batch):  # the epoch's end saves anyway
            self._save_last(
                trainer, is_due=time.monotonic() - self._saved_at >= self._seconds_between
            )

    def on_train_epoch_end(self, trainer: Trainer, _: LightningModule) -> None:
        if self._module.evaluation.headline >= self._best_score:
            self._best_score = self._module.evaluation.headline
            trainer.save_checkpoint(self._best_path, weights_only=True)
        self._save_last(trainer, is_due=True)

    def on_train_end(self, trainer: Trainer, _: LightningModule) -> None:
        self._stop.close()

    def on_exception(self, trainer: Trainer, _: LightningModule, exception: BaseException) -> None:
        self._stop.close()

    def _save_last(self, trainer: Trainer, *, is_due: bool) -> None:
        # A signal or a clock may reach one process alone, and all must act alike.
        is_due, must_stop = map(any, zip(*gathered((is_due, self._stop.is_made)), strict=True))
        if is_due or must_stop:
            trainer.save_checkpoint(self._last_path(self._module.stage.name), weights_only=False)
            self._saved_at = time.monotonic()
        if must_stop:
            raise StoppedError

    def _to_our_format(self, checkpoint: dict[str, Any]) -> dict[str, Any]:
        weights = {name: checkpoint["state_dict"][name] for name in self._trained()}
        evaluation = self._module.evaluation
        header = {
            "format_version": FORMAT_VERSION,
            "stage": self._module.stage.name,
            "dev_score": evaluation.headline if evaluation.scores else None,
        }
        return {**checkpoint, "state_dict": weights, "spanlink": header}

    def _last_path(self, stage: str) -> Path:
        return self._folder / f"last-{stage}.ckpt"

    def _trained(self) -> list[str]:
        parameters = self._module.named_parameters()
        frozen = {name for name, weight in parameters if not weight.requires_grad}
        return [name for name in self._module.state_dict() if name not in frozen]

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
            version = checkpoint.get("spanlink", {}).get("format_version")
        except (RuntimeError, OSError, EOFError, AttributeError, pickle.UnpicklingError) as error:
            cause = f"not a readable checkpoint; delete it to go on: {first_line(error):.120}"
            raise FileError(path, cause) from error
        if version != FORMAT_VERSION:
            cause = f"has format version {version}, but this spanlink reads {FORMAT_VERSION}"
            raise FileError(path, cause)
        if differing := set(self._trained()) ^ checkpoint["state_dict"].keys():
            raise FileError(path, f"does not fit this model at {min(differing)}")
        return checkpoint


class StoppedError(Exception):
    """Training was asked to stop, and has saved its place."""


class _Writer(TorchCheckpointIO):
    """A plugin, because a callback's hooks do not see checkpoints of weights alone."""

    def __init__(self, convert: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self._convert = convert

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        # Through memory, since torch's own writer hides a full disk behind an error of its own.
        torch.save(self._convert(checkpoint), content := io.BytesIO())
        with replacing(Path(path)) as temporary:
            temporary.write_bytes(content.getbuffer())
