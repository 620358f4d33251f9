"""A model that runs wholly in onnxruntime, and the place of its graphs in the cache."""

import os
from contextlib import suppress
from pathlib import Path

from spanlink.document import Document
from spanlink.errors import FileError, SpanlinkError
from spanlink.pipeline.steps import Pipeline
from spanlink.store.model_folders import ModelFolder, open_model_folder
from spanlink.store.spec import ClusteringSpec

_GRAPHS_VERSION = 4  # raise it when cached graphs should be built anew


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
        self._backend = OnnxBackend(folder, spec, threads or default_threads())
        self.singletons, self.decoding = spec.singletons, spec.decoding

    def pipeline(self, *, window: int | None = None) -> Pipeline:
        return Pipeline(self._backend, self.decoding, window, self.singletons)

    def with_threads(self, threads: int) -> "OnnxModel":
        """The model opened again, or this very one if its folder has since changed or gone."""
        with suppress(SpanlinkError):
            if open_model_folder(self._folder).stamp == self._stamp:
                return OnnxModel(self._folder, threads)
        return self

    def predict(self, document: Document) -> Document:
        """A copy of `document` that holds the model's clusters in place of its own."""
        return self.pipeline().predict(document)


def graphs_name(folder: ModelFolder) -> str:
    """The place of a model's graphs within the cache."""
    return f"int8/{folder.stamp}-{_GRAPHS_VERSION}"


def default_threads() -> int:
    """`OMP_NUM_THREADS`, or else the cores that this process may use."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
