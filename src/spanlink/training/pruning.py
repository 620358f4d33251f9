"""Choosing the heads and neurons that an encoder keeps, and making up for the others."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from spanlink.document import Document
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_in_torch
from spanlink.models.clustering import ClusteringModel
from spanlink.networks.linker import Links, binary_loss
from spanlink.networks.tensors import with_dummy
from spanlink.pipeline.passage import Passage
from spanlink.progress import track
from spanlink.store.config import RunConfig
from spanlink.store.spec import AFTER_HEADS, AFTER_NEURONS, KeptUnits

logger = logging.getLogger(__name__)

_N_DOCUMENTS = 64  # one segment of each is read
_BLOCK = 16  # a layer keeps a multiple of so many neurons, which suits the int8 kernels
_RIDGE = 0.01  # as a share of an input's mean variance


def samples_of(documents: Sequence[Document]) -> list[Document]:
    """A few documents from all over a training split."""
    with_words = [document for document in documents if document.words]
    return with_words[:: max(1, len(with_words) // _N_DOCUMENTS)][:_N_DOCUMENTS]


def choose_units(config: RunConfig, samples: Sequence[Document]) -> KeptUnits:
    """The heads and neurons on which the links of `pruning.by` depend most, over all layers."""
    model, encoder = _guide(config)
    shape = encoder.transformer.config
    head_size = shape.hidden_size // shape.num_attention_heads
    n_layers = shape.num_hidden_layers + encoder.settings.dropped_layers
    layers = range(n_layers - config.encoder.dropped_layers)
    sizes = {AFTER_HEADS.format(n): head_size for n in layers}
    sizes |= {AFTER_NEURONS.format(n): 1 for n in layers}
    worth = _worth_of_units(model, encoder, sizes, samples)
    of_heads, of_neurons = (
        torch.stack([worth[path.format(n)] for n in layers])
        for path in (AFTER_HEADS, AFTER_NEURONS)
    )
    kept = KeptUnits(
        head_size=head_size,
        heads=_best(of_heads, config.pruning.heads, block=1),
        neurons=_best(of_neurons, config.pruning.neurons, block=_BLOCK),
    )
    counts = ([len(own) for own in units] for units in (kept.heads, kept.neurons))
    logger.info("The layers keep %s heads, and %s neurons", *counts)
    return kept


@torch.no_grad()
def make_up_for_pruning(encoder: TransformerEncoder, samples: Sequence[Document]) -> None:
    """Let each matrix that has lost inputs give what it gave with all, by least squares.

    A frozen matrix, as under LoRA, changes only its bias, so that a compact folder stays small.
    """
    assert encoder.kept
    whole = TransformerEncoder.from_pretrained(encoder.settings, encoder.revision).eval()
    slices = encoder.kept.slices().items()
    inputs_of = {name.removesuffix(".weight"): kept for name, (axis, kept) in slices if axis == 1}
    moments: dict[str, Tensor | int] = defaultdict(int)

    def note(path: str, inputs: Tensor) -> None:
        with_one = nn.functional.pad(inputs[0], (0, 1), value=1)
        moments[path] += (with_one.T @ with_one).double()

    with _watching(whole, list(inputs_of), note):
        for document in samples:
            whole.encode(whole.segment(document)[:1])
    for path, kept in inputs_of.items():
        before, after = (_linear(each, path) for each in (whole, encoder))
        sums = torch.as_tensor(moments[path])
        mean = sums[-1, :-1] / sums[-1, -1]
        covariance = sums[:-1, :-1] / sums[-1, -1] - mean.outer(mean)
        covariance += _RIDGE * covariance.diag().mean() * torch.eye(len(mean))
        if after.weight.requires_grad:
            from_kept = torch.linalg.solve(covariance[kept][:, kept], covariance[kept])
            after.weight.copy_(before.weight.double() @ from_kept.T)
        after.bias.copy_(before(mean.float()) - after.weight @ mean[kept].float())


def _guide(config: RunConfig) -> tuple[ClusteringModel, TransformerEncoder]:
    assert config.pruning.by
    model, own = load_in_torch(source := config.pruning.by), config.encoder
    encoder = model.transformer_encoder
    if not (isinstance(model, ClusteringModel) and encoder and encoder.settings.name == own.name):
        raise SpanlinkError(f"pruning.by={source} must be a clustering model on {own.name}")
    if encoder.kept or encoder.settings.dropped_layers > own.dropped_layers:
        raise SpanlinkError(f"pruning.by={source} must have all of this encoder's layers, unpruned")
    if AFTER_HEADS.format(0) not in dict(encoder.transformer.named_modules()):
        raise SpanlinkError(
            f"pruning needs layers like BERT's or RoBERTa's, which {own.name} lacks"
        )
    return model, encoder


def _worth_of_units(
    model: ClusteringModel,
    encoder: TransformerEncoder,
    sizes: dict[str, int],
    samples: Sequence[Document],
) -> dict[str, Tensor]:
    """How far the model's beliefs would move if a unit gave its mean: its Fisher information.

    `sizes` says of each matrix how many of its inputs one unit gives.
    """
    worth = {path: torch.zeros(_linear(encoder, path).in_features // sizes[path]) for path in sizes}

    def note(path: str, inputs: Tensor) -> None:
        def add(gradient: Tensor) -> None:
            effects = ((inputs - inputs.mean(dim=1)).detach() * gradient)[0]
            worth[path] += effects.unflatten(1, (-1, sizes[path])).sum(dim=2).square().sum(dim=0)

        inputs.register_hook(add)

    model.requires_grad_(False)
    encoder.transformer.get_submodule("embeddings.LayerNorm").requires_grad_(True)
    with _watching(encoder, list(sizes), note), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for document in track(samples, "Weighing heads and neurons"):
            _surprise(model(Passage.of(document, encoder.segment(document)[:1]))).backward()
    return worth


def _surprise(links: Links) -> Tensor:
    """The loss on mentions and antecedents that are drawn from the model's own beliefs."""
    scores, grid = with_dummy(links.scores), links.mention_grid
    antecedents = scores.softmax(dim=1).multinomial(1).squeeze(1)
    of_links = nn.functional.cross_entropy(scores, antecedents, reduction="sum")
    return of_links + binary_loss(grid, grid.sigmoid().bernoulli().bool())


def _best(worth: Tensor, share: float, block: int) -> list[list[int]]:
    """Each layer's units that are among the best share of all, and at least one block."""
    least = worth.flatten().topk(max(1, round(share * worth.numel()))).values[-1]
    counts = (block * max(1, round(int((own >= least).sum()) / block)) for own in worth)
    ranked = worth.argsort(dim=1, descending=True, stable=True).tolist()
    return [sorted(own[:count]) for own, count in zip(ranked, counts, strict=True)]


@contextmanager
def _watching(
    encoder: TransformerEncoder, paths: Sequence[str], note: Callable[[str, Tensor], None]
) -> Iterator[None]:
    """Show `note` what enters each of some matrices, [1, n_subwords, size]."""

    def hook(path: str, _: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        note(path, arguments[0])

    with ExitStack() as hooks:
        for path in paths:
            linear = _linear(encoder, path)
            hooks.enter_context(linear.register_forward_pre_hook(partial(hook, path)))
        yield


def _linear(encoder: TransformerEncoder, path: str) -> nn.Linear:
    layer = encoder.transformer.get_submodule(path)
    return cast(nn.Linear, getattr(layer, "base_layer", layer))  # LoRA wraps it
