"""Entity Equalization (Kantor and Globerson 2019): C2F-Coref, refined by whole entities."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from spanlink.networks.c2f import C2F
from spanlink.networks.tensors import rows, with_dummy


class EntityEqualization(C2F):
    """It takes C2F-Coref's settings. Each later pass has a pair scorer of its own."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.later_scorers = nn.ModuleList(
            copy.deepcopy(self.pair_scorer) for _ in range(self.depth - 1)
        )
        self.from_entity_size = nn.Linear(1, self.features.size, bias=False)

    def score_pairs(
        self, vectors: Tensor, antecedents: Tensor, features: Tensor, coarse_scores: Tensor
    ) -> Tensor:
        scores: Tensor = coarse_scores + self.pair_scorer(vectors, antecedents, features)
        for scorer in self.later_scorers:
            together = same_entity(antecedents, scores)
            vectors = self.mix(vectors, together @ vectors)
            sizes = rows(together.sum(dim=1, keepdim=True), antecedents)
            sized = features + self.from_entity_size(sizes.log1p())
            scores = coarse_scores + scorer(vectors, antecedents, sized)
        return scores


def same_entity(antecedents: Tensor, scores: Tensor) -> Tensor:
    """The probability that a span shares an entity with each span up to it, [n_spans, n_spans].

    With links A and D = diag P(ε), the paper's recurrence for Q solves (I - A) Q = D.
    """
    with torch.autocast(scores.device.type, enabled=False):
        probabilities = with_dummy(scores.float()).softmax(dim=1)
        links = probabilities.new_zeros(len(scores), len(scores))
        links = links.scatter_add(1, antecedents, probabilities[:, 1:])
        membership = torch.linalg.solve_triangular(
            -links, probabilities[:, 0].diag(), upper=False, unitriangular=True
        )
        together: Tensor = (membership @ membership.T).tril()
    return together
