"""Holding a network to the same scores on two readings of a text."""

import math

from torch import Tensor
from torch.nn import functional

from spanlink.networks.linker import Links


def invariance_loss(first: Links, second: Links) -> Tensor:
    """Huber's loss on the scores of each pair that both have. They must link the same spans.

    Unlike a cross-entropy, it still teaches where the right link wins by far.
    """
    scores, others = _of_all_pairs(first), _of_all_pairs(second)
    shared = scores.isfinite() & others.isfinite()
    return functional.huber_loss(scores.where(shared, 0), others.where(shared, 0), reduction="sum")


def _of_all_pairs(links: Links) -> Tensor:
    """The score of each pair of spans, [n_spans, n_spans]; -inf for a pair that is no candidate."""
    scores = links.scores.float()
    pairs = scores.new_full((len(scores), len(scores)), -math.inf)
    return pairs.scatter_reduce(1, links.antecedents, scores, "amax")
