"""Saving a model as a whole folder, and loading it from one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from spanlink.encoders.lora import merged_weights
from spanlink.errors import FileError
from spanlink.models.clustering import ClusteringModel
from spanlink.models.model import Model
from spanlink.models.pronouns.attention_heuristic import AttentionHeuristicModel
from spanlink.models.pronouns.mention_scorer import MentionScorerModel
from spanlink.models.pronouns.parallelism import ParallelismModel
from spanlink.models.weights import load_weights, read_weights, write_weights
from spanlink.store.model_folders import SPEC_FILE, WEIGHTS_FILE, WHOLE, ModelFolder, write_spec
from spanlink.store.seen import write_seen
from spanlink.writing import replacing

_MODELS: dict[str, type[Model]] = {
    model.__name__: model
    for model in (ClusteringModel, MentionScorerModel, AttentionHeuristicModel, ParallelismModel)
}


# transformers and torch's exporter patch shared state as they work, so threads take turns.
BUILDING = threading.RLock()
_RANDOM_FILLS = (nn.init.normal_, nn.init.uniform_, nn.init.kaiming_uniform_)


class _NoRandomWeights(TorchFunctionMode):
    """Saves the time of drawing weights that will be replaced. It holds in this thread alone."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func in _RANDOM_FILLS:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs or {})


def save_model(model: Model, folder: Path) -> None:
    """Replace `folder` with the model, any LoRA adapters merged into their matrices."""
    with replacing(folder) as temporary:
        temporary.mkdir()
        write_spec(temporary, model.save(temporary), WHOLE)
        write_weights(merged_weights(model), temporary / WEIGHTS_FILE)
        write_seen(temporary, model.seen)


def without_weights(folder: ModelFolder) -> Model:
    """A whole folder's model, whose weights are still to be loaded."""
    with restoring(folder.path), _NoRandomWeights():
        return _MODELS[folder.spec.class_name].restore(folder.spec, folder.path)


def load_whole(folder: ModelFolder) -> Model:
    model = without_weights(folder)
    load_weights(model, read_weights(folder.path / WEIGHTS_FILE), folder.path / WEIGHTS_FILE)
    model.seen = folder.seen
    return model.eval()


@contextmanager
def restoring(folder: Path) -> Iterator[None]:
    """Build a folder's model without touching the random state, and blame faults on its files."""
    try:
        with BUILDING, torch.random.fork_rng(devices=[]):
            yield
    except OSError as error:
        raise FileError(
            Path(error.filename or folder), f"cannot be read: {error.strerror}"
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(folder / SPEC_FILE, f"has a missing or invalid setting: {error}") from error
