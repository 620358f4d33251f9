"""Faster attention while training in bfloat16 on a CPU."""

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from transformers import PreTrainedModel

from spanlink.encoders.transformer import TransformerEncoder


class PlainAttention(Callback):
    """Computes attention by matrix products, for as long as a fit in bfloat16 on a CPU lasts.

    There they are faster than torch's fused kernel, but the backward pass keeps every weight of
    attention in memory.
    """

    def __init__(self) -> None:
        self._kernels: dict[PreTrainedModel, str] = {}

    def on_fit_start(self, trainer: Trainer, module: LightningModule) -> None:
        if module.device.type != "cpu" or trainer.precision != "bf16-mixed":
            return
        for encoder in module.modules():
            if isinstance(encoder, TransformerEncoder):
                transformer = encoder.transformer
                self._kernels[transformer] = transformer.config._attn_implementation
                transformer.set_attn_implementation("eager")
                # Many of its gradients are denormal, which would halve the products' speed.
                torch.set_flush_denormal(True)

    def on_fit_end(self, trainer: Trainer, module: LightningModule) -> None:
        while self._kernels:
            transformer, kernel = self._kernels.popitem()
            transformer.set_attn_implementation(kernel)
            torch.set_flush_denormal(False)

    def on_exception(self, trainer: Trainer, module: LightningModule, _: BaseException) -> None:
        self.on_fit_end(trainer, module)
