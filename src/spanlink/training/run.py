"""One run from start to finish: check, cache, train each stage, export and score."""

import logging
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.loggers import Logger

from spanlink.files import cache_folder, write_json
from spanlink.inference.folder import save_model
from spanlink.progress import muted, track
from spanlink.runs import check_folder, claiming
from spanlink.settings import Config
from spanlink.training.assembly import assemble, check_settings
from spanlink.training.checkpoints import Checkpoints, StoppedError
from spanlink.training.data import CorefDataModule
from spanlink.training.processes import needs_processes, run_in_processes
from spanlink.training.reporter import Reporter
from spanlink.training.scoring import score_run
from spanlink.training.stage import Stage
from spanlink.training.system import SystemModule
from spanlink.training.tracking import check_tracking, tracking
from spanlink.training.trainers import make_trainer, quiet_lightning

logger = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Outcome:
    metrics: dict[str, dict[str, Any]]  # by corpus, then by split
    details: dict[str, Any]  # how the model came about


def run_training(config: Config) -> Outcome | None:
    """Of several processes, the first alone writes the folder and has an outcome."""
    folder = Path(config["run_dir"]).expanduser()
    with quiet_lightning(), ExitStack() as stack:
        # Everything that the user can get wrong comes before the folder and the slow work.
        check_settings(config)
        trainer = make_trainer(config["trainer"])
        if is_first := trainer.is_global_zero:
            check_folder(folder, config)
            check_tracking(config)
        else:
            stack.enter_context(muted())
        if needs_processes(trainer):
            return run_in_processes(run_training, config, trainer.world_size)
        data, module, stages = assemble(config)

        wandb_logger = None
        if is_first:
            stack.enter_context(claiming(folder, config))
            wandb_logger = stack.enter_context(tracking(config, folder))
        module.to(trainer.strategy.root_device)
        details = {
            "precision": trainer.precision,
            **_prepare(config, data, module, stages, trainer),
        }
        if stages:
            details |= _fit(config, data, module, stages, folder, wandb_logger)
        if is_first:
            save_model(module.model, folder / "model")
        metrics = score_run(config, data, module, folder if is_first else None, wandb_logger)
        if not is_first:
            return None
        write_json(folder / "details.json", details)
    return Outcome(metrics=metrics, details=details)


def _prepare(
    config: Config,
    data: CorefDataModule,
    module: SystemModule,
    stages: list[Stage],
    trainer: Trainer,
) -> dict[str, Any]:
    began = time.perf_counter()
    module.cache_in(Path(config["cache_dir"] or cache_folder() / "features").expanduser())
    data.unlabelled = {name: module.label(texts) for name, texts in data.unlabelled.items()}
    data.segment_with(module.segment)
    trained = {"train": data.documents["train"], **data.others} if stages else {}
    for split, listed in {**trained, "dev": data.documents["dev"]}.items():
        documents = [document for document in listed if document.words]
        logger.info("Preparing the %d %s documents", len(documents), split)
        ours = documents[trainer.global_rank :: trainer.world_size]
        for document in track(ours, "Caching frozen features"):
            module.model.fill_cache(document)
    return {"cache_seconds": time.perf_counter() - began, **module.tune(data.documents["dev"])}


def _fit(
    config: Config,
    data: CorefDataModule,
    module: SystemModule,
    stages: list[Stage],
    folder: Path,
    wandb_logger: Logger | None,
) -> dict[str, Any]:
    seconds = config["checkpoint_seconds"]
    checkpoints = Checkpoints(folder / "checkpoints", module, seconds_between=seconds)
    is_resumed = False
    for stage in stages:
        module.stage = stage
        data.begin_stage(stage)
        # A new Trainer for each stage: only the weights carry over.
        trainer = make_trainer(
            config["trainer"],
            max_epochs=stage.epochs,
            logger=wandb_logger or False,
            callbacks=[Reporter(module), checkpoints],
            plugins=[checkpoints.writer],
        )
        if last := checkpoints.last(stage.name):
            is_resumed = True
            logger.info("%s: resuming from %s", stage.name, last)
        try:
            trainer.fit(module.train(), datamodule=data, ckpt_path=last, weights_only=True)
        except (StoppedError, SystemExit) as error:  # Lightning exits at a signal that it catches
            raise KeyboardInterrupt(f"the same command with run_dir={folder} resumes it") from error
    return {"best": checkpoints.restore_best(), "resumed": is_resumed}
