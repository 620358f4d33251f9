"""Faster float32 inference on AMD processors."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def fast_linear_layers(device: torch.device) -> AbstractContextManager[object]:
    """A context in which linear layers run on oneDNN, where that is faster.

    torch's usual float32 kernels are MKL's, which run at half of oneDNN's speed on an AMD
    with AVX-512. On an older one they are the faster.
    """
    if device.type != "cpu" or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
        return nullcontext()
    is_amd = "AMD" in str(torch.cpu.get_capabilities().get("cpu_name"))
    is_wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    is_available = torch.backends.mkldnn.is_available()
    return OneDnnLinear() if is_amd and is_wide and is_available else nullcontext()


class OneDnnLinear(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is functional.linear and args[0].is_cpu and args[0].dtype == torch.float32:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})
