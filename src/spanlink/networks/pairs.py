"""Choosing each span's candidate antecedents, and scoring the pairs."""

import math

import torch
from torch import Tensor, nn

from spanlink.networks.tensors import BLOCK_FLOATS, N_BUCKETS, blocks, bucket, hidden_layers, rows

_INITIAL_FALL = 8.0


def span_distances(n_spans: int, device: torch.device) -> Tensor:
    """How many spans back each column lies from each row, [n_spans, n_spans]."""
    order = torch.arange(n_spans, device=device)
    return order[:, None] - order


def earlier_only(scores: Tensor) -> Tensor:
    return scores.masked_fill(span_distances(scores.size(0), scores.device) <= 0, -math.inf)


def best_antecedents(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The best scores of each row, and their columns, each [n_spans, n_antecedents]."""
    return scores.topk(torch.sym_min(count, scores.size(0)), dim=1)


def nearest_antecedents(n_spans: int, count: int, device: torch.device) -> Tensor:
    """The spans just before each, [n_spans, n_antecedents]. A span itself fills unused columns."""
    order = torch.arange(n_spans, device=device)[:, None]
    earlier = order - torch.arange(1, min(count, n_spans) + 1, device=device)
    return torch.where(earlier >= 0, earlier, order)


class DistancePrior(nn.Module):
    """A learned score for the distance between two spans.

    It starts out falling from `nearest`. A flat start takes thousands of steps to tilt, and
    meanwhile the mention scores bend to make up for it.
    """

    def __init__(self, feature_size: int, *, nearest: float) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.linspace(nearest, nearest - _INITIAL_FALL, N_BUCKETS))
        self.buckets = nn.Parameter(torch.randn(N_BUCKETS, feature_size))
        self.output = nn.Linear(feature_size, 1)

    def forward(self, n_spans: int) -> Tensor:
        device, by_bucket = self.buckets.device, self.slope + self.output(self.buckets).squeeze(1)
        by_distance = rows(by_bucket, bucket(torch.arange(n_spans, device=device)))
        return rows(by_distance, span_distances(n_spans, device).clamp(min=0))


class PairScorer(nn.Module):
    """FFNN([x_span; x_antecedent; x_span ⊙ x_antecedent; φ]), the product being optional.

    The first two parts are projected once per span, not once per pair.
    """

    def __init__(
        self,
        *,
        size: int,
        features_size: int,
        hidden_size: int,
        product: bool,
        n_layers: int = 1,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.from_span = nn.Linear(size, hidden_size)
        self.from_antecedent = nn.Linear(size, hidden_size, bias=False)
        self.from_product = nn.Linear(size, hidden_size, bias=False) if product else None
        self.from_features = nn.Linear(features_size, hidden_size, bias=False)
        self.deeper = hidden_layers(hidden_size, n_layers - 1, dropout)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_size, 1)

    def forward(self, vectors: Tensor, antecedents: Tensor, features: Tensor) -> Tensor:
        """Score each span with each of its candidates, [n_spans, n_antecedents]."""
        as_span, as_antecedent = self.from_span(vectors), self.from_antecedent(vectors)
        # A wide weight matrix needs many rows at once to multiply at full speed.
        n_pairs = max(BLOCK_FLOATS / as_span.shape[1], vectors.shape[1])
        is_whole = self.training or torch.compiler.is_exporting()
        block_size = None if is_whole else math.ceil(n_pairs / antecedents.size(1))

        scores = []
        for block in blocks(vectors.size(0), block_size):
            hidden = self.from_features(features[block]) + as_span[block, None]
            hidden += rows(as_antecedent, antecedents[block])
            if self.from_product is not None:
                products = vectors[block, None] * rows(vectors, antecedents[block])
                hidden += self.from_product(products)
            scores.append(self.output(self.dropout(self.deeper(hidden.relu_()))).squeeze(2))
        return torch.cat(scores)
