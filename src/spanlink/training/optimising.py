"""The optimiser and the schedule that the `optimizer` and `scheduler` config groups describe."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

from spanlink.errors import SpanlinkError, first_line
from spanlink.settings import Config
from spanlink.store.stage import Stage

# What each group of weights gets unless the config says otherwise (Joshi et al. 2019).
_GROUP_DEFAULTS: dict[str, Config] = {
    "encoder": {"weight_decay": 0.01, "eps": 1e-6},
    "task": {"weight_decay": 0},
}
_PRETRAINED = ("model.encoder.transformer.", "model.reader.transformer.")
# The names under which torch's and transformers' schedules take their length.
_LENGTH_ARGUMENTS = ("total_steps", "T_max", "total_iters", "num_training_steps")


def _weight_groups(module: nn.Module) -> dict[str, list[nn.Parameter]]:
    """The trained weights of the pretrained `encoder`, and those of the `task`."""
    groups: dict[str, list[nn.Parameter]] = {"encoder": [], "task": []}
    for name, weight in module.named_parameters():
        if weight.requires_grad:
            is_pretrained = name.startswith(_PRETRAINED)
            groups["encoder" if is_pretrained else "task"].append(weight)
    return {name: weights for name, weights in groups.items() if weights}


def make_optimizer(
    settings: Config, stage: Stage, module: nn.Module, *, may_fuse: bool
) -> Optimizer:
    """The optimizer of a stage, with one rate for the encoder and one for the task.

    `may_fuse` allows the fused kernel, which is faster but hides gradients from unscaling.
    """
    if "lr" in settings:
        raise SpanlinkError("optimizer.lr has no effect; set a stage's encoder_lr and task_lr")
    given = {key: value for key, value in settings.items() if value is not None}
    rates = {"encoder": stage.encoder_lr, "task": stage.task_lr}
    with instantiating("optimizer"):
        make = instantiate(given, _partial_=True, _convert_="all")
        unset = inspect.signature(make).parameters.keys() - given.keys()
        groups = [
            {"name": name, "params": weights, "lr": rates[name]}
            | {key: value for key, value in _GROUP_DEFAULTS[name].items() if key in unset}
            for name, weights in _weight_groups(module).items()
        ]
        fused = {"fused": True} if may_fuse and {"fused", "foreach"} <= unset else {}
        optimizer: Optimizer = make(groups, **fused)
    return optimizer


def make_scheduler(settings: Config, optimizer: Optimizer, n_steps: int) -> LRScheduler:
    with instantiating("scheduler"):
        make = instantiate(settings, _partial_=True, _convert_="all")
        unset = inspect.signature(make).parameters.keys() - settings.keys()
        scheduler: LRScheduler = make(
            optimizer, **dict.fromkeys(unset & {*_LENGTH_ARGUMENTS}, n_steps)
        )
    return scheduler


def rise_and_fall(optimizer: Optimizer, total_steps: int, rising_share: float = 0.1) -> LambdaLR:
    """Rates that rise over the first share of the steps, and then fall to zero."""
    if not 0 <= rising_share < 1:
        raise ValueError(f"rising_share must be at least 0 and below 1, not {rising_share}")
    n_rising = rising_share * total_steps

    def factor(step: int) -> float:
        rising = (step + 1) / n_rising if n_rising else 1
        return max(0, min(1, rising, (total_steps - step) / (total_steps - n_rising)))

    return LambdaLR(optimizer, factor)


def require_float32_weights(precision: str) -> None:
    """Refuse a Trainer's precision that would convert the weights themselves."""
    if precision != "32-true" and not precision.endswith("-mixed"):
        raise SpanlinkError(
            f"trainer.precision={precision} converts the weights, but cached features and stored "
            "models are in float32; use bf16-mixed, 16-mixed or 32-true"
        )


def clip(weights: Iterable[Tensor], limit: float, *, by_value: bool) -> Tensor:
    """Clip the weights' gradients, unless `limit` is 0, and return their norm from before."""
    weights = [weight for weight in weights if weight.grad is not None]
    gradients: Any = [weight.grad for weight in weights]
    norm = nn.utils.get_total_norm(gradients)
    if weights and limit and by_value:
        nn.utils.clip_grad_value_(weights, limit)
    elif weights and limit:
        nn.utils.clip_grads_with_norm_(weights, limit, norm)
    return norm


@contextmanager
def instantiating(section: str) -> Iterator[None]:
    """Blame a config section for a `_target_` that cannot be found or refuses its arguments."""
    try:
        yield
    except (InstantiationException, TypeError, ValueError) as error:
        raise SpanlinkError(f"invalid {section}: {first_line(error.__cause__ or error)}") from error
