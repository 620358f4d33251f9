"""A closer look at a model on dev: its predictions, and what it aligns."""

from pathlib import Path

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger

from spanlink.display.brackets import bracketed
from spanlink.display.figures import alignment_figures
from spanlink.training.modules.system import SystemModule
from spanlink.writing import write_json

_N_PREDICTIONS = 50


class DevInspection(Callback):
    """After a validation, writes any `alignments.json`, and gives wandb a table and figures.

    It has no hook for the test split, whose predictions are not for studying.
    """

    def __init__(self, folder: Path, module: SystemModule) -> None:
        self._folder = folder
        self._module = module

    def on_validation_end(self, trainer: Trainer, _: LightningModule) -> None:
        if not (trainer.is_global_zero and (evaluation := self._module.evaluation)):
            return
        if alignments := self._module.alignments(evaluation.keys):
            write_json(self._folder / "alignments.json", alignments)
        if not isinstance(wandb := trainer.logger, WandbLogger):
            return
        pairs = list(zip(evaluation.keys, evaluation.responses, strict=True))[:_N_PREDICTIONS]
        rows = [[key.name, bracketed(key), bracketed(response)] for key, response in pairs]
        wandb.log_table("dev/predictions", ["document", "key", "response"], rows)
        for name, figure in alignment_figures(alignments).items() if alignments else ():
            wandb.log_image(f"dev/{name}", [figure])
