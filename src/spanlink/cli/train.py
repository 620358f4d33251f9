"""`spanlink train`"""

import logging
from argparse import Namespace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from spanlink.cli.configs import for_each_config
from spanlink.reports.record import Recorder
from spanlink.reports.scores import score_table
from spanlink.runs import is_finished

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    train = _train_unless_finished if arguments.multirun else _train
    for_each_config(
        arguments.overrides,
        _show if arguments.show else train,
        multirun=arguments.multirun,
        config_dir=arguments.config_dir,
    )


def _show(config: dict[str, Any]) -> None:
    print(OmegaConf.to_yaml(config), end="")


def _train_unless_finished(config: dict[str, Any]) -> None:
    if is_finished(Path(config["run_dir"]).expanduser(), config):
        logger.info("Skipping %s, which has finished", config["run_dir"])
    else:
        _train(config)


def _train(config: dict[str, Any]) -> None:
    recorder = Recorder()
    from spanlink.training.run import run_training  # after the config is known to be good

    model, corpus = config["model"]["name"], config["data"]["name"]
    logger.info("Training %s on %s, in %s", model, corpus, config["run_dir"])
    if (outcome := run_training(config)) is None:
        return
    for name, splits in outcome.metrics.items():
        for split, scores in splits.items():
            print(f"\n{model} on {name}, {split} split\n{score_table(scores, config['scoring'])}")
    folder = Path(config["run_dir"]).expanduser()
    print(f"\nThe model is in {folder / 'model'}")
    if accuracy := outcome.details.get("head_accuracy"):
        from spanlink.reports.attention_map import draw_head_accuracy  # matplotlib is slow to load

        draw_head_accuracy(accuracy, folder / "head-accuracy.png")
        print(f"The map of its heads is in {folder / 'head-accuracy.png'}")
    if corpus == "sample":
        real_corpus = "gap" if config["model"]["task"] == "pronouns" else "ontogum"
        print(
            "The sample is a tiny, model-labelled corpus, so these scores say little. For a real "
            f"corpus:\n  spanlink train model={model} data={real_corpus}"
        )
    if config["record"]:
        path = Path(config["record"]).expanduser()
        recorder.write(path, metrics=outcome.metrics, config=config, **outcome.details)
