"""torch's ONNX exporter, without its noise."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn


@torch.no_grad()
def export_graph(
    module: nn.Module,
    example: tuple[Tensor, ...],
    dynamic_shapes: Sequence[Any],
    path: Path,
    output_names: Sequence[str] | None = None,
) -> None:
    """Write a module as one ONNX file."""
    with _quiet_exporter():
        program = torch.onnx.export(
            module,
            example,
            opset_version=20,
            dynamic_shapes=list(dynamic_shapes),
            output_names=output_names,
            verbose=False,
        )
    assert program
    for node in program.model.graph:  # which would name this machine's folders
        node.metadata_props.clear()
    program.save(path, external_data=False)


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
