"""Aligning the first words, or the last words, of mentions (MBA Eq. 1 to 3)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spanlink.networks.tensors import blocks, rows

INITIAL_SCORE = -3.0  # few pairs of words align
_BLOCK_ROWS = 512  # of the matrix of all word pairs, which is never held whole


class Neighbours(NamedTuple):
    """Each word's best-aligned other words, best first, each [n_words, n_neighbours]."""

    words: Tensor
    scores: Tensor


class Alignment(NamedTuple):
    """The matrix H, or T, in factored form: H[i, j] = queries[i] · states[j] + priors[i]."""

    states: Tensor  # [n_words, size]
    queries: Tensor  # [n_words, size]
    priors: Tensor  # [n_words]

    def among(self, words: Tensor) -> Tensor:
        """The rows and columns of some words, [len(words), len(words)]."""
        scores = rows(self.queries, words) @ rows(self.states, words).T
        return scores + rows(self.priors, words)[:, None]

    def with_all_others(self, words: Tensor) -> Tensor:
        """The rows of some words, [len(words), n_words], with -inf for a word and itself."""
        scores = (rows(self.queries, words) @ self.states.T).float()
        return (scores + rows(self.priors, words)[:, None]).scatter(1, words[:, None], -math.inf)

    def neighbours(self, count: int) -> Neighbours:
        """Each word's `count` best-aligned other words, or all the others in a shorter text."""
        n_words = self.states.size(0)
        if not count or n_words == 1:
            none = self.priors.new_empty(n_words, 0)
            return Neighbours(none.long(), none)
        chosen, order = [], torch.arange(n_words, device=self.states.device)
        for block in blocks(n_words, _BLOCK_ROWS):
            scores = self.queries[block].detach() @ self.states.detach().T
            scores.scatter_(1, order[block, None], -math.inf)
            chosen.append(scores.topk(torch.sym_min(count, n_words - 1), dim=1).indices)
        # Scoring the chosen pairs again keeps the backward pass linear in n_words.
        words = torch.cat(chosen)
        scores = (rows(self.states, words) * self.queries[:, None]).sum(dim=2)
        return Neighbours(words, scores + self.priors[:, None])


class Aligner(nn.Module):
    """One side of MBA: it holds W, U, v and W_f for heads, or for tails."""

    def __init__(
        self,
        *,
        word_size: int,
        size: int,
        n_layers: int,
        n_neighbours: int,
        has_offset: bool = True,
        gate_bias: float = -2,
    ) -> None:
        super().__init__()
        self.n_layers = n_layers
        self.n_neighbours = n_neighbours
        self.project = nn.Linear(word_size, size, bias=False)
        # Before any training, similar words align, and refinement changes little.
        self.compatibility = nn.Parameter(torch.eye(size))
        self.prior = nn.Parameter(torch.zeros(size))
        self.offset = nn.Parameter(torch.tensor(INITIAL_SCORE)) if has_offset else 0.0
        self.gate = nn.Linear(2 * size, size)
        nn.init.constant_(self.gate.bias, gate_bias)

    def forward(self, words: Tensor) -> Alignment:
        alignment = self.align(self.project(words))  # Eq. 1
        for _ in range(self.n_layers):
            alignment = self.align(self.refine(alignment))
        return alignment

    def align(self, states: Tensor) -> Alignment:
        """Eq. 2, plus an offset. Storing U and v √size times too large steadies Adam's steps."""
        scaled = states / math.sqrt(states.shape[1])
        priors = (scaled @ self.prior).float() + self.offset
        return Alignment(states, scaled @ self.compatibility.T, priors)

    def refine(self, alignment: Alignment) -> Tensor:
        """Update each word's state from its best-aligned words (Eq. 3)."""
        states, neighbours = alignment.states, alignment.neighbours(self.n_neighbours)
        weights = neighbours.scores.softmax(dim=1)  # α
        gathered = (weights[:, :, None] * rows(states, neighbours.words)).sum(dim=1)
        gate: Tensor = self.gate(torch.cat([states, gathered], dim=1)).sigmoid()  # β
        return gate * gathered + (1 - gate) * states
