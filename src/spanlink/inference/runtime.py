"""Loading a model to predict with, on the fastest path that its device has."""

import logging
from pathlib import Path

import torch

from spanlink.encoding.batching import BatchingEngine
from spanlink.encoding.encoder import Encoder
from spanlink.errors import SpanlinkError, first_line
from spanlink.files import cache_folder
from spanlink.inference.clustering import ClusteringModel
from spanlink.inference.folder import WEIGHTS, load_model, whole_folder
from spanlink.inference.model import Model

logger = logging.getLogger(__name__)


def load_for_speed(source: str | Path, *, device: str | None, precision: str) -> Model:
    """`precision` is float32, int8, or auto: int8 on a CPU, and mixed precision on a GPU."""
    place = _device(device, prefer_gpu=precision != "int8")
    folder = whole_folder(source)
    model = load_model(folder).to(place)
    encoder = _swappable_encoder(model)
    if precision == "int8" and (encoder is None or place.type != "cpu"):
        raise SpanlinkError("int8 is for a CPU, and for a model that reads each word just once")
    if encoder and place.type != "cpu":
        encoder.engine = BatchingEngine(encoder.transformer, mixed_precision=precision == "auto")
    elif encoder and precision != "float32":
        try:
            _use_int8(encoder, folder)
        except SpanlinkError as error:
            if precision == "int8":
                raise
            logger.warning("%s; using float32", error)
    return model


def weights_id(source: str | Path) -> str:
    """It changes when a model's weights do, and takes no time to read them."""
    weights = (whole_folder(source) / WEIGHTS).resolve()
    status = weights.stat()
    return f"{weights} {status.st_size} {status.st_mtime_ns} {status.st_ino}"


def _swappable_encoder(model: Model) -> Encoder | None:
    if isinstance(model, ClusteringModel) and isinstance(model.encoder, Encoder):
        return None if model.network.asks_questions else model.encoder
    return None


def _use_int8(encoder: Encoder, folder: Path) -> None:
    from spanlink.encoding.int8 import Int8Engine  # onnxruntime is slow to load

    encoder.engine = Int8Engine(encoder, cache_folder() / "int8", weights_id(folder))


def _device(name: str | None, *, prefer_gpu: bool) -> torch.device:
    if name is None:
        return torch.device("cuda" if prefer_gpu and torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SpanlinkError(f"cannot use the device {name!r}: {first_line(error):.100}") from error
