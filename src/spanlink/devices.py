"""Sending small inputs to the device on which a model runs."""

from typing import Any

import torch
from torch import Tensor


def on_device(values: Any, device: torch.device | None, dtype: torch.dtype | None = None) -> Tensor:
    """Numbers, an array or a CPU's tensor, as a tensor on `device`.

    A plain copy would wait for all work that a GPU has queued, and a step makes dozens.
    """
    tensor = torch.as_tensor(values, dtype=dtype)
    return tensor.to(device, non_blocking=device is not None and device.type == "cuda")
