"""Bringing back mentions that pruning dropped."""

import math

from torch import Tensor

from spanlink.networks.alignment import Neighbours
from spanlink.networks.spans import Spans, best_cells


def recover_cells(
    mention_grid: Tensor, kept: Spans, heads: Neighbours, tails: Neighbours, count: int
) -> Tensor:
    """The best `count` pruned spans that begin and end on words aligned with a kept span's.

    A proposal scores s_m + H + T. A span that several kept spans propose takes its best score.
    """
    max_width = mention_grid.shape[1]
    # Every pairing of a kept span's neighbours, [n_spans, n_neighbours, n_neighbours]
    proposed = Spans(heads.words[kept.heads, :, None], tails.words[kept.tails, None, :])
    support = (heads.scores[kept.heads, :, None] + tails.scores[kept.tails, None, :]).detach()
    widths = proposed.tails - proposed.heads
    fits = (widths >= 0) & (widths < max_width)

    best_support = support.new_full((mention_grid.numel(),), -math.inf)
    cells, support = proposed.cells(max_width) * fits, support.masked_fill(~fits, -math.inf)
    best_support.scatter_reduce_(0, cells.flatten(), support.flatten(), reduce="amax")
    best_support.scatter_(0, kept.cells(max_width), -math.inf)
    return best_cells(mention_grid.flatten() + best_support, count)
