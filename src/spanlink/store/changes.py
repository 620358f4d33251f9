"""What a compact folder holds: each trained weight, whole or as changes to the pretrained one.

A whole weight is stored under its name. A change is `NAME:steps` times `NAME:scale`, or `NAME:left`
times `NAME:right`, or the sum of both.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from spanlink.errors import FileError, first_line
from spanlink.store.model_folders import CHANGES_FILE

TRANSFORMER = "encoder.transformer."  # how the names of its weights begin, in a model

Array = NDArray[Any]
Parts = dict[str, Array]  # of one weight. That of a whole one is named ""


def read_changes(folder: Path) -> dict[str, Parts]:
    """The parts of each weight, by the weight's name."""
    try:
        arrays = load_file(folder / CHANGES_FILE)
    except (SafetensorError, OSError) as error:
        raise FileError(folder / CHANGES_FILE, f"cannot be read: {first_line(error)}") from error
    changes: dict[str, Parts] = defaultdict(dict)
    for key, array in arrays.items():
        name, _, part = key.partition(":")
        changes[name][part] = array
    return dict(changes)


def changed(weight: Array, parts: Parts) -> Array:
    """A weight after training, from the pretrained one. It returns that if there are no parts."""
    weight = parts.get("", weight)
    if "steps" in parts:
        weight = weight + parts["steps"] * parts["scale"]
    if "left" in parts:
        weight = weight + parts["left"].astype(np.float32) @ parts["right"].astype(np.float32)
    return weight
