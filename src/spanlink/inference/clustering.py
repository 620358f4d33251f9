"""An encoder and a mention-ranking network: the model of MBA and of C2F-Coref."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch

from spanlink.document import Cluster, Document
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.inputs import Segment, make_inputs
from spanlink.encoding.storage import restore_encoder, save_encoder
from spanlink.inference.model import Description, Model, find_subclass
from spanlink.networks.decoding import decode
from spanlink.networks.linker import Linker, Links
from spanlink.settings import checking


class ClusteringModel(Model):
    def __init__(
        self,
        encoder: Encoder,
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
        words = self.encoder(segments)
        inputs = make_inputs(document, segments, self.genres).to(words.device)
        links: Links = self.network(words, inputs)
        return links

    @torch.inference_mode()
    def find_clusters(self, document: Document) -> tuple[Cluster, ...]:
        return decode(self(document, self.encoder.segmenter(document)), singletons=self.singletons)

    def cache_in(self, root: Path) -> None:
        self.encoder.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        self.encoder.fill_cache(self.encoder.segmenter(document))

    def save(self, folder: Path) -> Description:
        return {
            "encoder": save_encoder(self.encoder, folder / "encoder"),
            "network": type(self.network).__name__,
            "settings": self.settings,
            "genres": self.genres,
            "singletons": self.singletons,
        }

    @classmethod
    def restore(cls, description: Description, folder: Path) -> Self:
        encoder = restore_encoder(description["encoder"], folder / "encoder")
        return cls(**{**description, "encoder": encoder})
