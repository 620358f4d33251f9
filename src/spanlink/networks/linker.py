"""What every mention-ranking network gives, and the losses that they share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlink.document import Cluster, Span
from spanlink.errors import SpanlinkError
from spanlink.networks.alignment import Aligner
from spanlink.networks.inputs import Inputs
from spanlink.networks.spans import Spans
from spanlink.networks.tensors import with_dummy


@dataclass(kw_only=True)
class Links:
    """Scores from a forward pass. Impossible spans and pairs score -inf."""

    mention_grid: Tensor  # [n_words, max_width]
    spans: Spans
    antecedents: Tensor  # [n_spans, n_antecedents], as positions in `spans`
    scores: Tensor  # [n_spans, n_antecedents]
    coarse_scores: Tensor | None = None  # [n_spans, n_spans], if they chose the antecedents
    recovered: Spans | None = None  # those of `spans` that pruning had dropped


def all_antecedents(scores: Tensor) -> Tensor:
    """The `antecedents` of links whose `scores` have a column for every span."""
    return torch.arange(scores.size(1), device=scores.device).expand_as(scores)


LinksType = TypeVar("LinksType", bound=Links)


class Linker(nn.Module, ABC, Generic[LinksType]):
    """A network that finds mentions in word vectors and ranks their antecedents.

    A subclass's constructor takes `word_size`, `n_genres` and its own settings, by keyword.
    """

    max_width: int
    asks_questions = False  # through `inputs.reader`, which needs the whole document

    @abstractmethod
    def forward(self, words: Tensor, inputs: Inputs) -> LinksType:
        """Link the spans of `words`, [n_words, word_size]."""

    def losses(self) -> dict[str, Callable[[LinksType, Tensor], Tensor]]:
        """Each loss that a stage may name: a sum over the text, given the gold `entity_grid`."""
        return {"detection": detection_loss, "coarse": coarse_loss, "cluster": cluster_loss}

    def aligners(self) -> dict[str, Aligner]:
        """What aligns the `heads` and the `tails` of mentions, if anything does."""
        return {}


def entity_grid(clusters: Iterable[Cluster], words: Span, max_width: int) -> Tensor:
    """The gold entity of each span within `words`, numbered from 1; 0 marks no mention."""
    grid = np.zeros((words.end - words.start, max_width), np.int64)
    for entity, cluster in enumerate(clusters, start=1):
        for span in cluster:
            if words.contains(span) and span.end - span.start <= max_width:
                grid[span.start - words.start, span.end - span.start - 1] = entity
    return torch.from_numpy(grid)


def coreferent(spans: Spans, entities: Tensor) -> Tensor:
    """Which spans are mentions of one entity, [n_spans, n_spans]."""
    entity = spans.look_up(entities)
    return (entity[:, None] == entity) & (entity > 0)


def detection_loss(links: Links, entities: Tensor) -> Tensor:
    """MBA Eq. 7, over all spans before pruning."""
    return binary_loss(links.mention_grid, entities > 0)


def cluster_loss(links: Links, entities: Tensor) -> Tensor:
    """MBA Eq. 11, over each span's candidate antecedents."""
    is_gold = coreferent(links.spans, entities).gather(1, links.antecedents)
    return marginal_loss(links.scores, is_gold)


def coarse_loss(links: Links, entities: Tensor) -> Tensor:
    """Eq. 11 on the coarse scores of all earlier spans. It teaches which candidates to keep."""
    if links.coarse_scores is None:
        raise SpanlinkError("this network gives no coarse scores, so it has no coarse loss")
    return marginal_loss(links.coarse_scores, coreferent(links.spans, entities))


def binary_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """Cross-entropy, summed over the scores that are possible."""
    is_possible = scores != -math.inf
    return functional.binary_cross_entropy_with_logits(
        scores.where(is_possible, 0),
        is_gold.to(scores.dtype),
        is_possible.to(scores.dtype),
        reduction="sum",
    )


def marginal_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """-log of the probability of any gold column; the dummy is gold where no column is."""
    return marginal_losses(scores, is_gold).sum()


def marginal_losses(scores: Tensor, is_gold: Tensor) -> Tensor:
    """Each row's share of `marginal_loss`."""
    is_gold = is_gold & (scores != -math.inf)
    is_gold = torch.cat([~is_gold.any(dim=1, keepdim=True), is_gold], dim=1)
    scores = with_dummy(scores)
    gold_scores = scores.masked_fill(~is_gold, -math.inf)
    return scores.logsumexp(dim=1) - gold_scores.logsumexp(dim=1)
