"""One stage of training: its data, its losses and its rates."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from spanlink.errors import SpanlinkError
from spanlink.settings import Config, checking

_Fraction = Annotated[float, Field(gt=0, le=1)]
Swap = Literal["gender", "names"]
_SwapShares = dict[Swap, Annotated[float, Field(ge=0, le=1)]]


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class Stage:
    """`conf/stages/paper.yaml` explains each setting."""

    name: str
    epochs: NonNegativeInt
    losses: dict[str, NonNegativeFloat]
    encoder_lr: NonNegativeFloat
    task_lr: NonNegativeFloat
    fraction: _Fraction = 1
    other_corpora: dict[str, _Fraction] = Field(default_factory=dict)
    swapped: _SwapShares = Field(default_factory=dict)
    anonymised: dict[str, _Fraction] = Field(default_factory=dict)
    unlabelled: tuple[str, ...] = ()
    unlabelled_words: PositiveInt | None = None
    unlabelled_joined: NonNegativeInt = 0
    unlabelled_swapped: _SwapShares = Field(default_factory=dict)
    batch_size: PositiveInt = 1
    max_segments: PositiveInt | None = None
    random_crops: bool = False

    def __post_init__(self) -> None:
        if not any(self.losses.values()):
            raise SpanlinkError(f"stages.{self.name}.losses must give some loss a weight")
        prefix, share = f"stages.{self.name}.unlabelled", sum(self.unlabelled_swapped.values())
        if share > 1:
            raise SpanlinkError(f"the fractions of {prefix}_swapped add up to more than 1")
        given = {"words": self.unlabelled_words, "joined": self.unlabelled_joined, "swapped": share}
        if not self.unlabelled and (key := next(filter(given.get, given), None)):
            raise SpanlinkError(f"{prefix}_{key} has no effect without unlabelled text")


def stages_of(config: Config) -> dict[str, Stage]:
    """A run's stages in order, without those that have no epochs."""
    stages = {}
    for name, settings in config["stages"].items():
        with checking(f"stages.{name}"):
            stages[name] = Stage(name=name, **settings)
    return {name: stage for name, stage in stages.items() if stage.epochs}


def unlabelled_sources(stages: Mapping[str, Stage]) -> list[str]:
    return list(dict.fromkeys(source for stage in stages.values() for source in stage.unlabelled))


def anonymised_corpora(stages: Mapping[str, Stage]) -> set[str]:
    return {name for stage in stages.values() for name in stage.anonymised}


def other_corpora(config: Config) -> list[str]:
    """The further corpora that any stage of a run names."""
    stages = config["stages"].values()
    return sorted({name for stage in stages for name in stage.get("other_corpora", ())})
