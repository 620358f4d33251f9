"""Products with a frozen matrix in int8, forward and backward, which a CPU does twice as fast.

Each row of the input gets a scale of its own. A few dimensions dwarf the rest, so they are first
levelled, and the weights make up for it (Xiao et al. 2023).
"""

from typing import Any

import torch
from torch import Tensor, nn

_ZERO = 128  # of the inputs, which are unsigned
_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63  # without VNNI, the sum of two products must fit 16 bits


class _Product:
    """Multiplies rows by one matrix. The first rows that it gets show each dimension's range."""

    def __init__(self, weight: Tensor) -> None:
        """`weight` is [n_outputs, n_inputs]."""
        self._weight = weight
        self._packed: Tensor | None = None

    def __call__(self, rows: Tensor, dtype: torch.dtype) -> Tensor:
        if self._packed is None:
            self._pack(rows.float())
        levelled = rows * self._levels
        reach = torch.maximum(levelled.amax(1, keepdim=True), -levelled.amin(1, keepdim=True))
        steps = reach.clamp(min=1e-30) / _LARGEST_INPUT
        rounded = levelled.div_(steps).add_(_ZERO + 0.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _ZERO),
            *(self._packed, self._scales, self._zeros, None),
            *(1.0, 0, dtype, "none", [], ""),
        )
        return product.mul_(steps.to(dtype))

    def _pack(self, rows: Tensor) -> None:
        reach = nn.functional.normalize(rows, dim=1, eps=1e-30).abs().amax(dim=0)
        self._levels = reach.clamp(min=reach.median() + 1e-6).rsqrt()
        weight = self._weight / self._levels
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-30) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)


class Int8Linear:
    """Stands in for the `forward` of a frozen linear layer."""

    def __init__(self, linear: nn.Linear) -> None:
        self._weight, self._bias = linear.weight, linear.bias
        self._onward, self.backward = _Product(linear.weight), _Product(linear.weight.T)
        self._centre: Tensor | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Int8Function.apply(inputs.flatten(0, -2), self)  # type: ignore[no-untyped-call]
        return outputs.view(*inputs.shape[:-1], outputs.size(1))

    def forward(self, rows: Tensor) -> Tensor:
        if self._centre is None:
            self._centre = rows.float().mean(dim=0)
            with torch.autocast("cpu", enabled=False):
                self._of_centre = nn.functional.linear(self._centre, self._weight, self._bias)
        # Like the layer that it stands in for, it answers in autocast's precision.
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else rows.dtype
        outputs: Tensor = self._onward(rows - self._centre, dtype)
        return outputs.add_(self._of_centre.to(dtype))


class _Int8Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, layer: Int8Linear) -> Tensor:
        context.layer, context.dtype = layer, rows.dtype
        return layer.forward(rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.backward(gradients[0], context.dtype), None
