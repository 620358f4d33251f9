"""One stage of training: its data, its losses and its optimiser."""

from collections.abc import Sequence
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from torch import nn

from spanlink.errors import SpanlinkError
from spanlink.settings import Config

_RISING_SHARE = 0.1
_Fraction = Annotated[float, Field(gt=0, le=1)]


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
    unlabelled: tuple[str, ...] = ()
    batch_size: PositiveInt = 1
    max_segments: PositiveInt | None = None

    def __post_init__(self) -> None:
        if not any(self.losses.values()):
            raise SpanlinkError(f"stages.{self.name}.losses must give some loss a weight")

    def optimiser(
        self, *, encoder: Sequence[nn.Parameter], task: Sequence[nn.Parameter]
    ) -> torch.optim.AdamW:
        groups = [
            {"params": encoder, "lr": self.encoder_lr, "weight_decay": 0.01, "eps": 1e-6},
            {"params": task, "lr": self.task_lr, "weight_decay": 0},
        ]
        return torch.optim.AdamW([group for group in groups if group["params"]], fused=True)


def rate_factor(step: int, n_steps: int) -> float:
    """Rise over the first tenth of a stage, then fall to zero."""
    n_rising = _RISING_SHARE * n_steps
    return max(0, min(1, (step + 1) / n_rising, (n_steps - step) / (n_steps - n_rising)))


def other_corpora(config: Config) -> list[str]:
    """Those that any stage of a run draws from."""
    stages = config["stages"].values()
    return sorted({name for stage in stages for name in stage.get("other_corpora", ())})
