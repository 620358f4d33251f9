"""What every system's model can do."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

from torch import nn

from spanlink.document import Document
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import SpanlinkError
from spanlink.pipeline.steps import Pipeline
from spanlink.store.spec import Decoding, ModelSpec


class Model(nn.Module, ABC):
    task = "clusters"  # the name of the task that it is made for
    singletons = False  # whether it predicts entities of one mention
    decoding = Decoding()
    seen: frozenset[str] = frozenset()  # hashes of the labelled documents that it has learned from

    @property
    def setting(self) -> str:
        """On GAP, whether the model is shown the names A and B."""
        return "snippet-context"

    @property
    def transformer_encoder(self) -> TransformerEncoder | None:
        """The encoder, if it is the model's one transformer. Export and distillation need that."""
        return None

    @property
    def asks_questions(self) -> bool:
        """Whether it reads the text again for each mention, as CorefQA does."""
        return False

    def predict(self, document: Document) -> Document:
        """A copy of `document` that holds the model's clusters in place of its own."""
        return self.pipeline().predict(document)

    def pipeline(self, *, window: int | None = None) -> Pipeline:
        """The pipeline that finds the entities of any text with this model."""
        raise SpanlinkError("this model answers GAP rows alone; use it with `spanlink evaluate`")

    def cache_in(self, root: Path) -> None:
        """From now on, keep whatever training cannot change under `root`."""

    def fill_cache(self, document: Document) -> None:
        """Compute the document's share of that now."""

    @abstractmethod
    def save(self, folder: Path) -> ModelSpec:
        """Write all files but the weights and `model.json`, and return the latter's content."""

    @classmethod
    @abstractmethod
    def restore(cls, spec: Any, folder: Path) -> Self:
        """The model that `save` described, before its weights are loaded."""
