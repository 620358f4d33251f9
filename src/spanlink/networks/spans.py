"""Scoring every span as a mention (MBA Eq. 5), and pruning to the best.

Values for all spans lie in a grid, [n_words, max_width]: cell [i, w] is words i to i + w.
"""

import math
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spanlink.document import Span
from spanlink.networks.inputs import Inputs
from spanlink.networks.tensors import hidden_layers, rows
from spanlink.pipeline.decoding import uncrossed

INITIAL_SCORE = -4.0  # few spans are mentions


class Spans(NamedTuple):
    """Spans by their first (head) and last (tail) words, each [n_spans]."""

    heads: Tensor
    tails: Tensor

    @classmethod
    def at(cls, cells: Tensor, max_width: int) -> "Spans":
        """The spans at some positions of the flattened grid."""
        return cls(cells // max_width, cells // max_width + cells % max_width)

    @classmethod
    def from_cells(cls, cells: Tensor, max_width: int) -> "Spans":
        """The spans at some positions of the flattened grid, sorted into text order."""
        return cls.at(cells.sort().values, max_width)

    def as_list(self) -> list[Span]:
        return list(map(Span, self.heads.tolist(), (self.tails + 1).tolist()))

    def cells(self, max_width: int) -> Tensor:
        return self.heads * max_width + self.tails - self.heads

    def look_up(self, grid: Tensor) -> Tensor:
        return rows(grid.flatten(), self.cells(grid.shape[1]))


def tail_grid(n_words: int, max_width: int, device: torch.device) -> Tensor:
    """The last word of each cell. Cells that pass the end of the text repeat its last word."""
    tails = torch.arange(n_words, device=device)[:, None] + torch.arange(max_width, device=device)
    return tails.clamp(max=n_words - 1)


def span_mask(sentence_ids: Tensor, max_width: int) -> Tensor:
    """Which cells are spans: those that end within their sentence."""
    tails = tail_grid(sentence_ids.size(0), max_width, sentence_ids.device)
    is_whole = tails - tails[:, :1] == torch.arange(max_width, device=tails.device)
    return is_whole & (sentence_ids[tails] == sentence_ids[:, None])


class Pooling(NamedTuple):
    """A weighted mean of each span's words. Both tensors are [n_spans, max_width]."""

    words: Tensor  # past a span's end, its last word again, with weight 0
    weights: Tensor

    @classmethod
    def over(cls, spans: Spans, importance: Tensor, max_width: int) -> "Pooling":
        """Weigh each span's words by a softmax, within the span, of their `importance`."""
        words = spans.heads[:, None] + torch.arange(max_width, device=importance.device)
        is_beyond = words > spans.tails[:, None]
        words = words.minimum(spans.tails[:, None])
        return cls(
            words, rows(importance, words).float().masked_fill(is_beyond, -math.inf).softmax(1)
        )

    def apply(self, vectors: Tensor) -> Tensor:
        """Pool word vectors into span vectors: from [n_words, size] to [n_spans, size]."""
        if torch.compiler.is_exporting():  # ONNX runs an embedding bag as a slow loop
            return self._by_running_sums(vectors)
        # In float32, since CUDA has no bfloat16 gradient for the weights of an embedding bag.
        return nn.functional.embedding_bag(
            self.words, vectors.float(), per_sample_weights=self.weights, mode="sum"
        )

    def _by_running_sums(self, vectors: Tensor) -> Tensor:
        """Sum all spans' weighted words in one run, and take each span's part of it.

        A span's weights add up to 1, so no span drowns the next in float32.
        """
        is_inside = self.weights > 0
        cells = is_inside.flatten().nonzero().squeeze(1)
        torch._check(cells.size(0) < 2**31)  # or the exporter's own bound overflows
        words, weights = (rows(grid.flatten(), cells) for grid in self)
        weighted = rows(vectors, words) * weights[:, None]
        up_to_each = rows(weighted.cumsum(0), is_inside.sum(1).cumsum(0) - 1)
        return up_to_each - nn.functional.pad(up_to_each, (0, 0, 1, 0))[:-1]


class SpanScorer(nn.Module):
    """s_d = FFNN([e_head; e_tail; pooled words; width]) for each span within a sentence.

    The first layer is linear in each part, so every word is projected once, not once per span.
    Where `embeddings` are given, they are pooled in place of the words, with the words' weights.
    """

    def __init__(
        self,
        *,
        size: int,
        hidden_size: int,
        feature_size: int,
        max_width: int,
        n_layers: int = 1,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.max_width = max_width
        self.importance = nn.Linear(size, 1)  # φ
        self.widths = nn.Parameter(torch.randn(max_width, feature_size))
        self.from_words = nn.Linear(size, 3 * hidden_size, bias=False)
        self.from_width = nn.Linear(feature_size, hidden_size)
        self.deeper = hidden_layers(hidden_size, n_layers - 1, dropout)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_size, 1)
        nn.init.constant_(self.output.bias, INITIAL_SCORE)

    def forward(
        self, words: Tensor, sentence_ids: Tensor, embeddings: Tensor | None = None
    ) -> Tensor:
        """The grid of scores, with -inf in cells that are no span."""
        tails = tail_grid(words.size(0), self.max_width, words.device)
        as_head, as_tail, as_inner = (p.contiguous() for p in self.from_words(words).chunk(3, 1))
        if embeddings is not None:
            as_inner = embeddings @ self.from_words.weight.chunk(3)[2].T
        importance = self.importance(words).squeeze(1)
        # Row w masks the words that lie beyond a span of w + 1 words.
        beyond = words.new_full((self.max_width, self.max_width), -math.inf).triu(1)
        weights = (rows(importance, tails)[:, None] + beyond).softmax(dim=2)  # ψ
        widths = self.from_width(self.widths)  # [max_width, hidden_size]
        if self.training:  # a few large steps suit the backward pass
            hidden = torch.baddbmm(rows(as_tail, tails), weights, rows(as_inner, tails))
            grid = self._score(hidden.add_(as_head[:, None]).add_(widths)).squeeze(2)
        else:  # one width at a time, so that the hidden states stay in the CPU's cache
            last_shares = weights.flatten(1)[:, :: self.max_width + 1].split(1, dim=1)
            pooled, columns = as_inner, []
            for last, share, width in zip(tails.unbind(1), last_shares, widths, strict=True):
                pooled = pooled + share * (as_inner.index_select(0, last) - pooled)
                columns.append(
                    self._score(pooled + as_tail.index_select(0, last) + as_head + width)
                )
            grid = torch.cat(columns, dim=1)
        return grid.masked_fill(~span_mask(sentence_ids, self.max_width), -math.inf)

    def _score(self, first_layer: Tensor) -> Tensor:
        scores: Tensor = self.output(self.dropout(self.deeper(first_layer.relu_())))
        return scores

    def represent(self, words: Tensor, spans: Spans, embeddings: Tensor | None = None) -> Tensor:
        """[e_head; e_tail; pooled words; width] of a few spans, [n_spans, 3 * size + features]."""
        pooling = Pooling.over(spans, self.importance(words).squeeze(1), self.max_width)
        pooled = pooling.apply(words if embeddings is None else embeddings)
        widths = rows(self.widths, spans.tails - spans.heads)
        return torch.cat([rows(words, spans.heads), rows(words, spans.tails), pooled, widths], 1)


def prune(grid: Tensor, inputs: Inputs, count: int, *, may_cross: bool = True) -> Tensor:
    """The cells of the spans to link: the user's, or else the best."""
    if inputs.given is not None:
        cells = best_cells(grid.masked_fill(~inputs.given, -math.inf), int(inputs.given.sum()))
        if len(cells):  # a network needs some span, and a window may hold no given one
            return cells
    count += inputs.n_extra_spans
    return best_cells(grid, count) if may_cross else best_uncrossed_cells(grid, count)


def best_cells(grid: Tensor, count: int) -> Tensor:
    """The flat positions of the `count` best spans, best first."""
    scores, cells = grid.detach().flatten().topk(torch.sym_min(count, grid.numel()))
    return cells[scores != -math.inf]


def best_uncrossed_cells(grid: Tensor, count: int) -> Tensor:
    """Like `best_cells`, but skip each span that crosses a better one."""
    max_width = grid.shape[1]
    cells = best_cells(grid, grid.numel())
    ranked = ((cell // max_width, cell // max_width + cell % max_width) for cell in cells.tolist())
    return cells[list(islice(uncrossed(ranked), count))]
