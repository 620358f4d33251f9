"""Telling a network which way of labelling it is to follow."""

import math

import torch
from torch import Tensor, nn


class SchemeAdapter(nn.Module):
    """A learned change to every word vector of a corpus whose labels follow another scheme."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(size, size))
        self.bias = nn.Parameter(torch.zeros(size))

    def forward(self, words: Tensor) -> Tensor:
        # The weight is stored √size times too large, which steadies Adam's steps.
        return words + words @ self.weight / math.sqrt(len(self.bias)) + self.bias
