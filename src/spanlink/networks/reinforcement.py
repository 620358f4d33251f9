"""C2F-Coref with a policy-gradient loss (Fei 2019): a span's choice of antecedent is an action."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

import torch
from pydantic import Field, validate_call
from torch import Tensor
from torch.distributions import Categorical

from spanlink.networks.c2f import C2F
from spanlink.networks.linker import Links
from spanlink.networks.tensors import with_dummy
from spanlink.pipeline.decoding import chain_links
from spanlink.scoring.metrics import b_cubed, ceaf_e, muc


class ReinforcedC2F(C2F):
    """It takes C2F-Coref's settings too. Prediction stays greedy."""

    @validate_call
    def __init__(self, *, n_trajectories: int = Field(ge=2), **settings: Any) -> None:
        super().__init__(**settings)
        self.n_trajectories = n_trajectories

    def losses(self) -> dict[str, Callable[[Links, Tensor], Tensor]]:
        return {**super().losses(), "policy": self.policy_loss, "entropy": entropy_loss}

    def policy_loss(self, links: Links, entities: Tensor) -> Tensor:
        """REINFORCE, with the mean reward of the sampled trajectories as its baseline."""
        policy = policy_of(links)
        choices = torch.multinomial(policy.probs, self.n_trajectories, replacement=True).T
        gains = rewards(links, entities, choices)
        log_likelihoods: Tensor = policy.log_prob(choices).sum(dim=1)
        return -((gains - gains.mean()) * log_likelihoods).mean()


def policy_of(links: Links) -> Categorical:
    """The distribution over each span's antecedents, in which 0 is the dummy."""
    return Categorical(logits=with_dummy(links.scores.float()), validate_args=False)


def entropy_loss(links: Links, _: Tensor) -> Tensor:
    entropies: Tensor = policy_of(links).entropy()
    return -entropies.sum()


def rewards(links: Links, entities: Tensor, choices: Tensor) -> Tensor:
    """The CoNLL F1, from 0 to 1 and without singletons, of each row of choices."""
    gold_cells = entities.flatten().nonzero().squeeze(1)
    key = _groups(zip(gold_cells.tolist(), entities.flatten()[gold_cells].tolist(), strict=True))
    cells, candidates = links.spans.cells(entities.shape[1]).tolist(), links.antecedents.tolist()
    scores = []
    for trajectory in choices.tolist():
        entity_of = chain_links(trajectory, candidates)
        response = _groups((cells[span], entity) for span, entity in entity_of.items())
        scores.append(fmean(m(key=key, response=response).f1 for m in (muc, b_cubed, ceaf_e)))
    return torch.tensor(scores, device=choices.device)


def _groups(mentions: Iterable[tuple[int, int]]) -> list[list[int]]:
    groups = defaultdict(list)
    for cell, entity in mentions:
        groups[entity].append(cell)
    return [group for group in groups.values() if len(group) > 1]
