"""Naming a run after the overrides that set it apart."""

import hashlib
import re
from collections.abc import Collection, Sequence

from spanlink.settings import Config, Mark
from spanlink.store.identity import changes_result
from spanlink.store.keys import keys_with
from spanlink.training.config.composing import key_of

_MAX_LENGTH = 90  # a file's name may have 255 bytes, and a wandb group 128 characters


def folder_name(overrides: Sequence[str]) -> str:
    """The name of a job's folder within a sweep, like `model=mba,seed=1`."""
    return _joined(overrides, without=()) or "default"


def group_name(config: Config, overrides: Sequence[str]) -> str:
    """The name that all seeds and folds of a system share.

    It is like `mba without refinement: data=litbank`.
    """
    named = ("model", "ablation") if config["label"] else ("model", "ablation=none")
    # Several tables' sweeps share a run.
    rest = _joined(overrides, without=(*keys_with(Mark.REPEAT), *named, "sweep"))
    system = str(config["label"] or config["model"]["name"])
    return f"{system}: {rest}" if rest else system


def run_name(config: Config, overrides: Sequence[str]) -> str:
    fold = f", fold {config['data']['fold']}" if "fold" in config["data"] else ""
    return f"{group_name(config, overrides)}, seed {config['seed']}{fold}"


def _joined(overrides: Sequence[str], *, without: Collection[str]) -> str:
    """The overrides that change the result. A hash stands for whatever had to be cut."""
    latest = {key_of(override): override.lstrip("+").replace("'", "") for override in overrides}
    parts = [
        part
        for key, part in sorted(latest.items())
        if changes_result(key) and key not in without and part not in without
    ]
    kept = [re.sub(r"[^\w.=+~-]+", "_", re.sub("=.*/", "=", part)) for part in parts]
    while len(",".join(kept).encode()) > _MAX_LENGTH:
        # Groups, such as the model and the ablation, say most, so single settings go first.
        kept.remove(max(kept, key=lambda part: ("." in key_of(part), len(part))))
    if kept != parts:
        kept.append(hashlib.sha256(ascii(parts).encode()).hexdigest()[:8])
    return ",".join(kept)
