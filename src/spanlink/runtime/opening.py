"""Opening a model to predict with, on the fastest path that its device has."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal, Protocol

from spanlink.document import Document
from spanlink.errors import FileError, SpanlinkError
from spanlink.files import cache_folder
from spanlink.pipeline.steps import Pipeline
from spanlink.store.model_folders import ONNX, ModelFolder, open_model_folder
from spanlink.store.spec import ClusteringSpec

Precision = Literal["auto", "int8", "float32"]

_GRAPHS_VERSION = 3  # raise it when cached graphs should be built anew


class Predictor(Protocol):
    task: str
    singletons: bool
    language: str

    @property
    def setting(self) -> str: ...

    def pipeline(self, *, window: int | None = None) -> Pipeline: ...

    def predict(self, document: Document) -> Document: ...


class OnnxModel:
    """The model of an ONNX folder."""

    task = "clusters"
    setting = "snippet-context"

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        from spanlink.runtime.onnx_backend import OnnxBackend  # which starts onnxruntime

        opened = open_model_folder(folder)
        if not isinstance(spec := opened.spec, ClusteringSpec):
            raise FileError(folder, "holds no clustering model")
        self._folder, self._stamp = folder.absolute(), opened.stamp
        self._spec, self._backend = spec, OnnxBackend(folder, spec, threads or default_threads())
        self.singletons, self.language = spec.singletons, spec.language

    def pipeline(self, *, window: int | None = None) -> Pipeline:
        names = ("link_bias", "singleton_bias", "calibration", "language", "english_rules")
        return Pipeline(self._backend, window=window, **{n: getattr(self._spec, n) for n in names})

    def with_threads(self, threads: int) -> "OnnxModel":
        """The model opened again, or this very one if its folder has since changed or gone."""
        with suppress(SpanlinkError):
            if open_model_folder(self._folder).stamp == self._stamp:
                return OnnxModel(self._folder, threads)
        return self

    def predict(self, document: Document) -> Document:
        """A copy of `document` that holds the model's clusters in place of its own."""
        return document.with_clusters(
            self.pipeline().find_entities(document, singletons=self.singletons)
        )


def open_predictor(
    source: str | Path, *, device: str | None, precision: Precision, threads: int | None = None
) -> Predictor:
    """MBA in int8 on a CPU needs torch only on its first use, to build its graphs."""
    folder = open_model_folder(source)
    if folder.format_version == ONNX:
        if precision == "float32" or device not in (None, "cpu"):
            raise SpanlinkError(f"{source} is an ONNX folder, which runs in int8 on a CPU")
        return OnnxModel(folder.path, threads)
    is_on_cpu = device == "cpu" or (device is None and (precision == "int8" or not _may_have_gpu()))
    if is_on_cpu and precision != "float32":
        with suppress(FileError):
            return OnnxModel(cache_folder() / graphs_name(folder), threads)
    from spanlink.inference import load_fastest  # torch is slow to load

    return load_fastest(folder.path, device=device, precision=precision, threads=threads)


def graphs_name(folder: ModelFolder) -> str:
    """The place of a model's graphs within the cache."""
    return f"int8/{folder.stamp}-{_GRAPHS_VERSION}"


def _may_have_gpu() -> bool:
    return any(map(shutil.which, ("nvidia-smi", "rocm-smi"))) or Path("/dev/nvidiactl").exists()


def default_threads() -> int:
    """`OMP_NUM_THREADS`, or else the cores that this process may use."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
