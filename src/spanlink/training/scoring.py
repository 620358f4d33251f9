"""The end of a run: scoring its model, and storing scores, predictions and figures."""

import logging
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import WandbLogger

from spanlink.files import write_json
from spanlink.inference.alignments import inspect_alignments
from spanlink.inference.evaluation import gap_details, write_predictions
from spanlink.settings import Config
from spanlink.training.data import CorefDataModule
from spanlink.training.system import SystemModule
from spanlink.training.tracking import log_alignments, log_evaluation
from spanlink.training.trainers import make_trainer

logger = logging.getLogger(__name__)


def score_run(
    config: Config,
    data: CorefDataModule,
    module: SystemModule,
    folder: Path | None,
    wandb_logger: WandbLogger | None,
) -> dict[str, dict[str, Any]]:
    """Scores by corpus and split, in float32, as `spanlink evaluate` will give them.

    A process without a `folder` only does its share of the predicting.
    """
    metrics = {}
    for split in (split for split in data.documents if split != "train" and data.documents[split]):
        logger.info("Scoring the model on the %d %s documents", len(data.documents[split]), split)
        trainer = make_trainer(config["trainer"], precision="32-true", limit_test_batches=1.0)
        data.test_split = split
        trainer.test(module, datamodule=data, verbose=False)
        if folder is None:
            continue
        evaluation, rule = module.evaluation, module.gap_rule
        write_predictions(evaluation.responses, folder / "predictions" / split, rule)
        metrics[split] = {
            **evaluation.scores,
            **gap_details(module.model, evaluation.responses, rule),
            "diagnostics": evaluation.diagnostics,
        }
        if wandb_logger:
            log_evaluation(wandb_logger, split, data.documents[split], evaluation)
    if folder is None:
        return {}
    write_json(folder / "metrics.json", metrics)

    if alignments := inspect_alignments(module.model.eval(), data.documents["dev"]):
        write_json(folder / "alignments.json", alignments)
        if wandb_logger:
            log_alignments(wandb_logger, alignments)

    by_corpus: dict[str, dict[str, Any]] = {}
    for name, scores in metrics.items():
        corpus, _, split = name.rpartition("-")
        by_corpus.setdefault(corpus or config["data"]["name"], {})[split] = scores
    return by_corpus
