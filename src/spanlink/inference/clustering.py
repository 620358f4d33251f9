"""An encoder and a mention-ranking network: the model of every clustering system."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from spanlink.document import Cluster, Document, Span, sort_clusters
from spanlink.encoding.batching import BatchingEngine
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.inputs import Inputs, Segment, make_inputs
from spanlink.encoding.queries import QueryReader
from spanlink.encoding.recurrent import RecurrentEncoder
from spanlink.encoding.storage import restore_any_encoder, save_any_encoder
from spanlink.inference.given import GivenMentions
from spanlink.inference.model import Description, Model, find_subclass
from spanlink.inference.names import NameAnchors
from spanlink.inference.windows import link_windows
from spanlink.networks.decoding import Entity, choose, join
from spanlink.networks.linker import Linker, Links
from spanlink.settings import checking

WINDOW = 4500  # words. The longest documents of CoNLL-2012 and LitBank fit in one
_DOCUMENTS_AHEAD = 32


class ClusteringModel(Model):
    def __init__(
        self,
        encoder: Encoder | RecurrentEncoder,
        *,
        network: str,
        settings: dict[str, Any],
        genres: Sequence[str],
        singletons: bool,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        with checking("model.network"):
            self.network: Linker[Any] = find_subclass(Linker, network)(
                word_size=encoder.size, n_genres=len(genres), **settings
            )
        self.settings = settings
        self.genres = list(genres)
        self.singletons = singletons

    def forward(self, document: Document, segments: Sequence[Segment]) -> Links:
        links: Links = self.network(*self.read(document, segments))
        return links

    def read(self, document: Document, segments: Sequence[Segment]) -> tuple[Tensor, Inputs]:
        """The network's arguments."""
        inputs = make_inputs(document, segments, self.genres)
        if isinstance(self.encoder, Encoder):
            words = self.encoder(segments)
            inputs.reader = QueryReader(self.encoder, document, segments)
        else:
            words, inputs.embeddings = self.encoder(segments)
        return words, inputs.to(words.device)

    def find_clusters(self, document: Document) -> tuple[Cluster, ...]:
        return sort_clusters(self.find_entities(document, singletons=self.singletons))

    @torch.inference_mode()
    def find_entities(
        self,
        document: Document,
        *,
        singletons: bool,
        threshold: float = 0,
        mentions: Collection[Span] | None = None,
        window: int | None = None,
        on_progress: Callable[[int], None] = lambda n_words: None,
    ) -> list[Entity]:
        """Those of a document that has words, among the given `mentions` if there are any."""
        window = window or WINDOW
        given = GivenMentions(mentions, self.network.max_width)
        segments = self.encoder.segmenter(document)
        if len(document.words) <= window or self.network.asks_questions:
            words, inputs = self.read(document, segments)
            choices = given.restore(choose(self.network(words, given.mark(inputs))))
            return join(choices, singletons=singletons, threshold=threshold)

        anchors = NameAnchors(document, threshold=threshold)
        inputs = given.mark(make_inputs(document, segments, self.genres))
        windows = link_windows(document, inputs, self._vectors(segments), self.network, window)
        for new_words, choices in windows:
            anchors.add_window(new_words, given.restore(choices))
            on_progress(new_words.end)
        return anchors.entities(singletons=singletons)

    def reading_ahead(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The same documents. An engine that gains from batches gets to see each batch first."""
        engine = getattr(self.encoder, "engine", None)
        if not isinstance(engine, BatchingEngine):
            yield from documents
            return
        remaining = iter(documents)
        while batch := list(islice(remaining, _DOCUMENTS_AHEAD)):
            short = (document for document in batch if 0 < len(document.words) <= WINDOW)
            engine.prepare([s.subword_ids for d in short for s in self.encoder.segmenter(d)])
            yield from batch

    def _vectors(self, segments: Sequence[Segment]) -> Iterator[Tensor]:
        """Of one segment at a time, [n_words, 1 or 2, size]."""
        for segment in segments:
            encoded = self.encoder([segment])
            yield torch.stack(encoded if isinstance(encoded, tuple) else [encoded], dim=1)

    def cache_in(self, root: Path) -> None:
        if isinstance(self.encoder, Encoder):
            self.encoder.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        if isinstance(self.encoder, Encoder):
            self.encoder.fill_cache(self.encoder.segmenter(document))

    def save(self, folder: Path) -> Description:
        encoder = save_any_encoder(self.encoder, folder / "encoder")
        return {"encoder": encoder, **self.describe_network()}

    def describe_network(self) -> Description:
        return {
            "network": type(self.network).__name__,
            "settings": self.settings,
            "genres": self.genres,
            "singletons": self.singletons,
        }

    @classmethod
    def restore(cls, description: Description, folder: Path) -> Self:
        encoder = restore_any_encoder(description["encoder"], folder / "encoder")
        return cls(**{**description, "encoder": encoder})
