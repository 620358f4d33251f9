"""From a run's config to its LightningModule and its DataModule."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import torch
from hydra.utils import get_class
from omegaconf import DictConfig
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeFloat, StrictBool, StrictInt

from spanlink.corpora import SPLITS
from spanlink.errors import SpanlinkError, first_line, reporting_to, stop
from spanlink.scoring.gap import require_rule
from spanlink.settings import Config, checking, corpus_options
from spanlink.store.seen import hashes_of, seen_among
from spanlink.training.checkpoint_format import read_checkpoint
from spanlink.training.config.composing import as_plain, compose, short_errors
from spanlink.training.config.stage import (
    anonymised_corpora,
    other_corpora,
    stages_of,
    unlabelled_sources,
)
from spanlink.training.data.module import CorefDataModule
from spanlink.training.modules.system import SystemModule

logger = logging.getLogger(__name__)

_Bias = FiniteFloat | Annotated[list[FiniteFloat], Field(min_length=1)] | None


class _ScoringSettings(BaseModel, extra="forbid"):
    singletons: StrictBool
    gap_rule: str
    match: Literal["exact", "partial", "head"] = "exact"


class _RunSettings(BaseModel):
    """The keys that no other class checks."""

    seed: Annotated[StrictInt, Field(ge=0, lt=2**63)]
    checkpoint_seconds: NonNegativeFloat
    init_from: str | None
    weights_from: str | None = None
    teacher: str | list[str] | None
    link_bias: _Bias
    singleton_bias: _Bias = None
    calibrate: StrictBool | None = None
    allow_seen: StrictBool = False
    english_rules: StrictBool | None = None
    label: str | None
    zero_shot: str | None
    scoring: _ScoringSettings


def build(
    overrides: Sequence[str] | DictConfig = (), *, stage: str | None = None
) -> tuple[SystemModule, CorefDataModule]:
    """The module and the data that `spanlink train` would use, for a Trainer of your own.

    `overrides` are the command's, or a config from `compose`. The module trains the last stage,
    unless `stage` names another.
    """
    with short_errors():
        config = as_plain(overrides if isinstance(overrides, DictConfig) else compose(overrides))
    data = data_for(config)
    module = module_for(config, data)
    if stage:
        module.begin_stage(stage)
    module.tune(data.documents["dev"])
    return module, data


def data_for(config: Config) -> CorefDataModule:
    """Check the run's settings, and read its data."""
    with checking(""):
        _RunSettings(**config)
    require_rule(config["scoring"]["gap_rule"])
    with _blaming_the_config():
        stages = stages_of(config)
        if (unlabelled := unlabelled_sources(stages)) and not config["teacher"]:
            raise SpanlinkError("unlabelled text needs teacher=MODEL to label it")
        data = CorefDataModule(
            config["data"]["name"],
            **corpus_options(config),
            seed=config["seed"],
            zero_shot=config["zero_shot"],
            others=sorted({*other_corpora(config), *anonymised_corpora(stages)}),
            unlabelled=unlabelled,
            unlabelled_encoding=config["data"].get("encoding"),
        )
        data.prepare_data()
    return data


def module_for(config: Config, data: CorefDataModule, resumed: Path | None = None) -> SystemModule:
    """A module whose first weights follow from the seed, or the one of a checkpoint to resume."""
    checkpoint = read_checkpoint(resumed) if resumed else None
    with _blaming_the_config():
        system = get_class(config["model"]["module"])
        if not issubclass(system, SystemModule):
            raise SpanlinkError(f"model.module must name a system, not {system.__name__}")
        torch.manual_seed(config["seed"])
        module = system.for_corpus(config, data.documents["train"], checkpoint)
    if checkpoint:
        with reporting_to(stop, resumed):
            module.on_load_checkpoint(checkpoint)
        module.load_state_dict(checkpoint["state_dict"])
    module.check_stages()
    if not config.get("allow_seen"):
        _refuse_seen(module, data)
    data.serve(module)
    return module


def _refuse_seen(module: SystemModule, data: CorefDataModule) -> None:
    """Raise if the model would be scored on documents that it learns from.

    Where the run's own training split holds its dev or test documents, that is a warning.
    """
    own = hashes_of(data.documents["train"]) if module.stages else frozenset()
    learned = module.model.seen | (data.labelled_hashes if module.stages else own)
    for split, documents in data.documents.items():
        if split != "train" and (seen := seen_among(documents, learned)):
            count = f"{len(seen)} of the {len(documents)} {split} documents, such as {seen[0].name}"
            if split not in SPLITS or seen_among(seen, learned - own):
                raise SpanlinkError(
                    f"the model, its parent or its teacher trains on {count}, so the score would "
                    "be too high. allow_seen=true scores them anyway"
                )
            logger.warning("the train split holds %s", count)


@contextmanager
def _blaming_the_config() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, ImportError) as error:
        raise SpanlinkError(f"invalid config: {first_line(error)}") from error
