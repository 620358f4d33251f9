"""The reading heads as an ONNX graph."""

from pathlib import Path

import torch
from torch import Tensor, nn

from spanlink.export.exporter import export_graph
from spanlink.networks.reading import ReadingHeads


class _Reading(nn.Module):
    """`OnnxBackend.read` feeds it, by these names."""

    def __init__(self, heads: ReadingHeads, standardiser: nn.Module) -> None:
        super().__init__()
        self.heads, self.standardiser = heads, standardiser

    def forward(self, words: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.heads(self.standardiser(words), sentence_ids)
        return outputs


def export_reading(
    heads: ReadingHeads, standardiser: nn.Module, word_size: int, path: Path
) -> None:
    """Write the graph that gives the heads' output for one segment, under its own names."""
    n_words = 101  # of the example. The graph takes any number
    example = torch.zeros(n_words, word_size), torch.zeros(n_words).long()
    module = _Reading(heads, standardiser).eval()
    shapes = [{0: torch.export.Dim.DYNAMIC} for _ in example]
    export_graph(module, example, shapes, path, output_names=list(module(*example)))
