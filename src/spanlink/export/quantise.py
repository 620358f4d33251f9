"""A transformer as an ONNX graph whose matrix products are in int8.

onnxruntime rounds a whole activation to one scale, and a few dimensions dwarf the rest. So each
dimension is first centred and partly levelled, and the weights make up for it (Xiao et al. 2023).
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic
from transformers import PreTrainedModel

from spanlink.export.exporter import export_graph
from spanlink.export.fused_attention import FusedAttention, MaskFinder
from spanlink.runtime.filling import in_int8

_LEVELLING = 0.5  # how much of a dimension's range moves into the weights


class _Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, seen: Tensor, largest_step: int) -> None:
        """`seen` is the least, mean and greatest input of each sample, [n_samples, 3, size]."""
        super().__init__()
        centre = seen[:, 1].mean(dim=0)
        reach = (seen - centre).abs().amax(dim=(0, 1))
        # A dimension that was quiet in the samples may not be so elsewhere.
        levels = reach.clamp(min=reach.median() + 1e-6) ** -_LEVELLING
        arrays = in_int8(linear.weight.numpy(force=True), levels.numpy(force=True), largest_step)
        steps, scale = (torch.from_numpy(array).to(levels.device) for array in arrays)
        self.centre, self.levels, self.steps = (
            nn.Buffer(centre),
            nn.Buffer(levels),
            nn.Buffer(steps),
        )
        self.scale, self.bias = nn.Buffer(scale), nn.Buffer(linear(centre))

    def forward(self, inputs: Tensor) -> Tensor:
        return symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            [(inputs - self.centre) * self.levels, self.steps, self.scale, None, self.bias],
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.bias)),
            version=1,
        )


class _FromEmbeddings(nn.Module):
    """The table of embeddings stays outside the graph, in a mapped file."""

    def __init__(self, transformer: PreTrainedModel, longest: Tensor) -> None:
        super().__init__()
        self.transformer = transformer
        with MaskFinder() as finder:  # a sliding window needs its mask only in a long segment
            transformer(input_ids=longest[None])
        self._are_plain = finder.are_plain

    def forward(self, embeddings: Tensor) -> Any:
        with FusedAttention(self._are_plain):
            return self.transformer(inputs_embeds=embeddings).last_hidden_state


@torch.no_grad()
def export_encoder(
    transformer: PreTrainedModel,
    samples: Sequence[Tensor],
    path: Path,
    *,
    max_length: int,
    largest_step: int | None,
) -> None:
    """Write the transformer as an ONNX graph in int8.

    `samples` are segments of ordinary text, which show each activation's range.

    Without a `largest_step`, the graph stays in float32.
    """
    embeddings = transformer.get_input_embeddings()(samples[0][None, :16])
    module = _FromEmbeddings(transformer, samples[0].repeat(max_length)[:max_length]).eval()
    with ExitStack() as stack:
        if largest_step:
            stack.enter_context(_int8_layers(transformer, samples, largest_step))
        export_graph(module, (embeddings,), [{1: torch.export.Dim.DYNAMIC}], path)


@contextmanager
def _int8_layers(
    transformer: PreTrainedModel, samples: Sequence[Tensor], largest_step: int
) -> Iterator[None]:
    linears = {n: m for n, m in transformer.named_modules() if isinstance(m, nn.Linear)}
    seen: dict[str, list[Tensor]] = {name: [] for name in linears}

    def note(name: str, _: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        inputs = arguments[0].flatten(0, -2)
        seen[name].append(torch.stack([inputs.amin(dim=0), inputs.mean(dim=0), inputs.amax(dim=0)]))

    with ExitStack() as hooks:
        for name, linear in linears.items():
            hooks.enter_context(linear.register_forward_pre_hook(partial(note, name)))
        for ids in samples:
            transformer(input_ids=ids[None])
    try:
        for name in filter(seen.get, linears):
            layer = _Int8Linear(linears[name], torch.stack(seen[name]), largest_step)
            transformer.set_submodule(name, layer)
        yield
    finally:
        for name, linear in linears.items():
            transformer.set_submodule(name, linear)
