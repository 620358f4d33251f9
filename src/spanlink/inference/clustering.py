"""An encoder and a mention-ranking network: the model of every clustering system."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from spanlink.document import Cluster, Document
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.inputs import Inputs, Segment, make_inputs
from spanlink.encoding.queries import QueryReader
from spanlink.encoding.recurrent import RecurrentEncoder
from spanlink.encoding.storage import restore_any_encoder, save_any_encoder
from spanlink.inference.model import Description, Model, find_subclass
from spanlink.networks.decoding import decode
from spanlink.networks.linker import Linker, Links
from spanlink.settings import checking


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

    @torch.inference_mode()
    def find_clusters(self, document: Document) -> tuple[Cluster, ...]:
        return decode(self(document, self.encoder.segmenter(document)), singletons=self.singletons)

    def cache_in(self, root: Path) -> None:
        if isinstance(self.encoder, Encoder):
            self.encoder.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        if isinstance(self.encoder, Encoder):
            self.encoder.fill_cache(self.encoder.segmenter(document))

    def save(self, folder: Path) -> Description:
        return {
            "encoder": save_any_encoder(self.encoder, folder / "encoder"),
            "network": type(self.network).__name__,
            "settings": self.settings,
            "genres": self.genres,
            "singletons": self.singletons,
        }

    @classmethod
    def restore(cls, description: Description, folder: Path) -> Self:
        encoder = restore_any_encoder(description["encoder"], folder / "encoder")
        return cls(**{**description, "encoder": encoder})
