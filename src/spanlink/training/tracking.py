"""The wandb run of one training run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wandb
from pytorch_lightning.loggers import WandbLogger

from spanlink.document import Document
from spanlink.errors import SpanlinkError, first_line
from spanlink.reports.brackets import bracketed
from spanlink.reports.figures import alignment_figures
from spanlink.settings import Config, flatten
from spanlink.training.reporter import logged_values
from spanlink.training.system import Evaluation

_MODES = ("offline", "online", "disabled")
_N_PREDICTIONS = 50


def check_tracking(config: Config) -> None:
    mode = config["logger"]["mode"]
    if mode not in _MODES:
        raise SpanlinkError(f"logger.mode must be one of {', '.join(_MODES)}, not {mode!r}")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    if mode == "online" and not wandb.login(prompt=False, verify=False):
        raise SpanlinkError(
            "logger.mode=online needs a key: run `wandb login` or set WANDB_API_KEY"
        )


@contextmanager
def tracking(config: Config, folder: Path) -> Iterator[WandbLogger | None]:
    """Yield the logger of a config that `check_tracking` has passed, so nothing prompts."""
    options = {**config["logger"], "name": config["logger"]["name"] or folder.name}
    if options["mode"] == "disabled":
        yield None
        return
    settings = wandb.Settings(silent=options["mode"] != "online", console="off", disable_git=True)
    try:
        run = wandb.init(dir=folder, config=config, settings=settings, **options)
    except wandb.Error as error:
        raise SpanlinkError(f"wandb cannot start: {first_line(error)}") from error
    exit_code = 1
    try:
        yield WandbLogger(experiment=run)
        exit_code = 0
    finally:
        run.finish(exit_code)  # or the next job of a sweep would log into this run


def log_evaluation(
    destination: WandbLogger, split: str, key: Sequence[Document], evaluation: Evaluation
) -> None:
    destination.log_metrics(dict(flatten({split: logged_values(evaluation)})))
    if split == "dev":  # test predictions are not for studying
        pairs = list(zip(key, evaluation.responses, strict=True))[:_N_PREDICTIONS]
        rows = [[gold.name, bracketed(gold), bracketed(predicted)] for gold, predicted in pairs]
        destination.log_table("dev/predictions", ["document", "key", "response"], rows)


def log_alignments(destination: WandbLogger, alignments: dict[str, Any]) -> None:
    for name, figure in alignment_figures(alignments).items():
        destination.log_image(f"dev/{name}", [figure])
