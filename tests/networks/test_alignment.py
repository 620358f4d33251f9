import math

import pytest
import torch

from spanlink.networks import alignment
from spanlink.networks.alignment import Aligner
from spanlink.networks.recovery import recover_cells
from spanlink.networks.spans import Spans

N_WORDS, SIZE, K = 9, 4, 3


@pytest.fixture
def aligner(monkeypatch):
    monkeypatch.setattr(alignment, "_BLOCK_ROWS", 4)
    aligner = Aligner(word_size=6, size=SIZE, n_layers=2, n_neighbours=K)
    for weight in aligner.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return aligner


def plain_matrix(aligner, h):
    """Eq. 2"""
    u, v = aligner.compatibility / math.sqrt(SIZE), aligner.prior / math.sqrt(SIZE)
    return torch.stack(
        [torch.stack([h_j @ u @ h_i + v @ h_i + aligner.offset for h_j in h]) for h_i in h]
    )


def best_others(matrix, i):
    return sorted((j for j in range(len(matrix)) if j != i), key=lambda j: -matrix[i, j])[:K]


def plain_refinement(aligner, h):
    """Eq. 3"""
    matrix, refined = plain_matrix(aligner, h), []
    for i in range(len(h)):
        neighbours = best_others(matrix, i)
        total = sum(matrix[i, j].exp() for j in neighbours)
        a = sum(matrix[i, j].exp() / total * h[j] for j in neighbours)
        beta = aligner.gate(torch.cat([h[i], a])).sigmoid()
        refined.append(beta * a + (1 - beta) * h[i])
    return refined


def test_eq_1_to_3_and_their_gradients(aligner):
    words = torch.randn(N_WORDS, 6, requires_grad=True)
    h = [aligner.project.weight @ word for word in words]
    expected = plain_matrix(aligner, plain_refinement(aligner, plain_refinement(aligner, h)))
    found = aligner(words).among(torch.arange(N_WORDS))
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(m.sum(), words) for m in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_recovery_equals_a_plain_loop(aligner):
    heads, tails = (aligner(torch.randn(N_WORDS, 6)) for _ in range(2))
    h, t = (side.among(torch.arange(N_WORDS)) for side in (heads, tails))
    grid, kept = torch.randn(N_WORDS, 5), [(0, 1), (2, 2), (4, 7), (8, 8)]
    proposals = {}
    for head, tail in kept:
        for i in best_others(h, head):
            for j in best_others(t, tail):
                if 0 <= j - i < 5 and (i, j) not in kept:
                    score = grid[i, j - i] + h[head, i] + t[tail, j]
                    proposals[i, j] = max(score, proposals.get((i, j), score))
    assert len(proposals) > 3

    cells = recover_cells(
        grid, Spans(*torch.tensor(kept).T), heads.neighbours(K), tails.neighbours(K), 3
    )
    best = sorted(proposals, key=proposals.get, reverse=True)[:3]
    assert cells.tolist() == [5 * i + j - i for i, j in best]
