"""The pipeline's Backend for a model that runs in torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import torch
from numpy.typing import NDArray

from spanlink.devices import on_device
from spanlink.document import Document
from spanlink.encoders.encoder import Encoder
from spanlink.networks.linker import Linker, Links
from spanlink.networks.ranker import Ranker
from spanlink.networks.reading import ReadingHeads
from spanlink.pipeline.backend import Floats, ScoredSpans
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import Integers, Segment


class TorchBackend:
    def __init__(
        self,
        encoder: Encoder,
        network: Linker[Any],
        link: Callable[..., Links],
        heads: ReadingHeads | None,
        merger: Ranker | None,
        speaker_head: Ranker | None,
    ) -> None:
        """`link` runs the network on a passage, and on what the encoder gave for it."""
        self._encoder, self._network, self._link = encoder, network, link
        self._heads = heads
        self.merger = _on_cpu(merger).rank if merger else None
        self.speaker_head = _on_cpu(speaker_head).rank if speaker_head else None
        self.reading = heads.spec if heads else None
        self.max_width = network.max_width
        self.needs_whole_text = network.asks_questions

    def segment(self, document: Document) -> list[Segment]:
        return self._encoder.segment(document)

    @torch.inference_mode()
    def encode(self, segments: Sequence[Segment]) -> Floats:
        """Encode the words as [n_words, 1 or 2, size]: their states, then any embeddings."""
        return torch.stack(self._encoder.encode(segments), dim=1).float().numpy(force=True)

    @torch.inference_mode()
    def read(self, vectors: Floats, sentence_ids: Integers) -> dict[str, NDArray[Any]]:
        assert self._heads
        outputs = self._heads(self._tensor(vectors[:, 0]), self._tensor(sentence_ids))
        return {name: tensor.numpy(force=True) for name, tensor in outputs.items()}

    @torch.inference_mode()
    def link(self, vectors: Floats, passage: Passage) -> ScoredSpans:
        return as_arrays(self._link(passage, *self._tensor(vectors).unbind(dim=1)))

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        return self._encoder.reading_ahead(documents, max_words)

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return on_device(array, next(self._network.parameters()).device)


def _on_cpu(ranker: Ranker) -> Ranker:
    """A text asks a ranker thousands of tiny questions, and each would wait for a GPU."""
    return ranker if ranker.centre.is_cpu else deepcopy(ranker).cpu()


def as_arrays(links: Links) -> ScoredSpans:
    return ScoredSpans(
        spans=links.spans.as_list(),
        mention_scores=links.spans.look_up(links.mention_grid).float().numpy(force=True),
        antecedents=links.antecedents.numpy(force=True),
        scores=links.scores.float().numpy(force=True),
        recovered=None if links.recovered is None else links.recovered.as_list(),
    )
