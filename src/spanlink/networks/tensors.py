"""Small tensor helpers that all networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

N_BUCKETS = 10
BLOCK_FLOATS = 2**19  # at inference, hidden states come in blocks that stay in the CPU's cache
_BUCKET_STARTS = (1, 2, 3, 4, 5, 8, 16, 32, 64)


def bucket(distances: Tensor) -> Tensor:
    """The bucket of each distance: 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63 or 64 and more."""
    return torch.bucketize(distances, distances.new_tensor(_BUCKET_STARTS), right=True)


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, with a backward pass that is faster on a CPU and repeatable."""
    selected = table.index_select(0, indices.flatten())
    return selected.reshape(*indices.shape, *table.shape[1:])


def with_dummy(scores: Tensor) -> Tensor:
    """Put the dummy antecedent, which scores 0, in column 0."""
    return functional.pad(scores, (1, 0))


def hidden_layers(size: int, n_layers: int, dropout: float) -> nn.Sequential:
    """Further layers for a feed-forward network. With none, it passes its input on."""
    layers = ((nn.Dropout(dropout), nn.Linear(size, size), nn.ReLU()) for _ in range(n_layers))
    return nn.Sequential(*(module for layer in layers for module in layer))
