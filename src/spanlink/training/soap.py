"""One-sided SOAP (Vyas et al. 2024): Adam in the principal axes of each matrix's inputs."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import Optimizer, ParamsT

_MIN_SIZE = 16  # a thinner matrix, such as a feature's embeddings, is left to Adam
_STEPS_PER_SAMPLE = 4  # once the axes have settled, one gradient in so many is enough to track them
_COVARIANCE_DECAY = 0.97
_RIDGE = 1e-9  # lets the eigensolver converge when few gradients have been seen


class Soap(Optimizer):
    """AdamW whose moments of a matrix are kept in axes along which its gradients are uncorrelated.

    A few directions dominate a transformer's activations, and so Adam's steps. In these axes the
    other directions learn as fast.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        *,
        betas: Sequence[float] = (0.9, 0.99),
        eps: float = 1e-8,
        weight_decay: float = 0,
        steps_per_turn: int = 40,
        max_inputs: int = 2048,
    ) -> None:
        """`conf/optimizer/soap.yaml` explains the settings that AdamW lacks."""
        if steps_per_turn < 1:
            raise ValueError(f"steps_per_turn must be at least 1, not {steps_per_turn}")
        of_adam = {"lr": lr, "betas": tuple(betas), "eps": eps, "weight_decay": weight_decay}
        super().__init__(
            params, of_adam | {"steps_per_turn": steps_per_turn, "max_inputs": max_inputs}
        )

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is not None:
                        self._update(weight, weight.grad, group)
        return loss

    def _update(self, weight: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        if not (state := self.state[weight]):
            state |= _first_state(weight, group["max_inputs"])
        state["step"] += 1
        if "axes" in state:
            _track_axes(state, gradient, group["steps_per_turn"])
            change = _adam_change(state, gradient @ state["axes"], group) @ state["axes"].T
        else:
            change = _adam_change(state, gradient, group)
        weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(change, alpha=group["lr"])


def _first_state(weight: Tensor, max_inputs: int) -> dict[str, Any]:
    state = {"step": 0, "mean": torch.zeros_like(weight), "mean_square": torch.zeros_like(weight)}
    if weight.ndim != 2 or min(weight.shape) < _MIN_SIZE or weight.shape[1] > max_inputs:
        return state
    identity = weight.new_ones(weight.shape[1]).diag()
    return state | {"covariance": torch.zeros_like(identity), "axes": identity}


def _adam_change(state: dict[str, Any], gradient: Tensor, group: dict[str, Any]) -> Tensor:
    """Add a gradient to the moments, and return Adam's step at a rate of 1."""
    (beta1, beta2), step = group["betas"], state["step"]
    mean: Tensor = state["mean"].lerp_(gradient, 1 - beta1) / (1 - beta1**step)
    mean_square = state["mean_square"].lerp_(gradient.square(), 1 - beta2) / (1 - beta2**step)
    return mean.div_(mean_square.sqrt_().add_(group["eps"]))


def _track_axes(state: dict[str, Any], gradient: Tensor, steps_per_turn: int) -> None:
    """Note a gradient, [n_outputs, n_inputs], in the covariance, and turn the axes when it is due.

    The first axes rest on few gradients, so they are turned at steps 1, 2, 4 and so on.
    """
    is_early = (step := state["step"]) <= steps_per_turn
    if is_early or step % _STEPS_PER_SAMPLE == 0:
        state["covariance"].addmm_(
            gradient.T, gradient, beta=_COVARIANCE_DECAY, alpha=1 - _COVARIANCE_DECAY
        )
    if step % steps_per_turn == 0 or (is_early and step.bit_count() == 1):
        _turn_axes(state)


def _turn_axes(state: dict[str, Any]) -> None:
    """Make the covariance's eigenvectors the axes, and carry the moments over to them."""
    if not (total := state["covariance"].trace()):
        return
    covariance = state["covariance"] / total
    covariance.diagonal().add_(_RIDGE)
    axes = torch.linalg.eigh(covariance).eigenvectors
    turn = state["axes"].T @ axes
    state["mean"] = state["mean"] @ turn
    state["mean_square"] = state["mean_square"] @ turn.square()
    state["axes"] = axes
