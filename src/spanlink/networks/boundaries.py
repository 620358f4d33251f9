"""Scoring spans, and pairs of them, by their first and last words alone."""

import math

import torch
from torch import Tensor, nn

from spanlink.networks.spans import INITIAL_SCORE, Spans, span_mask, tail_grid
from spanlink.networks.tensors import rows


class EndsScorer(nn.Module):
    """FFNN([start; end])"""

    def __init__(self, *, size: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.from_start = nn.Linear(size, hidden_size)
        self.from_end = nn.Linear(size, hidden_size, bias=False)
        self.output = nn.Sequential(nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden_size, 1))

    def forward(self, starts: Tensor, ends: Tensor) -> Tensor:
        scores: Tensor = self.output(self.from_start(starts) + self.from_end(ends))
        return scores.squeeze(-1).float()

    def grid(self, words: Tensor, max_width: int) -> Tensor:
        """Score each start with each end: [..., n_words, size] to [..., n_words, max_width]."""
        tails = tail_grid(words.shape[-2], max_width, words.device)
        ends = self.from_end(words).index_select(-2, tails.flatten()).unflatten(-2, tails.shape)
        scores: Tensor = self.output(self.from_start(words).unsqueeze(-2) + ends)
        return scores.squeeze(-1).float()


def _projection(size: int, hidden_size: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(size, hidden_size), nn.GELU(), nn.LayerNorm(hidden_size), nn.Dropout(dropout)
    )


class BiaffineSpanScorer(nn.Module):
    """f_m = v_s·m_s + v_e·m_e + m_s·B m_e, for a span's start and end (Kirstain et al. 2021).

    `by_width` gives each width a v_s of its own, so that a pronoun can favour short spans.
    """

    def __init__(
        self, *, size: int, hidden_size: int, max_width: int, dropout: float, by_width: bool = False
    ) -> None:
        super().__init__()
        self.max_width = max_width
        self.starts, self.ends = (_projection(size, hidden_size, dropout) for _ in range(2))
        self.of_start = nn.Linear(hidden_size, max_width if by_width else 1)
        self.of_end = nn.Linear(hidden_size, 1, bias=False)
        self.bilinear = nn.Linear(hidden_size, hidden_size, bias=False)
        nn.init.constant_(self.of_start.bias, INITIAL_SCORE)

    def forward(self, words: Tensor, sentence_ids: Tensor) -> Tensor:
        """The grid of scores, with -inf in cells that are no span."""
        starts, ends = self.starts(words), self.ends(words)
        # B is stored √size times too large, which steadies Adam's steps.
        queries = self.bilinear(starts) / math.sqrt(starts.size(1))
        tails = tail_grid(words.size(0), self.max_width, words.device)
        grid: Tensor = _near_products(queries, ends, self.max_width).float() + self.of_start(starts)
        grid = grid + rows(self.of_end(ends).squeeze(1), tails)
        return grid.masked_fill(~span_mask(sentence_ids, self.max_width), -math.inf)


def _near_products(starts: Tensor, ends: Tensor, width: int) -> Tensor:
    """Each start's products with the `width` ends from its own word on, [n_words, width].

    A block of `width` starts meets only twice as many ends, so the work is linear in the length.
    """
    n_words, offsets = starts.size(0), torch.arange(2 * width, device=starts.device)
    firsts = torch.arange(0, n_words, width, device=starts.device)
    words = (firsts[:, None] + offsets).clamp(max=n_words - 1)  # [n_blocks, 2 * width]
    products = rows(starts, words[:, :width]) @ rows(ends, words).mT
    order = torch.arange(n_words, device=starts.device)
    return rows(products.flatten(0, 1), order).gather(1, (order % width)[:, None] + offsets[:width])


class BilinearPairScorer(nn.Module):
    """f_a: the sum of four bilinear forms, of each end of one span with each end of the other."""

    def __init__(self, *, size: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.starts, self.ends = (_projection(size, hidden_size, dropout) for _ in range(2))
        self.bilinear = nn.Linear(2 * hidden_size, 2 * hidden_size)  # the four are its blocks
        nn.init.zeros_(self.bilinear.weight)  # a random one swamps the mention scores

    def forward(self, words: Tensor, spans: Spans) -> Tensor:
        """The score of each span with each other, [n_spans, n_spans]."""
        starts, ends = self.starts(rows(words, spans.heads)), self.ends(rows(words, spans.tails))
        vectors = torch.cat([starts, ends], dim=1)
        scores: Tensor = self.bilinear(vectors) / math.sqrt(vectors.size(1)) @ vectors.T
        return scores.float()
