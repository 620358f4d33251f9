"""Training a `Ranker` on answered questions."""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from spanlink.errors import SpanlinkError
from spanlink.networks.linker import marginal_losses
from spanlink.networks.ranker import Ranker
from spanlink.pipeline.backend import Floats
from spanlink.store.config import MergerConfig
from spanlink.store.spec import RankerSpec

logger = logging.getLogger(__name__)

_BATCH_SIZE = 128
_LEAST_STEPS = 600  # few questions get more epochs


class Answered(NamedTuple):
    features: Floats  # [n_entities, n_features]
    is_right: NDArray[np.bool_]  # [n_entities]
    weight: float = 1
    is_other_scheme: bool = False


def fit_in_passes(
    name: str,
    questions: Callable[[Ranker | None], Iterable[Answered]],
    config: MergerConfig,
    *,
    if_none: str,
) -> Ranker:
    """Train anew in each pass, on all questions so far.

    `questions` yields those that arise under the last pass's ranker, or at first without one.
    `if_none` is the error if there are none.
    """
    ranker: Ranker | None = None
    answered: list[Answered] = []
    for number in range(1, config.passes + 1):
        answered += questions(ranker)
        if not answered:
            raise SpanlinkError(if_none)
        logger.info("%s %d/%d: %d questions", name, number, config.passes, len(answered))
        ranker = _trained_ranker(answered, config)
    assert ranker
    return ranker


def _trained_ranker(answered: Sequence[Answered], config: MergerConfig) -> Ranker:
    features = torch.from_numpy(np.concatenate([question.features for question in answered]))
    is_right = torch.from_numpy(np.concatenate([question.is_right for question in answered]))
    sizes = torch.tensor([len(question.is_right) for question in answered])
    starts = sizes.cumsum(0) - sizes
    is_other = torch.tensor([q.is_other_scheme for q in answered]).repeat_interleave(sizes)
    weights = torch.tensor([question.weight for question in answered], dtype=torch.float32)

    ranker = Ranker(RankerSpec(n_features=features.size(1), hidden_size=config.hidden_size))
    ranker.standardise_for(features)
    n_epochs = max(config.epochs, _LEAST_STEPS // math.ceil(len(answered) / _BATCH_SIZE))
    orders = (torch.randperm(len(answered)) for _ in range(n_epochs))
    batches = [batch for order in orders for batch in order.split(_BATCH_SIZE)]
    optimizer = torch.optim.AdamW(ranker.parameters(), config.lr, weight_decay=config.weight_decay)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        columns = torch.arange(int(sizes[batch].max()))
        is_entity = columns < sizes[batch, None]  # [n_questions, n_entities]
        rows = (starts[batch, None] + columns) * is_entity
        scores = torch.full(rows.shape, -torch.inf)
        scores[is_entity] = ranker(features[rows[is_entity]], is_other[rows[is_entity]])
        loss = marginal_losses(scores, is_right[rows]) @ weights[batch] / weights[batch].sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return ranker.eval()
