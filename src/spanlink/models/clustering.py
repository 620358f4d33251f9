"""An encoder and a mention-ranking network: the model of every clustering system."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Self

from torch import Tensor

from spanlink.devices import on_device
from spanlink.document import Document
from spanlink.encoders.encoder import Encoder
from spanlink.encoders.queries import QueryReader
from spanlink.encoders.recurrent import RecurrentEncoder
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.models.model import Model
from spanlink.models.torch_backend import TorchBackend
from spanlink.networks.catalogue import find_linker
from spanlink.networks.inputs import Inputs
from spanlink.networks.linker import Linker, Links
from spanlink.networks.ranker import Ranker
from spanlink.networks.reading import ReadingHeads
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import words_of
from spanlink.pipeline.steps import Pipeline
from spanlink.settings import checking
from spanlink.store.spec import ClusteringSpec, Decoding, ReadingSpec

_READER_FOLDER = "reader"


class ClusteringModel(Model):
    def __init__(
        self,
        encoder: Encoder,
        *,
        network: str,
        settings: dict[str, Any],
        genres: Sequence[str],
        singletons: bool,
        decoding: Decoding | None = None,
        reader: TransformerEncoder | None = None,
    ) -> None:
        """`network` names a `Linker`, and `settings` are its own arguments.

        A `reader` answers CorefQA's queries in the encoder's place.
        """
        super().__init__()
        self.encoder = encoder
        self.reader = reader
        sizes = {"word_size": encoder.size} | ({"reader_size": reader.size} if reader else {})
        with checking("model.network"):
            self.network: Linker[Any] = find_linker(network)(
                **sizes, n_genres=len(genres), **settings
            )
        self.reading: ReadingHeads | None = None
        self.merger: Ranker | None = None
        self.speaker_head: Ranker | None = None
        self.network_name = network
        self.settings = settings
        self.genres = list(genres)
        self.singletons = singletons
        self.decoding = decoding or Decoding()

    def add_reading(self, spec: ReadingSpec) -> None:
        """Give the model untrained reading heads."""
        self.reading = ReadingHeads(self.encoder.size, spec)

    def forward(self, passage: Passage) -> Links:
        return self.link(passage, *self.encoder.encode(passage.segments))

    def informed(self, words: Tensor) -> Tensor:
        """The encoder's vectors as the network reads them, with what any reading heads know."""
        return self.reading.informed(words) if self.reading else words

    def link(
        self,
        passage: Passage,
        words: Tensor,
        embeddings: Tensor | None = None,
        *,
        losses: Collection[str] = (),
    ) -> Links:
        """Run the network on what the encoder gave for a passage."""
        inputs = Inputs.of(passage, self.genres, words.device)
        inputs.embeddings, inputs.losses = embeddings, losses
        if losses and (analysis := passage.document.analysis) and analysis.parents:
            start, end = words_of(passage.segments)
            inputs.parents = on_device(analysis.parents[start:end], words.device) - start
        inputs.reader = self._query_reader(passage)
        links: Links = self.network(self.informed(words), inputs)
        return links

    @property
    def transformer_encoder(self) -> TransformerEncoder | None:
        if self.reader or not isinstance(self.encoder, TransformerEncoder):
            return None
        return self.encoder

    @property
    def asks_questions(self) -> bool:
        return self.network.asks_questions

    def backend(self) -> TorchBackend:
        return TorchBackend(
            self.encoder, self.network, self.link, self.reading, self.merger, self.speaker_head
        )

    def pipeline(self, *, window: int | None = None) -> Pipeline:
        return Pipeline(self.backend(), self.decoding, window, self.singletons)

    def cache_in(self, root: Path) -> None:
        self.encoder.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        self.encoder.fill_cache(document)

    def save(self, folder: Path) -> ClusteringSpec:
        return ClusteringSpec(
            encoder=self.encoder.save_within(folder),
            network=self.network_name,
            settings=self.settings,
            genres=self.genres,
            singletons=self.singletons,
            **dict(self.decoding),
            reader=self.reader.save_within(folder / _READER_FOLDER) if self.reader else None,
            reading=self.reading.spec if self.reading else None,
            merger=self.merger.spec if self.merger else None,
            speaker_head=self.speaker_head.spec if self.speaker_head else None,
        )

    @classmethod
    def restore(cls, spec: ClusteringSpec, folder: Path) -> Self:
        kind = RecurrentEncoder if spec.encoder.settings.lstm_layers else TransformerEncoder
        reader = None
        if spec.reader:
            reader = TransformerEncoder.restore(spec.reader, folder / _READER_FOLDER)
        return cls.around(kind.restore(spec.encoder, folder), spec, reader)

    @classmethod
    def around(
        cls, encoder: Encoder, spec: ClusteringSpec, reader: TransformerEncoder | None = None
    ) -> Self:
        """The model that `spec` describes, on an encoder that is already loaded."""
        model = cls(
            encoder,
            network=spec.network,
            settings=spec.settings,
            genres=spec.genres,
            singletons=spec.singletons,
            decoding=spec.decoding,
            reader=reader,
        )
        if spec.reading:
            model.add_reading(spec.reading)
        if spec.merger:
            model.merger = Ranker(spec.merger)
        if spec.speaker_head:
            model.speaker_head = Ranker(spec.speaker_head)
        return model

    def _query_reader(self, passage: Passage) -> QueryReader | None:
        document, segments = passage.document, passage.segments
        if self.reader is None:
            return self.encoder.query_reader(document, segments)
        windows = self.reader.segmenter(document, words_of(segments))
        return self.reader.query_reader(document, windows)
