"""Taking attention heads and feed-forward neurons out of a transformer like BERT or RoBERTa."""

import torch
from torch import nn
from transformers import PreTrainedModel

from spanlink.store.spec import KeptUnits


def prune(transformer: PreTrainedModel, kept: KeptUnits) -> None:
    """Shrink the matrices in place. Attention counts its heads by their shapes."""
    for name, (axis, indices) in kept.slices().items():
        path, _, part = name.rpartition(".")
        linear = transformer.get_submodule(path)
        assert isinstance(linear, nn.Linear)
        whole = getattr(linear, part).detach()
        setattr(linear, part, nn.Parameter(whole.index_select(axis, torch.tensor(indices))))
        linear.out_features, linear.in_features = linear.weight.shape
