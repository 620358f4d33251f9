"""Compact model folders, which hold only what training changed. The rest comes from the hub.

Each changed matrix of the transformer is stored as its difference from the pretrained one: as two
thin factors if it has a low rank, as after LoRA, and else rounded to 63 levels a row; in format 6,
as the sum of both. Such a folder is unpacked once, into a whole folder in the user's cache.
"""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor

from spanlink.encoders.cache import fingerprint
from spanlink.encoders.lora import merged_weights
from spanlink.encoders.saving import probe_of
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import FileError, SpanlinkError
from spanlink.files import read_json
from spanlink.models.clustering import ClusteringModel
from spanlink.models.model import Model
from spanlink.models.storage import restoring, save_model
from spanlink.models.weights import load_weights, write_weights
from spanlink.pipeline.vocabulary import check_probe
from spanlink.runtime.cache import open_cached
from spanlink.store.changes import TRANSFORMER, changed, read_changes
from spanlink.store.checksums import verify_checksums, write_checksums
from spanlink.store.model_folders import (
    CHANGES_FILE,
    COMPACT,
    FACTORED,
    ONNX,
    WHOLE,
    ModelFolder,
    open_model_folder,
    write_spec,
)
from spanlink.store.seen import write_seen
from spanlink.store.spec import ClusteringSpec, EncoderSpec
from spanlink.writing import replacing

logger = logging.getLogger(__name__)

Weights = dict[str, Tensor]

_LARGEST_STEP = 31
_ROUNDING_NOISE = 1e-4  # as a share of the largest singular value


def save_compact(model: Model, folder: Path) -> None:
    if (encoder := model.transformer_encoder) is None:
        raise SpanlinkError("only a clustering model on one transformer has a compact form")
    untrained = TransformerEncoder.from_pretrained(encoder.settings, encoder.revision, encoder.kept)
    pretrained = pretrained_weights(untrained)
    origin = EncoderSpec(
        settings=encoder.settings,
        probe=probe_of(encoder.tokenizer),
        fingerprint=fingerprint(pretrained.values()),
        revision=untrained.revision,
        kept=encoder.kept,
    )
    changes = _changes(merged_weights(model), pretrained)
    with TemporaryDirectory() as unwanted:  # the tokenizer's files come from the hub too
        spec = model.save(Path(unwanted)).model_copy(update={"encoder": origin})
    has_factors = any(key.endswith(":left") for key in changes)
    with replacing(folder) as temporary:
        write_spec(temporary, spec, FACTORED if has_factors else COMPACT)
        write_weights(changes, temporary / CHANGES_FILE)
        write_seen(temporary, model.seen)


def _changes(weights: Weights, before: Weights) -> Weights:
    changes: Weights = {}
    for name, weight in weights.items():
        if name in before and weight.equal(before[name]):
            continue
        if name in before and weight.dim() >= 2 and weight.shape == before[name].shape:
            difference = weight - before[name]
            parts = _as_factors(difference) or _as_steps(difference)
            changes |= {f"{name}:{part}": tensor for part, tensor in parts.items()}
        else:
            changes[name] = weight
    return changes


def _as_factors(difference: Tensor) -> Weights | None:
    """Two matrices in float16 whose product it is, if they take less room than a byte an entry."""
    left, values, right = torch.linalg.svd(difference, full_matrices=False)
    rank = int((values > _ROUNDING_NOISE * values[0]).sum())
    if 2 * rank * sum(difference.shape) >= difference.numel():
        return None
    roots = values[:rank].sqrt()
    return {
        "left": (left[:, :rank] * roots).half(),
        "right": (roots[:, None] * right[:rank]).half(),
    }


def _as_steps(difference: Tensor) -> Weights:
    scale = difference.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / _LARGEST_STEP
    return {"steps": (difference / scale).round().to(torch.int8), "scale": scale}


def whole_folder(source: str | Path) -> ModelFolder:
    """The folder that holds all of a model's weights. A compact one is unpacked on first use."""
    folder = open_model_folder(source)
    if folder.format_version == WHOLE:
        return folder
    if folder.format_version == ONNX:
        raise FileError(
            folder.path, "is an ONNX folder, which only predicts; give the model it came from"
        )

    def unpack(path: Path) -> None:
        with restoring(folder.path), replacing(path) as temporary:
            model = _unpack(ClusteringSpec.model_validate(folder.spec), folder.path)
            model.seen = folder.seen
            save_model(model, temporary)
            write_checksums(temporary)

    return open_cached(f"models/{folder.content_hash()}", _open_unpacked, unpack)


def _open_unpacked(path: Path) -> ModelFolder:
    folder = open_model_folder(path)
    verify_checksums(path)
    for file in path.glob("encoder/*.json"):
        read_json(file)  # which raises if it is damaged
    return folder


def untrained_model(spec: ClusteringSpec, source: Path | str) -> ClusteringModel:
    """A compact spec's model, with the very pretrained weights that it was trained from."""
    origin = spec.encoder
    encoder = TransformerEncoder.from_pretrained(origin.settings, origin.revision, origin.kept)
    check_probe(encoder.tokenizer.encode, origin.probe, Path(source))
    if fingerprint(pretrained_weights(encoder).values()) != origin.fingerprint:
        raise FileError(source, f"was trained on other weights than {origin.settings.name} has now")
    return ClusteringModel.around(encoder, spec)


def _unpack(spec: ClusteringSpec, folder: Path) -> Model:
    changes, name = read_changes(folder), spec.encoder.settings.name
    logger.info("Fetching %s and unpacking the model; this happens once", name)
    model = untrained_model(spec, folder)
    weights = {
        name: torch.from_numpy(changed(weight.numpy(), changes.get(name, {})))
        for name, weight in model.state_dict().items()
        if name in changes or name.startswith(TRANSFORMER)
    }
    load_weights(model, weights, folder / CHANGES_FILE)
    return model


def pretrained_weights(encoder: TransformerEncoder) -> Weights:
    """An untrained encoder's weights, under the names that they have in a model."""
    weights = encoder.transformer.state_dict()
    return {TRANSFORMER + name: weights[name] for name in sorted(weights)}
