"""Comparing two spans by the words inside them, which their first and last words may not show."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlink.encoding.inputs import Inputs
from spanlink.networks.pairs import PairScorer
from spanlink.networks.spans import Spans
from spanlink.networks.tensors import rows

_N_MEASURES = 5
_SCALE = 4.0  # brings measures between 0 and 1 to the size of the other features


class Contents(NamedTuple):
    vectors: Tensor  # [n_spans, size]
    likeness: Tensor  # [n_spans, n_spans, n_measures]
    scores: Tensor  # [n_spans, n_spans]


class ContentScorer(nn.Module):
    """Likeness has few weights, so what a small corpus teaches holds for unseen words too."""

    def __init__(
        self, *, word_size: int, size: int, features_size: int, hidden_size: int, max_width: int
    ) -> None:
        super().__init__()
        self.max_width = max_width
        self.importance = nn.Parameter(torch.zeros(word_size))
        self.weights = nn.Parameter(torch.full((_N_MEASURES,), 0.5))
        self.project = nn.Linear(word_size, size)
        self.as_features = nn.Linear(_N_MEASURES, features_size, bias=False)
        self.rescorer = PairScorer(
            size=size, features_size=features_size, hidden_size=hidden_size, product=True
        )

    def forward(self, words: Tensor, dropped_out: Tensor, inputs: Inputs, spans: Spans) -> Contents:
        """Cosines come from `words`, since dropout would lower them in training alone."""
        inner = spans.heads[:, None] + torch.arange(self.max_width, device=words.device)
        is_beyond = inner > spans.tails[:, None]
        inner = inner.minimum(spans.tails[:, None])
        importance = rows(dropped_out @ self.importance, inner).float()
        weights = importance.masked_fill(is_beyond, -math.inf).softmax(dim=1)

        def pooled(vectors: Tensor) -> Tensor:
            each = weights.to(vectors.dtype)
            return functional.embedding_bag(inner, vectors, per_sample_weights=each, mode="sum")

        shared = _shared_weight(inputs.spelling_ids[inner], weights)
        cosines = map(_cosines, (rows(words, spans.heads), rows(words, spans.tails), pooled(words)))
        likeness = _SCALE * torch.stack([shared, shared.T, *cosines], dim=2)
        return Contents(pooled(self.project(dropped_out)), likeness, likeness @ self.weights)

    def features(self, contents: Contents, antecedents: Tensor) -> Tensor:
        """[n_spans, n_antecedents, features_size]"""
        columns = antecedents[:, :, None].expand(-1, -1, _N_MEASURES)
        features: Tensor = self.as_features(contents.likeness.gather(1, columns))
        return features


def _shared_weight(spellings: Tensor, weights: Tensor) -> Tensor:
    """How much of each row's weight lies on words that the column's span has too."""
    known, numbers = torch.unique(spellings, return_inverse=True)
    bags = weights.new_zeros(len(weights), len(known)).scatter_add(1, numbers, weights)
    return bags @ (bags > 0).to(bags.dtype).T


def _cosines(vectors: Tensor) -> Tensor:
    units = functional.normalize(vectors, dim=1)
    return units @ units.T
