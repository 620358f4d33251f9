"""Small tensor helpers that all networks share."""

from bisect import bisect_right

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlink.devices import on_device

N_BUCKETS = 10
BLOCK_FLOATS = 2**19  # at inference, hidden states come in blocks that stay in the CPU's cache
_FARTHEST = 64  # all distances from here on share a bucket
_BUCKETS = [bisect_right((1, 2, 3, 4, 5, 8, 16, 32, 64), n) for n in range(1 + _FARTHEST)]


def bucket(distances: Tensor) -> Tensor:
    """The bucket of each distance: 0, 1, 2, 3, 4, 5-7, 8-15, 16-31, 32-63 or 64 and more."""
    return rows(on_device(_BUCKETS, distances.device), distances.clamp(0, _FARTHEST))


def blocks(n_rows: int, size: int | None) -> list[slice]:
    """Slices of `size` rows each. Without a size, and in an exported graph, one holds all rows."""
    if size is None or torch.compiler.is_exporting():
        return [slice(None)]
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, with a backward pass that is faster on a CPU and repeatable."""
    selected = table.index_select(0, indices.flatten())
    return selected.reshape((*indices.shape, *table.shape[1:]))


def with_dummy(scores: Tensor) -> Tensor:
    """Put the dummy antecedent, which scores 0, in column 0."""
    return functional.pad(scores, (1, 0))


def hidden_layers(size: int, n_layers: int, dropout: float) -> nn.Sequential:
    """Further layers for a feed-forward network. With none, it passes its input on."""
    layers = ((nn.Dropout(dropout), nn.Linear(size, size), nn.ReLU()) for _ in range(n_layers))
    return nn.Sequential(*(module for layer in layers for module in layer))
