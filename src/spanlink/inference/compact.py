"""Compact model folders, which hold only what training changed. The rest comes from the hub.

Each changed matrix of the transformer is stored as its difference from the pretrained one, rounded
to 63 levels a row. Such a folder is unpacked once, into a whole folder in the user's cache.
"""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from spanlink.encoding.cache import fingerprint
from spanlink.encoding.encoder import Encoder, EncoderSettings
from spanlink.encoding.storage import check_probe, probe_of
from spanlink.errors import FileError, SpanlinkError
from spanlink.files import replacing, write_json
from spanlink.inference.clustering import ClusteringModel
from spanlink.inference.model import Model
from spanlink.inference.weights import load_weights, read_weights, write_weights

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
CHANGES = "changes.safetensors"
_TRANSFORMER = "encoder.transformer."
_LARGEST_STEP = 31


def save_compact(model: Model, folder: Path) -> None:
    if not (isinstance(model, ClusteringModel) and isinstance(model.encoder, Encoder)):
        raise SpanlinkError("only a clustering model on a transformer has a compact form")
    pretrained = _pretrained_weights(Encoder.from_pretrained(model.encoder.settings))
    changes = {}
    for name, weight in model.state_dict().items():
        if name not in pretrained or (weight.dim() < 2 and not weight.equal(pretrained[name])):
            changes[name] = weight
        elif not weight.equal(pretrained[name]):
            difference = weight - pretrained[name]
            scale = difference.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / _LARGEST_STEP
            changes[f"{name}:steps"] = (difference / scale).round().to(torch.int8)
            changes[f"{name}:scale"] = scale
    encoder = {
        "settings": asdict(model.encoder.settings),
        "probe": probe_of(model.encoder.segmenter.tokenizer),
        "fingerprint": fingerprint(pretrained.values()),
    }
    with replacing(folder) as temporary:
        description = {"encoder": encoder, **model.describe_network()}
        write_json(
            temporary / "model.json", {"format_version": FORMAT_VERSION, "model": description}
        )
        write_weights(changes, temporary / CHANGES)


def restore_compact(description: dict[str, Any], folder: Path) -> Model:
    changes, stored = read_weights(folder / CHANGES), description["encoder"]
    logger.info(
        "Fetching %s and unpacking the model; this happens once", stored["settings"]["name"]
    )
    encoder = Encoder.from_pretrained(EncoderSettings(**stored["settings"]))
    check_probe(encoder.segmenter.tokenizer, stored["probe"], folder)
    weights = _pretrained_weights(encoder)
    if fingerprint(weights.values()) != stored["fingerprint"]:
        cause = f"was trained on other weights than {encoder.settings.name} has now"
        raise FileError(folder, cause)
    for key, change in changes.items():
        name, _, part = key.partition(":")
        if not part:
            weights[name] = change
        elif part == "steps":
            weights[name] = weights[name] + change * changes[f"{name}:scale"]
    model = ClusteringModel(**{**description, "encoder": encoder})
    load_weights(model, weights, folder / CHANGES)
    return model


def _pretrained_weights(encoder: Encoder) -> dict[str, Tensor]:
    weights = encoder.transformer.state_dict()
    return {_TRANSFORMER + name: weights[name] for name in sorted(weights)}
