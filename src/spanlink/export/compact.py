"""Compact model folders, which hold only what training changed. The rest comes from the hub.

Each changed matrix of the transformer is stored as its difference from the pretrained one: as two
thin factors if it has a low rank, as after LoRA, and else rounded to 63 levels a row. Such a folder
is unpacked once, into a whole folder in the user's cache.
"""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor

from spanlink.encoders.cache import fingerprint
from spanlink.encoders.lora import merged_weights
from spanlink.encoders.saving import probe_of
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import FileError, SpanlinkError
from spanlink.files import read_json, replacing
from spanlink.models.clustering import ClusteringModel
from spanlink.models.model import Model
from spanlink.models.storage import restoring, save_model
from spanlink.models.weights import load_weights, read_weights, write_weights
from spanlink.pipeline.vocabulary import check_probe
from spanlink.store.cache import open_cached
from spanlink.store.model_folders import (
    CHANGES_FILE,
    COMPACT,
    FACTORED,
    WEIGHTS_FILE,
    WHOLE,
    ModelFolder,
    open_model_folder,
    write_spec,
)
from spanlink.store.spec import ClusteringSpec, EncoderSpec

logger = logging.getLogger(__name__)

_TRANSFORMER = "encoder.transformer."
_LARGEST_STEP = 31
_ROUNDING_NOISE = 1e-4  # as a share of the largest singular value


def save_compact(model: Model, folder: Path) -> None:
    if (encoder := model.transformer_encoder) is None:
        raise SpanlinkError("only a clustering model on one transformer has a compact form")
    pretrained = _pretrained_weights(TransformerEncoder.from_pretrained(encoder.settings))
    changes = {}
    for name, weight in merged_weights(model).items():
        if name not in pretrained or (weight.dim() < 2 and not weight.equal(pretrained[name])):
            changes[name] = weight
        elif not weight.equal(pretrained[name]):
            difference = weight - pretrained[name]
            parts = _as_factors(difference) or _as_steps(difference)
            changes |= {f"{name}:{part}": tensor for part, tensor in parts.items()}
    base = EncoderSpec(
        settings=encoder.settings,
        probe=probe_of(encoder.tokenizer),
        fingerprint=fingerprint(pretrained.values()),
        revision=_hub_commit(encoder.settings.name),
    )
    with TemporaryDirectory() as unwanted:  # the tokenizer's files come from the hub too
        spec = model.save(Path(unwanted)).model_copy(update={"encoder": base})
    has_factors = any(key.endswith(":left") for key in changes)
    with replacing(folder) as temporary:
        write_spec(temporary, spec, FACTORED if has_factors else COMPACT)
        write_weights(changes, temporary / CHANGES_FILE)


def _as_factors(difference: Tensor) -> dict[str, Tensor] | None:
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


def _as_steps(difference: Tensor) -> dict[str, Tensor]:
    scale = difference.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / _LARGEST_STEP
    return {"steps": (difference / scale).round().to(torch.int8), "scale": scale}


def whole_folder(source: str | Path) -> ModelFolder:
    """The folder that holds all of a model's weights. A compact one is unpacked on first use."""
    folder = open_model_folder(source)
    if folder.format_version == WHOLE:
        return folder
    if folder.format_version not in (COMPACT, FACTORED):
        raise FileError(
            folder.path, "is an ONNX folder, which only predicts; give the model it came from"
        )

    def unpack(path: Path) -> None:
        with restoring(folder.path):
            save_model(_unpack(ClusteringSpec.model_validate(folder.spec), folder.path), path)

    return open_cached(f"models/{folder.content_hash()}", _open_unpacked, unpack)


def _open_unpacked(path: Path) -> ModelFolder:
    folder = open_model_folder(path)
    with restoring(path):  # these raise if a file is damaged
        read_weights(path / WEIGHTS_FILE)
        for file in path.glob("encoder/*.json"):
            read_json(file)
    return folder


def _unpack(spec: ClusteringSpec, folder: Path) -> Model:
    changes, base = read_weights(folder / CHANGES_FILE), spec.encoder
    logger.info("Fetching %s and unpacking the model; this happens once", base.settings.name)
    encoder = TransformerEncoder.from_pretrained(base.settings, base.revision)
    check_probe(encoder.tokenizer.encode, base.probe, folder)
    weights = _pretrained_weights(encoder)
    if fingerprint(weights.values()) != base.fingerprint:
        raise FileError(folder, f"was trained on other weights than {base.settings.name} has now")
    for key, change in changes.items():
        name, _, part = key.partition(":")
        if not part:
            weights[name] = change
        elif part == "steps":
            weights[name] = weights[name] + change * changes[f"{name}:scale"]
        elif part == "left":
            weights[name] = weights[name] + change.float() @ changes[f"{name}:right"].float()
    model = ClusteringModel.around(encoder, spec)
    load_weights(model, weights, folder / CHANGES_FILE)
    return model


def _hub_commit(name: str) -> str | None:
    """The commit from which an encoder was just loaded, or None if it is a local folder."""
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def _pretrained_weights(encoder: TransformerEncoder) -> dict[str, Tensor]:
    weights = encoder.transformer.state_dict()
    return {_TRANSFORMER + name: weights[name] for name in sorted(weights)}
