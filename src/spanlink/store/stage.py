"""One stage of training: its data, its losses and its rates."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from spanlink.errors import SpanlinkError
from spanlink.settings import Below, Mark

_Fraction = Annotated[float, Field(gt=0, le=1)]
Swap = Literal["gender", "names"]
_SwapShares = Annotated[dict[Swap, Annotated[float, Field(ge=0, le=1)]], Below("*", default=0)]


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class Stage:
    """`conf/stages/paper.yaml` explains each setting."""

    name: str
    epochs: NonNegativeInt
    losses: Annotated[
        dict[str, NonNegativeFloat], Below("*", default=0), Below("boundary", Mark.LATER)
    ]
    encoder_lr: NonNegativeFloat
    task_lr: NonNegativeFloat
    fraction: _Fraction = 1
    other_corpora: dict[str, _Fraction] = Field(default_factory=dict)
    swapped: _SwapShares = Field(default_factory=dict)
    anonymised: dict[str, _Fraction] = Field(default_factory=dict)
    unlabelled: Annotated[list[str], Mark.PATH | Mark.DATA] = Field(default_factory=list)
    unlabelled_words: PositiveInt | None = None
    unlabelled_joined: NonNegativeInt = 0
    unlabelled_swapped: _SwapShares = Field(default_factory=dict)
    batch_size: PositiveInt = 1
    max_segments: PositiveInt | None = None
    random_crops: Annotated[bool, Mark.LATER] = False

    def __post_init__(self) -> None:
        if not any(self.losses.values()):
            raise SpanlinkError(f"stages.{self.name}.losses must give some loss a weight")
        prefix, share = f"stages.{self.name}.unlabelled", sum(self.unlabelled_swapped.values())
        if share > 1:
            raise SpanlinkError(f"the fractions of {prefix}_swapped add up to more than 1")
        given = {"words": self.unlabelled_words, "joined": self.unlabelled_joined, "swapped": share}
        if not self.unlabelled and (key := next(filter(given.get, given), None)):
            raise SpanlinkError(f"{prefix}_{key} has no effect without unlabelled text")
