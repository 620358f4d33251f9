"""MBA's head as an ONNX graph, exported by torch from the network itself."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn

from spanlink.export.exporter import export_graph
from spanlink.networks.inputs import Inputs
from spanlink.networks.mba import MBA
from spanlink.networks.reading import ReadingHeads
from spanlink.networks.spans import best_cells


class _Head(nn.Module):
    """MBA with tensors for inputs and outputs. `OnnxBackend.link` feeds it, by these names."""

    def __init__(self, network: MBA, standardiser: nn.Module, reading: ReadingHeads | None) -> None:
        super().__init__()
        self.network, self.standardiser, self.reading = network, standardiser, reading

    def forward(
        self,
        words: Tensor,
        may_keep: Tensor,
        sentence_ids: Tensor,
        segment_ids: Tensor,
        speaker_ids: Tensor,
        spelling_ids: Tensor,
        genre_id: Tensor,
        n_kept: Tensor,
        n_recovered: Tensor,
    ) -> tuple[Tensor, ...]:
        def choose(grid: Tensor) -> tuple[Tensor, int]:
            kept = best_cells(grid.masked_fill(~may_keep, -math.inf), _count(n_kept))
            torch._check(kept.size(0) > 0)
            return kept, _count(n_recovered)

        inputs = Inputs(
            sentence_ids=sentence_ids,
            segment_ids=segment_ids,
            speaker_ids=speaker_ids,
            spelling_ids=spelling_ids,
            genre_id=genre_id[0],
        )
        words = self.standardiser(words)
        links = self.network.link(
            self.reading.informed(words) if self.reading else words, inputs, choose
        )
        mention_scores = links.spans.look_up(links.mention_grid)
        return *links.spans, mention_scores, links.antecedents, links.scores


def export_head(
    network: MBA, standardiser: nn.Module, reading: ReadingHeads | None, word_size: int, path: Path
) -> None:
    """Write the graph that gives a passage's spans, mention scores, antecedents and scores."""
    n_words = 101  # of the example. The graph takes any number from 2 on
    by_word = [torch.zeros(n_words, word_size), torch.ones(n_words, network.max_width).bool()]
    by_word += [torch.zeros(n_words).long() for _ in range(4)]
    numbers = [torch.tensor([number]) for number in (0, 20, 3)]
    shapes = [{0: torch.export.Dim.DYNAMIC} for _ in by_word] + [{} for _ in numbers]
    export_graph(_Head(network, standardiser, reading).eval(), (*by_word, *numbers), shapes, path)


def _count(number: Tensor) -> int:
    """A number that the graph reads when it runs. `int` would fix it at the example's."""
    count: int = number.item()  # type: ignore[assignment]
    torch._check(count >= 0)
    return count
