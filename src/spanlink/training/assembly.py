"""From a run's config to its DataModule, its LightningModule and its stages."""

from typing import Annotated, Any

import torch
from hydra.utils import get_class
from pydantic import BaseModel, Field, NonNegativeFloat, StrictBool, StrictInt

from spanlink.errors import SpanlinkError, first_line
from spanlink.settings import Config, checking
from spanlink.training.data import CorefDataModule
from spanlink.training.distillation import read_unlabelled
from spanlink.training.stage import Stage, other_corpora
from spanlink.training.system import SystemModule


class _ScoringSettings(BaseModel):
    singletons: StrictBool
    gap_rule: str


class _RunSettings(BaseModel):
    """The keys that no other class checks."""

    seed: Annotated[StrictInt, Field(ge=0, lt=2**63)]
    checkpoint_seconds: NonNegativeFloat
    init_from: str | None
    teacher: str | None
    label: str | None
    zero_shot: str | None
    scoring: _ScoringSettings


def check_settings(config: Config) -> None:
    with checking(""):
        _RunSettings(**config)
    if (config["init_from"] or config["teacher"]) and config["model"]["task"] != "clusters":
        raise SpanlinkError("init_from and teacher are for clustering models")


def assemble(config: Config) -> tuple[CorefDataModule, SystemModule, list[Stage]]:
    try:
        stages = [_stage(name, settings) for name, settings in config["stages"].items()]
        options = {key: value for key, value in config["data"].items() if key != "recipe"}
        options |= {"zero_shot": config["zero_shot"], "others": other_corpora(config)}
        data = CorefDataModule(seed=config["seed"], **options)
        sources = dict.fromkeys(source for stage in stages for source in stage.unlabelled)
        if sources and not config["teacher"]:
            raise SpanlinkError("unlabelled text needs teacher=MODEL to label it")
        data.unlabelled = {source: read_unlabelled(source) for source in sources}
        torch.manual_seed(config["seed"])
        module = system_class(config).build(config, data.documents["train"])
    except (TypeError, ValueError, ImportError) as error:
        raise SpanlinkError(f"invalid config: {first_line(error)}") from error
    for stage in stages:
        if unknown := sorted(stage.losses.keys() - set(module.loss_names())):
            raise SpanlinkError(
                f"stage {stage.name}: model={config['model']['name']} has no {unknown[0]} loss; "
                f"it has {', '.join(module.loss_names()) or 'none'}"
            )
    return data, module, [stage for stage in stages if stage.epochs]


def system_class(config: Config) -> type[SystemModule]:
    system = get_class(config["model"]["module"])
    if not issubclass(system, SystemModule):
        raise SpanlinkError(f"model.module must name a system, not {system.__name__}")
    return system


def _stage(name: str, settings: dict[str, Any]) -> Stage:
    with checking(f"stages.{name}"):
        return Stage(name=name, **settings)
