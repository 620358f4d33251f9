"""The models that earlier releases bundled, which stored runs and folders may still name.

The package keeps only their specs. Where their weights are needed, `spanlink upgrade` takes them
from a copy of the release that had them.
"""

import shutil
from collections import defaultdict
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from spanlink.errors import FileError, SpanlinkError
from spanlink.files import digest_of_file, read_json
from spanlink.settings import Config
from spanlink.store.changes import Array, Parts, changed, read_changes
from spanlink.store.config import RunConfig
from spanlink.store.model_folders import (
    CHANGES_FILE,
    SPEC_FILE,
    SUMMED,
    UPGRADE_ADVICE,
    content_hash_of,
)
from spanlink.store.seen import read_seen, write_seen
from spanlink.store.spec import ClusteringSpec
from spanlink.writing import write_json

_PAST = Path(__file__).parent / "past"
# What each name stood for under each `bundled_version`, a key that the first runs lack.
_BY_VERSION = {
    "large": ("large_v1", "large_v1", "large_v2", "large_v3", "large_v3"),
    "default": ("default_v1", "default_v2", "default_v3", "default_v3", "default_v4"),
    "fast": ("fast_v1", "fast_v2", "fast_v2", "fast_v2", "fast_v3"),
}


def earlier_model(name: str, config: RunConfig) -> str | None:
    """Which earlier model a name in an earlier release's config stands for. None for a user's."""
    if Path(name).exists():
        return None
    if name in _BY_VERSION:
        return _BY_VERSION[name][config.plain.get("bundled_version", 1) - 1]
    return name if is_earlier_model(name) else None


def is_earlier_model(name: str) -> bool:
    return name in _catalogue()


def as_of(checkpoint: dict[str, Any], config: Config) -> Config:
    """A run's config with the `bundled_version` under which it wrote a format 1 checkpoint."""
    stored = checkpoint.get("hyper_parameters", {}).get("config", {})
    return config | {"bundled_version": stored.get("bundled_version", 1)}


def spec_of(earlier: str) -> ClusteringSpec:
    return ClusteringSpec.model_validate(_catalogue()[earlier]["model"])


def earlier_seen() -> frozenset[str]:
    """Hashes of the labelled documents that any of them trained on."""
    return read_seen(_PAST)


def parent_to_upgrade(config: RunConfig) -> tuple[str, str] | None:
    """The key and the earlier model, if a format 1 checkpoint left out weights of that model's own.

    It left out all frozen weights. Those are pretrained ones unless they lie in a layer that the
    parent had trained.
    """
    for key in ("init_from", "weights_from"):
        if (name := getattr(config, key)) and (earlier := earlier_model(name, config)):
            own, parents = config.encoder, spec_of(earlier).encoder.settings
            freezes_more = (
                key == "weights_from"
                and own.trained_layers is not None
                and own.dropped_layers + own.trained_layers
                < parents.dropped_layers + (parents.trained_layers or 0)
            )
            if freezes_more or own.lora.rank:
                return key, earlier
    return None


def require_no_upgrade(config: RunConfig) -> None:
    if found := parent_to_upgrade(config):
        name = getattr(config, found[0])
        raise SpanlinkError(
            f"the checkpoint needs the weights that {name} had then; {UPGRADE_ADVICE}"
        )


class EarlierRelease:
    """A checkout, or an installed package, of an earlier release."""

    def __init__(self, path: Path) -> None:
        places = (path / inner / "bundled" for inner in ("src/spanlink", "spanlink", "."))
        if (bundled := next(filter(Path.is_dir, places), None)) is None:
            raise FileError(path, "is no checkout or installed package of spanlink")
        self._folders = sorted(spec.parent for spec in bundled.glob(f"*/{SPEC_FILE}"))
        self._path = path

    def find(self, earlier: str) -> Path:
        """The folder of a model that is known by an earlier model's name, or by its hash."""
        wanted = _catalogue()[earlier]["sha256"] if earlier in _catalogue() else None
        for folder in self._folders:
            if wanted and digest_of_file(folder / CHANGES_FILE).hex() == wanted:
                return folder
            if not wanted and content_hash_of(folder) == earlier:
                return folder
        raise FileError(
            self._path, f"does not hold {earlier}; give the release that wrote the folder"
        )

    def flatten(self, source: Path, target: Path) -> None:
        """Copy a compact folder, with the changes of all its bases added into its own."""
        shutil.copytree(source, target, copy_function=shutil.copyfile)
        target.chmod(target.stat().st_mode | 0o200)  # an installed package may be read-only
        content = read_json(source / SPEC_FILE)
        chain, base = [source], content["model"]["encoder"].pop("base", None)
        while base:
            chain.insert(0, self.find(base))
            base = read_json(chain[0] / SPEC_FILE)["model"]["encoder"].get("base")
        changes = _summed(list(map(read_changes, chain)))
        (target / CHANGES_FILE).write_bytes(save(changes))
        write_json(target / SPEC_FILE, content | {"format_version": SUMMED})
        write_seen(target, read_seen(source) | earlier_seen())


def _summed(chain: list[dict[str, Parts]]) -> dict[str, Array]:
    """One file's arrays that do what these changes do one after another, without rounding anew."""
    terms_of: dict[str, list[Parts]] = defaultdict(list)
    for changes in chain:
        for name, parts in changes.items():
            terms_of[name] = [parts] if "" in parts else [*terms_of[name], parts]
    summed: dict[str, Array] = {}
    for name, terms in terms_of.items():
        if "" in terms[0]:  # a whole weight, and changes to it
            summed[name] = reduce(changed, terms[1:], terms[0][""])
            continue
        stepped, factored = ([t for t in terms if part in t] for part in ("steps", "left"))
        if stepped:
            steps, scale = stepped[0]["steps"], stepped[0]["scale"]
            if len(stepped) > 1:
                steps, scale = (
                    np.sum([t["steps"] * t["scale"] for t in stepped], 0),
                    np.ones_like(scale),
                )
            summed |= {f"{name}:steps": steps, f"{name}:scale": scale}
        if factored:
            summed[f"{name}:left"] = np.hstack([term["left"] for term in factored])
            summed[f"{name}:right"] = np.vstack([term["right"] for term in factored])
    return summed


@cache
def _catalogue() -> dict[str, Any]:
    """Each earlier model's spec, and the SHA-256 of its `changes.safetensors`."""
    return {path.stem: read_json(path) for path in _PAST.glob("*.json")}
