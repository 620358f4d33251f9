"""Frozen features on disk, named by a hash of everything that determines them."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from xxhash import xxh3_64_digest

from spanlink.writing import write_bytes

logger = logging.getLogger(__name__)

Key = Iterable[Tensor | str]

_VERSION = 2  # raise it when entries should be computed anew


class FeatureCache:
    """One file for each input of one frozen function. It stores nothing until it is opened."""

    def __init__(self) -> None:
        self._folder: Path | None = None

    @property
    def is_open(self) -> bool:
        return self._folder is not None

    def open(self, root: Path, function: Key) -> None:
        """Start to keep features under `root`.

        `function` identifies what computes the features: its weights and settings.
        """
        self._folder = root / f"{fingerprint(function)}-{_VERSION}"

    def fetch(self, key: Key, compute: Callable[[], Tensor]) -> Tensor:
        """The features for `key`, on the CPU, computed first if they are missing or damaged."""
        if self._folder is None:
            return _at_full_precision(compute)
        path = self._folder / f"{fingerprint(key)}.safetensors"
        if path.exists():
            with suppress(SafetensorError, OSError, KeyError):
                entry = load(path.read_bytes())
                if entry["checksum"].equal(_checksum(entry["features"])):
                    return entry["features"]
            logger.warning("rebuilding the damaged cache entry %s", path)
        features = _at_full_precision(compute)
        write_bytes(path, save({"features": features, "checksum": _checksum(features)}))
        return features


def _at_full_precision(compute: Callable[[], Tensor]) -> Tensor:
    """Compute features with autocast off.

    An entry must not depend on whether a mixed-precision step first asked for it.
    """
    accelerator = torch.accelerator.current_accelerator() or torch.device("cpu")
    with (
        torch.no_grad(),
        torch.autocast("cpu", enabled=False),
        torch.autocast(accelerator.type, enabled=False),
    ):
        return compute().cpu().contiguous()


def _checksum(features: Tensor) -> Tensor:
    return torch.tensor(list(xxh3_64_digest(features.numpy().tobytes())), dtype=torch.uint8)


def fingerprint(parts: Key) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            digest.update(ascii(part).encode())
        else:
            digest.update(part.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:32]
