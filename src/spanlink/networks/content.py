"""Comparing two spans by the words inside them, which their first and last words may not show."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlink.networks.inputs import Inputs
from spanlink.networks.pairs import PairScorer
from spanlink.networks.spans import Pooling, Spans
from spanlink.networks.tensors import rows

_N_MEASURES = 5
SCALE = 4.0  # brings measures between 0 and 1 to the size of the other features


class Contents(NamedTuple):
    vectors: Tensor  # [n_spans, size]
    likeness: Tensor  # [n_measures, n_spans, n_spans], from 0 to 1


class ContentScorer(nn.Module):
    """Scores a pair of spans by five measures of likeness, and by their pooled words.

    The measures take few weights, so what a small corpus teaches holds for unseen words too.
    """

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
        """Measure how alike the contents of each two spans are.

        Cosines are taken of `words`, since dropout would lower them in training alone.
        """
        importance = (dropped_out @ self.importance[:, None]).squeeze(1)
        pooling = Pooling.over(spans, importance, self.max_width)
        shared = _shared_weight(inputs.spelling_ids[pooling.words], pooling.weights)
        pooled = pooling.apply(words)
        compared = rows(words, spans.heads), rows(words, spans.tails), pooled
        likeness = torch.stack([shared, shared.T, *map(_cosines, compared)])
        if self.training:
            return Contents(pooling.apply(self.project(dropped_out)), likeness)
        return Contents(self.project(pooled), likeness)  # the same without dropout, and less work

    def coarse_scores(self, contents: Contents) -> Tensor:
        """What likeness adds to the coarse score of each pair of spans, [n_spans, n_spans]."""
        weights = SCALE * self.weights[None]
        return (weights @ contents.likeness.flatten(1)).view_as(contents.likeness[0])

    def rescore(
        self, contents: Contents, antecedents: Tensor, features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The candidates' scores, [n_spans, n_antecedents], and `features` with likeness added."""
        chosen = SCALE * contents.likeness.gather(2, antecedents.expand(_N_MEASURES, -1, -1))
        features = features + self.as_features(chosen.permute(1, 2, 0))
        return self.rescorer(contents.vectors, antecedents, features), features


def _shared_weight(spellings: Tensor, weights: Tensor) -> Tensor:
    """How much of each row's weight lies on words that the column's span has too."""
    known, numbers = torch.unique(spellings, return_inverse=True)
    bags = weights.new_zeros(weights.size(0), known.size(0)).scatter_add(1, numbers, weights)
    return bags @ (bags > 0).to(bags.dtype).T


def _cosines(vectors: Tensor) -> Tensor:
    units = functional.normalize(vectors, dim=1)
    return units @ units.T
