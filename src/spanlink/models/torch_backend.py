"""The pipeline's Backend for a model that runs in torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch

from spanlink.document import Document
from spanlink.encoders.encoder import Encoder
from spanlink.networks.linker import Linker, Links
from spanlink.pipeline.backend import Floats, ScoredSpans
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import Segment


class TorchBackend:
    def __init__(self, encoder: Encoder, network: Linker[Any], link: Callable[..., Links]) -> None:
        """`link` runs the network on a passage, and on what the encoder gave for it."""
        self._encoder, self._network, self._link = encoder, network, link
        self.max_width = network.max_width
        self.needs_whole_text = network.asks_questions

    def segment(self, document: Document) -> list[Segment]:
        return self._encoder.segment(document)

    @torch.inference_mode()
    def encode(self, segments: Sequence[Segment]) -> Floats:
        """Encode the words as [n_words, 1 or 2, size]: their states, then any embeddings."""
        return torch.stack(self._encoder.encode(segments), dim=1).float().numpy(force=True)

    @torch.inference_mode()
    def link(self, vectors: Floats, passage: Passage) -> ScoredSpans:
        device = next(self._network.parameters()).device
        encoded = torch.as_tensor(vectors, device=device).unbind(dim=1)
        return as_arrays(self._link(passage, *encoded))

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        return self._encoder.reading_ahead(documents, max_words)


def as_arrays(links: Links) -> ScoredSpans:
    return ScoredSpans(
        spans=links.spans.as_list(),
        mention_scores=links.spans.look_up(links.mention_grid).float().numpy(force=True),
        antecedents=links.antecedents.numpy(force=True),
        scores=links.scores.float().numpy(force=True),
        recovered=None if links.recovered is None else links.recovered.as_list(),
    )
