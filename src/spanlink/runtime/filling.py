"""Making an ONNX folder from a compact one's empty graphs, in numpy.

The graphs keep their large weights in a file of their own. That is filled from the pretrained
encoder and the folder's changes, so a first use needs neither torch nor transformers.
"""

import hashlib
import logging
import shutil
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from spanlink.errors import FileError, SpanlinkError, first_line, reporting_to, stop
from spanlink.files import read_json
from spanlink.settings import checking
from spanlink.store import model_folders as names
from spanlink.store.changes import TRANSFORMER, Array, changed, read_changes
from spanlink.store.checksums import write_checksums
from spanlink.store.spec import ClusteringSpec, EncoderSpec, GraphsSpec, SpecialIds
from spanlink.writing import replacing, write_json

logger = logging.getLogger(__name__)

PLAN_FILE, LEVELS_FILE, GRAPH_WEIGHTS = "plan.json", "levels.safetensors", "weights.bin"
PRETRAINED_FILE = "model.safetensors"


class Slot(BaseModel, frozen=True):
    """A place in the graphs' file of weights, and which of the model's weights goes there."""

    weight: str
    offset: int  # in bytes
    form: Literal["plain", "transposed", "int8"]
    rows: tuple[int, int] | None = None  # None: all
    scale_offset: int | None = None  # in int8: where each column's scale goes


class Plan(BaseModel, frozen=True):
    slots: list[Slot]
    embeddings: str  # the weight that is the table of embeddings
    pretrained: dict[str, str]  # the pretrained file's names for the weights that come from it
    sha256: str  # of those weights, in that order
    special_ids: SpecialIds


def in_int8(weight: Array, levels: Array, largest_step: int) -> tuple[Array, Array]:
    """A linear layer's matrix as steps, [n_inputs, n_outputs], and the scale of each output.

    The graph multiplies each input by its level, and the matrix makes up for that.
    """
    levelled = weight / levels
    scale = np.abs(levelled).max(axis=1).clip(min=1e-12) / np.float32(largest_step)
    return np.ascontiguousarray(np.rint(levelled / scale[:, None]).astype(np.int8).T), scale


def fill_graphs(folder: names.ModelFolder, target: Path, largest_step: int) -> None:
    """Write the ONNX folder of a compact one that has graphs."""
    assert isinstance(folder.spec, ClusteringSpec)
    graphs, encoder = folder.path / names.EMPTY_GRAPHS, folder.spec.encoder
    with reporting_to(stop, graphs / PLAN_FILE), checking(""):
        plan = Plan.model_validate(read_json(graphs / PLAN_FILE))
    logger.info("Fetching %s and preparing the model; this happens once", encoder.settings.name)
    pretrained = pretrained_file(encoder, PRETRAINED_FILE)
    if hash_of(pretrained, list(plan.pretrained.values())) != plan.sha256:
        cause = f"was trained on other weights than {encoder.settings.name} has now"
        raise FileError(folder.path, cause)
    changes, levels = read_changes(folder.path), load_file(graphs / LEVELS_FILE)
    slices = encoder.kept.slices() if encoder.kept else {}

    def weight_of(name: str) -> Array:
        if name not in plan.pretrained:
            return changes[name][""]
        before = read_array(pretrained, plan.pretrained[name])
        if own := slices.get(name.removeprefix(TRANSFORMER)):
            before = before.take(own[1], axis=own[0])
        return changed(before, changes.get(name, {}))

    with replacing(target) as temporary:
        temporary.mkdir()
        with (temporary / GRAPH_WEIGHTS).open("wb") as file:
            for slot in plan.slots:
                weight = weight_of(slot.weight)[slice(*slot.rows or [None])]
                if slot.scale_offset is not None:
                    weight, scale = in_int8(weight, levels[slot.weight], largest_step)
                    file.seek(slot.scale_offset)
                    file.write(scale.tobytes())
                file.seek(slot.offset)
                file.write((weight.T if slot.form == "transposed" else weight).tobytes())
        np.save(temporary / names.EMBEDDINGS_FILE, weight_of(plan.embeddings).astype(np.float16))
        for graph in graphs.glob("*.onnx"):
            shutil.copyfile(graph, temporary / graph.name)
        shutil.copyfile(
            pretrained_file(encoder, names.TOKENIZER_FILE), temporary / names.TOKENIZER_FILE
        )
        describe_graphs(temporary, plan.special_ids, largest_step)
        names.write_spec(temporary, folder.spec, names.ONNX)


def describe_graphs(folder: Path, special_ids: SpecialIds, largest_step: int | None) -> None:
    """Write an ONNX folder's `graphs.json`, and the checksums of the files that it has so far."""
    sizes = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
    graphs = GraphsSpec(special_ids=special_ids, largest_step=largest_step, sizes=sizes)
    write_json(folder / names.GRAPHS_FILE, graphs.model_dump())
    write_checksums(folder)


def pretrained_file(encoder: EncoderSpec, name: str) -> Path:
    """A file of the pretrained encoder, from its folder or from the hub."""
    if (path := Path(encoder.settings.name, name)).is_file():
        return path
    from huggingface_hub import hf_hub_download  # slow to load

    try:
        return Path(hf_hub_download(encoder.settings.name, name, revision=encoder.revision))
    except Exception as error:  # the hub's client raises many unrelated types
        raise SpanlinkError(
            f"cannot load the encoder {encoder.settings.name!r}: {first_line(error)}\n"
            "Its first use needs the hub; `spanlink export --onnx` writes a model that does not."
        ) from error


def read_array(path: Path, key: str) -> Array:
    """One weight, in float32. The file is opened each time, so that its pages do not add up."""
    try:
        with safe_open(path, "np") as file:
            return np.asarray(file.get_tensor(key), np.float32)
    except (SafetensorError, OSError) as error:
        raise FileError(path, f"cannot be read: {first_line(error)}") from error


def hash_of(path: Path, keys: list[str]) -> str:
    digest = hashlib.sha256()
    for key in keys:
        digest.update(read_array(path, key).data)
    return digest.hexdigest()
