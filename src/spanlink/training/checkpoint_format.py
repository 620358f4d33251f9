"""Checkpoints: Lightning's own, as plain data, without the weights that are still pretrained."""

import pickle
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from spanlink.errors import FileError, SpanlinkError, first_line

FORMAT_VERSION = 2  # version 1 has no blueprint, and no hash of what it leaves out
Checkpoint = dict[str, Any]

_WEIGHTS = {"state_dict", "current_model_state"}  # WeightAveraging adds the second


def pack(checkpoint: Checkpoint, left_out: Collection[str], **header: Any) -> None:
    """Take some weights out, and add spanlink's header."""
    for key in _WEIGHTS & checkpoint.keys():
        checkpoint[key] = {name: w for name, w in checkpoint[key].items() if name not in left_out}
    checkpoint["spanlink"] = {"format_version": FORMAT_VERSION, **header}


def unpack(checkpoint: Checkpoint, frozen: Collection[str], weights: Mapping[str, Tensor]) -> None:
    """Put back the frozen weights that it left out, from those of the module that is to load it."""
    if (version := checkpoint.get("spanlink", {}).get("format_version")) not in (1, FORMAT_VERSION):
        raise SpanlinkError(
            f"the checkpoint has format version {version}, "
            f"but this spanlink reads 1 to {FORMAT_VERSION}"
        )
    for key in _WEIGHTS & checkpoint.keys():
        whole = {name: weights[name] for name in frozen} | checkpoint[key]
        if differing := whole.keys() ^ weights.keys():
            raise SpanlinkError(f"the checkpoint does not fit this model at {min(differing)}")
        checkpoint[key] = whole


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a file without running anything in it."""
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except (RuntimeError, OSError, EOFError, TypeError, pickle.UnpicklingError) as error:
        cause = f"not a readable checkpoint; delete it to go on: {first_line(error):.120}"
        raise FileError(path, cause) from error
