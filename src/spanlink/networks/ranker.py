"""The small network that chooses among entities, for the merger and for who speaks."""

import torch
from torch import Tensor, nn

from spanlink.pipeline.backend import Floats
from spanlink.store.spec import RankerSpec

_DROPOUT = 0.2
_LEAST_SPREAD = 0.1  # so that a rare feature is not blown up


class Ranker(nn.Module):
    """Corrects a first guess, which is the first feature, by all the features."""

    def __init__(self, spec: RankerSpec) -> None:
        super().__init__()
        self.spec = spec
        self.centre = nn.Buffer(torch.zeros(spec.n_features))
        self.spread = nn.Buffer(torch.ones(spec.n_features))
        self.trust = nn.Parameter(torch.ones(()))
        self.hidden = nn.Linear(spec.n_features, spec.hidden_size)
        self.other_scheme = nn.Parameter(torch.zeros(spec.hidden_size))
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(spec.hidden_size, 1)

    def standardise_for(self, features: Tensor) -> None:
        self.centre.copy_(features.mean(dim=0))
        self.spread.copy_(features.std(dim=0, correction=0) + _LEAST_SPREAD)

    def forward(self, features: Tensor, is_other_scheme: Tensor | None = None) -> Tensor:
        """From [n_entities, n_features] to scores, [n_entities]. None of them scores 0.

        In training, `is_other_scheme` marks the rows whose labels follow another corpus's rules.
        """
        hidden = self.hidden((features - self.centre) / self.spread)
        if is_other_scheme is not None:
            hidden = hidden + is_other_scheme[:, None] * self.other_scheme
        scores: Tensor = self.output(self.dropout(hidden.relu())).squeeze(1)
        return scores + self.trust * features[:, 0]

    @torch.inference_mode()
    def rank(self, features: Floats) -> Floats:
        """The same scores, from and to arrays. It reads as many features as it has learned."""
        read = features[:, : self.spec.n_features]
        scores: Tensor = self(torch.as_tensor(read, device=self.centre.device))
        return scores.float().numpy(force=True)
