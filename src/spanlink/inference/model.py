"""What every system's model can do."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from inspect import isabstract
from pathlib import Path
from typing import Any, Self

from torch import nn

from spanlink.document import Cluster, Document
from spanlink.errors import SpanlinkError

Description = dict[str, Any]


class Model(nn.Module, ABC):
    task = "clusters"

    @property
    def setting(self) -> str:
        """On GAP, whether the model is shown the names A and B."""
        return "snippet-context"

    def predict(self, document: Document) -> Document:
        """A copy of `document` that holds the model's clusters in place of its own."""
        return document.with_clusters(self.find_clusters(document) if document.words else ())

    @abstractmethod
    def find_clusters(self, document: Document) -> tuple[Cluster, ...]:
        """The clusters of a document that has words."""

    @abstractmethod
    def cache_in(self, root: Path) -> None:
        """From now on, keep whatever training cannot change under `root`."""

    @abstractmethod
    def fill_cache(self, document: Document) -> None: ...

    @abstractmethod
    def save(self, folder: Path) -> Description:
        """Write any files but the weights, and return the plain data that `restore` takes."""

    @classmethod
    @abstractmethod
    def restore(cls, description: Description, folder: Path) -> Self:
        """The model that `save` described, before its weights are loaded."""


def find_subclass(base: type, name: str) -> Any:
    """A class that a file names. Only `base`'s subclasses count, so a file can run nothing else."""
    package = importlib.import_module(base.__module__.rpartition(".")[0])
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    known = {cls.__name__: cls for cls in _subclasses(base) if not isabstract(cls)}
    if name not in known:
        raise SpanlinkError(
            f"unknown {base.__name__} {name!r}; there are {', '.join(sorted(known))}"
        )
    return known[name]


def _subclasses(base: type) -> Iterator[type]:
    direct: list[type] = base.__subclasses__()
    for subclass in direct:
        yield subclass
        yield from _subclasses(subclass)
