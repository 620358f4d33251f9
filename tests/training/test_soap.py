import copy

import pytest
import torch

from spanlink.training import Soap


def regression(size=32):
    """A matrix to learn, its target, and a loss on inputs that are faint in some directions."""
    generator = torch.Generator().manual_seed(0)
    turn = torch.linalg.qr(torch.randn(size, size, generator=generator)).Q
    inputs = torch.randn(200, size, generator=generator) * torch.logspace(0, -3, size) @ turn
    wanted = torch.randn(size, size, generator=generator)
    weight = torch.zeros(size, size, requires_grad=True)
    return weight, wanted, lambda own: (inputs @ (own - wanted).T).square().mean()


def train(optimizer, weight, loss_of, n_steps):
    for _ in range(n_steps):
        optimizer.zero_grad()
        loss_of(weight).backward()
        optimizer.step()


def test_it_learns_the_faint_directions_that_adam_misses():
    errors = {}
    for kind in (Soap, torch.optim.AdamW):
        weight, wanted, loss_of = regression()
        train(kind([weight], 0.05, betas=(0.9, 0.99), weight_decay=0), weight, loss_of, 200)
        errors[kind] = (weight - wanted).square().mean()
    assert errors[Soap] < errors[torch.optim.AdamW] / 2


@pytest.mark.parametrize(("size", "options"), [(8, {}), (32, {"max_inputs": 31})])
def test_a_thin_or_a_wide_matrix_takes_adams_steps(size, options):
    (ours, _, loss_of), (theirs, _, _) = regression(size), regression(size)
    shared = {"lr": 0.01, "betas": (0.8, 0.9), "weight_decay": 0.5}
    train(Soap([ours], **shared, **options), ours, loss_of, 10)
    train(torch.optim.AdamW([theirs], **shared), theirs, loss_of, 10)
    torch.testing.assert_close(ours, theirs)


def test_a_stored_state_goes_on_as_if_it_had_never_stopped():
    weight, _, loss_of = regression()
    train(first := Soap([weight], 0.01, steps_per_turn=5), weight, loss_of, 7)
    second = Soap([twin := weight.detach().clone().requires_grad_()])
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    train(first, weight, loss_of, 7)
    train(second, twin, loss_of, 7)
    assert twin.equal(weight)


def test_a_matrix_whose_gradient_is_zero_stays_as_it_is():
    weight = torch.ones(32, 32, requires_grad=True)
    train(Soap([weight]), weight, lambda own: 0 * own.sum(), 3)
    assert weight.eq(1).all()
