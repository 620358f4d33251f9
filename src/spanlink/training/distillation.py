"""A trained model that teaches a smaller one: it labels text, and shows its word vectors."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from spanlink.corpora import CORPORA, load_split
from spanlink.document import Document, Span
from spanlink.encoding.cache import FeatureCache
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.segmenter import cut_evenly
from spanlink.errors import SpanlinkError, stop
from spanlink.formats.sources import read_sources
from spanlink.inference.clustering import ClusteringModel
from spanlink.inference.runtime import load_for_speed, weights_id
from spanlink.progress import track

logger = logging.getLogger(__name__)

_PASSAGE_WORDS = 2500


class Teacher:
    def __init__(self, source: str) -> None:
        model = load_for_speed(source, device=None, precision="auto")
        if not (isinstance(model, ClusteringModel) and isinstance(model.encoder, Encoder)):
            raise SpanlinkError(f"the teacher {source} is no clustering model on a transformer")
        self._model, self._encoder, self._id = model, model.encoder, weights_id(source)
        self.size = model.encoder.size

    def cache_in(self, root: Path) -> None:
        """Each segment then passes through the teacher's encoder once, whatever the epochs."""
        if engine := self._encoder.engine:
            cache = FeatureCache()
            cache.open(root, [self._id, type(engine).__name__])
            device = self._encoder.transformer.device
            self._encoder.engine = lambda ids: cache.fetch([ids], lambda: engine(ids)).to(device)

    def label(self, documents: Sequence[Document]) -> list[Document]:
        logger.info("The teacher labels %d passages", len(documents))
        return [self._model.predict(document) for document in track(documents, "Labelling")]

    @torch.no_grad()
    def vectors(self, document: Document, words: Span) -> Tensor:
        """[n_words, size]"""
        segments = [s for s in self._encoder.segmenter(document) if s.words.overlaps(words)]
        first = segments[0].words.start
        vectors: Tensor = self._encoder(segments)
        return vectors[words.start - first : words.end - first]


def read_unlabelled(source: str) -> list[Document]:
    """A named corpus's training split, or any file or folder that `predict` reads, in passages."""
    is_named = source in CORPORA
    documents = (
        load_split(source, "train") if is_named else read_sources([Path(source)], None, stop)
    )
    return [passage for document in documents for passage in _passages(document)]


def _passages(document: Document) -> Iterator[Document]:
    lengths = [1] * len(document.words)
    for part, (start, end) in enumerate(
        cut_evenly(lengths, document.sentence_starts, _PASSAGE_WORDS)
    ):
        yield Document(
            id=document.name,
            part=part,
            genre=document.genre,
            words=document.words[start:end],
            speakers=document.speakers[start:end],
            sentence_starts=tuple(word - start for word in document.sentence_starts),
        )
