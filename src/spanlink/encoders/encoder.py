"""What a clustering model asks of its encoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Self

from torch import Tensor, nn

from spanlink.document import Document
from spanlink.encoders.queries import QueryReader
from spanlink.pipeline.segments import Segment
from spanlink.store.spec import EncoderSettings, EncoderSpec

FOLDER = "encoder"  # within a model folder


class Encoder(nn.Module, ABC):
    settings: EncoderSettings
    size: int  # of a word's vector

    @property
    def word_shape(self) -> tuple[int, int]:
        """How many vectors `encode` gives for each word, and their size."""
        return 2 if self.settings.lstm_layers else 1, self.size

    @abstractmethod
    def segment(self, document: Document) -> list[Segment]: ...

    @abstractmethod
    def encode(self, segments: Sequence[Segment]) -> tuple[Tensor, ...]:
        """Each word's state and, from the LSTM, its embedding too. Each is [n_words, size]."""

    @abstractmethod
    def save_within(self, folder: Path) -> EncoderSpec:
        """Write all but the weights into a model folder."""

    @classmethod
    @abstractmethod
    def restore(cls, spec: EncoderSpec, folder: Path) -> Self:
        """The encoder of a model folder, before its weights are loaded."""

    def query_reader(self, document: Document, segments: Sequence[Segment]) -> QueryReader | None:
        """A way to read the segments again under a question, if this encoder has one."""
        return None

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        """Yield the same documents. Those of up to `max_words` may be encoded early, in batches."""
        return iter(documents)

    def remembering(self) -> AbstractContextManager[None]:
        """A block in which no weight changes, so that a segment need be encoded only once."""
        return nullcontext()

    def cache_in(self, root: Path) -> None:
        """From now on, keep the output of any frozen layers under `root`."""

    def fill_cache(self, document: Document) -> None:
        """Put the document's frozen features into the cache, if one is open."""
