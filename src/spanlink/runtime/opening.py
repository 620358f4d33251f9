"""The one way to open a model: on the fastest path that its device has."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

from spanlink.document import Document
from spanlink.errors import FileError, SpanlinkError, require_full_install
from spanlink.files import cache_folder
from spanlink.pipeline.steps import Pipeline
from spanlink.runtime.cache import open_cached
from spanlink.runtime.onnx_model import OnnxModel, graphs_name
from spanlink.store.model_folders import EMPTY_GRAPHS, ONNX, ModelFolder, open_model_folder
from spanlink.store.spec import Decoding

Precision = Literal["auto", "int8", "float32"]


class Predictor(Protocol):
    task: str
    singletons: bool
    decoding: Decoding

    @property
    def setting(self) -> str: ...

    def pipeline(self, *, window: int | None = None) -> Pipeline: ...

    def predict(self, document: Document) -> Document: ...


def open_predictor(
    source: str | Path, *, device: str | None, precision: Precision, threads: int | None = None
) -> Predictor:
    """Open a model to predict with.

    MBA in int8 on a CPU needs torch only on its first use, to build its graphs, and not even then
    if its folder brings them.
    """
    folder = open_model_folder(source)
    if folder.format_version == ONNX:
        if precision == "float32" or device not in (None, "cpu"):
            raise SpanlinkError(f"{source} is an ONNX folder, which runs in int8 on a CPU")
        return OnnxModel(folder.path, threads)
    is_on_cpu = device == "cpu" or (device is None and (precision == "int8" or not _may_have_gpu()))
    if is_on_cpu and precision != "float32":
        if (folder.path / EMPTY_GRAPHS).is_dir():
            return open_cached(
                graphs_name(folder), lambda path: OnnxModel(path, threads), partial(_fill, folder)
            )
        with suppress(FileError):
            return OnnxModel(cache_folder() / graphs_name(folder), threads)
    require_full_install("torch", f"opening {source} in this way")
    from spanlink.export.loading import load_fastest  # torch is slow to load

    return load_fastest(folder.path, device=device, precision=precision, threads=threads)


def open_ensemble(sources: Sequence[str | Path], *, precision: Precision) -> Predictor:
    """Open several clustering models that answer as one."""
    require_full_install("torch", "an ensemble")
    from spanlink.export.loading import load_for_speed  # torch is slow to load
    from spanlink.models.ensemble import together

    return together(
        [load_for_speed(source, device=None, precision=precision) for source in sources]
    )


def own_precision(source: str | Path) -> Precision:
    """That in which a model is stored: int8 for an ONNX folder, and otherwise float32."""
    return "int8" if open_model_folder(source).format_version == ONNX else "float32"


def _fill(folder: ModelFolder, target: Path) -> None:
    from spanlink.runtime.filling import fill_graphs  # only a first use needs these
    from spanlink.runtime.sessions import largest_int8_step

    fill_graphs(folder, target, largest_int8_step())


def _may_have_gpu() -> bool:
    if find_spec("torch") is None:
        return False
    return any(map(shutil.which, ("nvidia-smi", "rocm-smi"))) or Path("/dev/nvidiactl").exists()
