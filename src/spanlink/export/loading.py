"""Opening a model in torch, and building its int8 graphs on first use."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch

from spanlink.encoders.batching import BatchingEngine
from spanlink.errors import SpanlinkError, first_line
from spanlink.export.compact import whole_folder
from spanlink.models.model import Model
from spanlink.models.storage import BUILDING, load_whole
from spanlink.runtime.cache import open_cached
from spanlink.runtime.onnx_model import OnnxModel, default_threads, graphs_name
from spanlink.store.model_folders import open_model_folder

logger = logging.getLogger(__name__)

Opened = TypeVar("Opened")


def load_in_torch(source: str | Path) -> Model:
    """Open a model with all its weights, in float32 on the CPU."""
    with BUILDING:
        return load_whole(whole_folder(source))


def load_fastest(
    source: str | Path, *, device: str | None, precision: str, threads: int | None = None
) -> Model | OnnxModel:
    """Like `load_for_speed`, but MBA in int8 runs wholly in onnxruntime."""
    place = _device(device, precision)
    model = load_in_torch(source).to(place)
    if place.type == "cpu" and precision != "float32":
        from spanlink.export.onnx_folder import has_onnx_head  # slow to load

        if has_onnx_head(model):
            return (
                _in_int8(model, source, precision, lambda path: OnnxModel(path, threads)) or model
            )
    return _with_engine(model, source, place, precision, threads)


def load_for_speed(source: str | Path, *, device: str | None, precision: str) -> Model:
    """Open a torch model to predict with.

    `precision` is float32, int8, or auto: an int8 encoder on a CPU, and mixed precision on a GPU.
    """
    place = _device(device, precision)
    return _with_engine(load_in_torch(source).to(place), source, place, precision, None)


def _with_engine(
    model: Model, source: str | Path, place: torch.device, precision: str, threads: int | None
) -> Model:
    encoder = None if model.asks_questions else model.transformer_encoder
    if precision == "int8" and (encoder is None or place.type != "cpu"):
        raise SpanlinkError("int8 is for a CPU, and for a model that reads each word just once")
    if encoder and place.type != "cpu":
        encoder.engine = BatchingEngine(encoder.transformer, mixed_precision=precision == "auto")
    elif encoder and precision != "float32":
        from spanlink.runtime.onnx_backend import OnnxEncoder  # which starts onnxruntime

        n_threads = threads or default_threads()
        if graph := _in_int8(model, source, precision, lambda path: OnnxEncoder(path, n_threads)):
            encoder.engine = lambda ids: torch.from_numpy(graph(ids.numpy()))
    return model


def _in_int8(
    model: Model, source: str | Path, precision: str, open_it: Callable[[Path], Opened]
) -> Opened | None:
    """Open a model's cached graphs. None if it has no int8 form, and need not have one."""
    from spanlink.export.onnx_folder import save_onnx

    def build(path: Path) -> None:
        logger.info("Building the int8 graphs; this happens once")
        save_onnx(model, path)

    try:
        with BUILDING:
            return open_cached(graphs_name(open_model_folder(source)), open_it, build)
    except SpanlinkError as error:
        if precision == "int8":
            raise
        logger.warning("%s; using float32", error)
        return None


def _device(name: str | None, precision: str) -> torch.device:
    if name is None:
        return torch.device("cuda" if precision != "int8" and torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SpanlinkError(f"cannot use the device {name!r}: {first_line(error):.100}") from error
