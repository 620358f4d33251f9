"""Frozen features on disk, named by a hash of everything that determines them."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from spanlink.encoding.encoder import Encoder
from spanlink.encoding.inputs import Segment
from spanlink.files import replacing

logger = logging.getLogger(__name__)

Tensors = dict[str, Tensor]


def fingerprint(parts: Iterable[Tensor | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        is_text = isinstance(part, str)
        digest.update(repr(part).encode() if is_text else part.detach().cpu().contiguous().numpy())
    return digest.hexdigest()[:32]


def cached(path: Path, compute: Callable[[], Tensors]) -> Tensors:
    """The tensors stored at `path`, computed first if they are missing or damaged."""
    if path.exists():
        try:
            return load_file(path)
        except (SafetensorError, OSError):
            logger.warning("rebuilding the damaged cache entry %s", path)
    tensors = {name: tensor.cpu().contiguous() for name, tensor in compute().items()}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors))
    return tensors


class FeatureCache:
    """The output of an encoder's frozen layers, one file for each segment."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._encoder = encoder
        frozen = [weight for weight in encoder.parameters() if not weight.requires_grad]
        config = encoder.transformer.config
        # With no trained layer the states are final ones, which some encoders normalise.
        is_final = encoder.settings.frozen_layers == config.num_hidden_layers
        shape = f"{config.model_type} {config.num_attention_heads} {is_final}"
        self.folder = folder / fingerprint([shape, *frozen])

    def __contains__(self, segment: Segment) -> bool:
        return self._path(segment).exists()

    def with_states(self, segment: Segment) -> Segment:
        entry = cached(
            self._path(segment), lambda: {"states": self._encoder.frozen_states(segment)}
        )
        return replace(segment, frozen_states=entry["states"])

    def _path(self, segment: Segment) -> Path:
        return self.folder / f"{fingerprint([segment.subword_ids])}.safetensors"
