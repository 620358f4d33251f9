"""Giving a compact folder its graphs, without their large weights, for `runtime.filling`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.external_data_helper import set_external_data
from safetensors import safe_open
from safetensors.numpy import save

from spanlink.encoders.pretrained import vocabulary_of
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_in_torch
from spanlink.export.onnx_folder import has_onnx_head, save_onnx
from spanlink.runtime import filling
from spanlink.runtime.filling import Plan, Slot
from spanlink.store import model_folders as names
from spanlink.store.changes import TRANSFORMER, Array, read_changes
from spanlink.store.spec import ClusteringSpec
from spanlink.writing import replacing, write_json

_LARGE = 10_000  # numbers. A smaller weight stays in its graph
_ALIGNMENT = 2**16  # bytes, so that the runtime can map each weight on any system


def add_empty_graphs(path: Path) -> None:
    """Add the graphs to a compact folder of MBA. Its encoder must have a safetensors file."""
    spec, model = names.open_model_folder(path).spec, load_in_torch(path)
    encoder = model.transformer_encoder
    if not (has_onnx_head(model) and encoder and isinstance(spec, ClusteringSpec)):
        raise SpanlinkError("only MBA on a transformer has graphs")
    weights = {name: weight.numpy() for name, weight in model.state_dict().items()}
    with TemporaryDirectory() as name, replacing(path / names.EMPTY_GRAPHS) as target:
        save_onnx(model, full := Path(name, "full"))
        target.mkdir()
        emptier = _Emptier(weights)
        for graph in sorted(full.glob("*.onnx")):
            onnx.save(emptier.emptied(onnx.load(graph)), target / graph.name)
        (target / filling.LEVELS_FILE).write_bytes(save(emptier.levels))

        table = encoder.transformer.get_input_embeddings().weight
        (embeddings,) = (name for name, weight in model.named_parameters() if weight is table)
        whole = {name for name, parts in read_changes(path).items() if "" in parts}
        needed = sorted({embeddings, *(slot.weight for slot in emptier.slots)} - whole)
        file = filling.pretrained_file(spec.encoder, filling.PRETRAINED_FILE)
        keys = _pretrained_keys(file, needed, encoder.transformer.base_model_prefix)
        plan = Plan(
            slots=emptier.slots,
            embeddings=embeddings,
            pretrained=dict(zip(needed, keys, strict=True)),
            sha256=filling.hash_of(file, keys),
            special_ids=vocabulary_of(encoder.tokenizer).special,
        )
        write_json(target / filling.PLAN_FILE, plan.model_dump(mode="json", exclude_none=True))


class _Emptier:
    """Takes the large weights out of graphs, and notes how to put them back."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights, self._size = weights, 0
        self.slots: list[Slot] = []
        self.levels: dict[str, Array] = {}

    def emptied(self, model: onnx.ModelProto) -> onnx.ModelProto:
        tensors = {tensor.name: tensor for tensor in model.graph.initializer}
        makers = {node.output[0]: node for node in model.graph.node}
        for node in model.graph.node:
            if node.op_type == "DynamicQuantizeMatMul":
                levelled, steps, scale = node.input[:3]
                weight = f"encoder.{steps.removesuffix('.steps')}.weight"
                self.levels[weight] = numpy_helper.to_array(tensors[makers[levelled].input[1]])
                offset, scale_offset = (self._take_out(tensors.pop(n)) for n in (steps, scale))
                self.slots.append(
                    Slot(weight=weight, offset=offset, form="int8", scale_offset=scale_offset)
                )
        for tensor in tensors.values():
            array = numpy_helper.to_array(tensor)
            if array.size >= _LARGE and (slot := next(self._sources_of(array), None)):
                self.slots.append(slot)
                self._take_out(tensor)
        return model

    def _sources_of(self, array: Array) -> Iterator[Slot]:
        """The weights, or equal parts of their rows, that a graph's matrix is a copy of."""
        for form in ("plain", "transposed"):
            wanted = array if form == "plain" else array.T
            for name, weight in self._weights.items():
                if weight.shape[1:] == wanted.shape[1:] and weight.ndim == 2:
                    for start in range(0, len(weight), len(wanted)):
                        if np.array_equal(weight[start : (end := start + len(wanted))], wanted):
                            yield Slot(weight=name, offset=self._size, form=form, rows=(start, end))

    def _take_out(self, tensor: onnx.TensorProto) -> int:
        """Point a tensor at the next free place in the file of weights, and return that."""
        offset, length = self._size, len(tensor.raw_data)
        set_external_data(tensor, filling.GRAPH_WEIGHTS, offset, length)
        tensor.ClearField("raw_data")
        self._size += length + -length % _ALIGNMENT
        return offset


def _pretrained_keys(file: Path, weights: list[str], prefix: str) -> list[str]:
    """The key of each weight in the pretrained file.

    A pretrained file has a prefix such as `roberta.` if it holds a language model's head too.
    """
    with safe_open(file, "np") as opened:
        known = set(opened.keys())
    own = (name.removeprefix(TRANSFORMER) for name in weights)
    return [key if key in known else f"{prefix}.{key}" for key in own]
