"""Checkpoints: plain data that holds only what training changes."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from spanlink.errors import FileError, first_line
from spanlink.files import replacing
from spanlink.training.system import SystemModule

FORMAT_VERSION = 1


class Checkpoints(Callback):
    """After each epoch, writes `last-STAGE.ckpt`, and `best.ckpt` if no epoch has done better.

    The Trainer needs its `writer` as a plugin.
    """

    def __init__(self, folder: Path, module: SystemModule) -> None:
        self._folder = folder
        self._module = module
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
        checkpoint = self._read(self._best_path)
        self._module.load_state_dict(checkpoint["state_dict"], strict=False)
        return {"stage": checkpoint["spanlink"]["stage"], "epoch": checkpoint["epoch"] + 1}

    def on_train_epoch_end(self, trainer: Trainer, _: LightningModule) -> None:
        if self._module.evaluation.headline >= self._best_score:
            self._best_score = self._module.evaluation.headline
            trainer.save_checkpoint(self._best_path, weights_only=True)
        trainer.save_checkpoint(self._last_path(self._module.stage.name), weights_only=False)

    def _to_our_format(self, checkpoint: dict[str, Any]) -> dict[str, Any]:
        weights = {name: checkpoint["state_dict"][name] for name in self._trained()}
        header = {
            "format_version": FORMAT_VERSION,
            "stage": self._module.stage.name,
            "dev_score": self._module.evaluation.headline,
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
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
            raise FileError(path, f"not a readable checkpoint: {first_line(error):.120}") from error
        if (version := checkpoint.get("spanlink", {}).get("format_version")) != FORMAT_VERSION:
            cause = f"has format version {version}, but this spanlink reads {FORMAT_VERSION}"
            raise FileError(path, cause)
        if differing := set(self._trained()) ^ checkpoint["state_dict"].keys():
            raise FileError(path, f"does not fit this model at {min(differing)}")
        return checkpoint


class _Writer(TorchCheckpointIO):
    """A plugin, because a callback's hooks do not see checkpoints of weights alone."""

    def __init__(self, convert: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self._convert = convert

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        with replacing(Path(path)) as temporary, temporary.open("wb") as file:
            torch.save(self._convert(checkpoint), file)
