"""Trained models that teach another: they label text, and the first shows its word vectors."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from spanlink.document import Document, Span
from spanlink.encoders.cache import FeatureCache
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_for_speed, load_in_torch
from spanlink.models.ensemble import together
from spanlink.models.model import Model
from spanlink.networks.soft_labels import SoftLabels
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.decoding import best_links, choose, components, join
from spanlink.progress import track
from spanlink.store.identity import fingerprint_of
from spanlink.store.model_folders import open_model_folder

logger = logging.getLogger(__name__)


class Teacher:
    """One model or an ensemble. It runs on its student's device, and scores each text only once."""

    def __init__(self, sources: Sequence[str], cache_root: Path) -> None:
        models = [load_in_torch(source) for source in sources]
        if (encoder := models[0].transformer_encoder) is None:
            raise SpanlinkError(f"the teacher {sources[0]} is no clustering model on a transformer")
        self.size = encoder.size
        self.seen = frozenset[str]().union(*(model.seen for model in models))
        whole = together(models)
        self._join = partial(
            join, singletons=whole.singletons, singleton_bias=whole.pipeline().singleton_bias
        )
        self._sources, self._cache_root = sources, cache_root
        self._models: dict[tuple[str, torch.device], Model] = {}
        self._scores = FeatureCache()
        self._scores.open(cache_root, ["scores", *(open_model_folder(s).stamp for s in sources)])

    def __deepcopy__(self, _: object) -> Self:
        """Weight averaging copies the student, and the copy needs no teacher of its own."""
        return self

    def label(self, documents: Sequence[Document], device: torch.device) -> list[Document]:
        logger.info("The teacher labels %d passages", len(documents))
        return [
            document.with_clusters(self._join(choose(self._score(document, device))))
            for document in track(documents, "Labelling")
        ]

    def soft_labels(
        self, document: Document, words: Span, max_width: int, device: torch.device
    ) -> SoftLabels:
        """Its beliefs about the spans within `words`."""
        scored = self._score(document, device)
        numbers = {span: number for number, span in enumerate(scored.spans, start=1)}
        first_of = components(best_links(choose(scored)).items())
        grid = np.zeros((words.end - words.start, max_width), np.int64)
        for span, number in numbers.items():
            if words.contains(span) and span.end - span.start <= max_width:
                grid[span.start - words.start, span.end - span.start - 1] = number
        entities = [0, *(numbers[first_of.get(span, span)] for span in scored.spans)]
        rows = (scored.antecedents + 1, scored.probabilities()[:, 1:])
        arrays = grid, entities, *(np.pad(array, ((1, 0), (0, 0))) for array in rows)
        return SoftLabels(*(torch.as_tensor(array, device=device) for array in arrays))

    @torch.no_grad()
    def vectors(self, document: Document, words: Span, device: torch.device) -> Tensor:
        """[n_words, size]"""
        encoder = self._on(device, self._sources[0]).transformer_encoder
        assert encoder
        segments = [s for s in encoder.segment(document) if s.words.overlaps(words)]
        first = segments[0].words.start
        vectors: Tensor = encoder(segments)
        return vectors[words.start - first : words.end - first]

    def _score(self, document: Document, device: torch.device) -> ScoredSpans:
        def compute() -> Tensor:
            models = [self._on(device, source) for source in self._sources]
            return _packed(together(models).pipeline().score_whole(document))

        return _unpacked(
            self._scores.fetch([fingerprint_of([document.with_clusters(())])], compute)
        )

    def _on(self, device: torch.device, source: str) -> Model:
        if (source, device) not in self._models:
            # A training step may be the first to ask.
            with torch.autocast(device.type, enabled=False):
                self._models[source, device] = self._load(source, device)
        return self._models[source, device]

    def _load(self, source: str, device: torch.device) -> Model:
        """The first model has a cache, since each epoch may ask for its word vectors."""
        model = load_for_speed(source, device=str(device), precision="auto")
        encoder = model.transformer_encoder if source == self._sources[0] else None
        if encoder and (engine := encoder.engine):
            cache = FeatureCache()
            cache.open(self._cache_root, [open_model_folder(source).stamp, type(engine).__name__])
            encoder.engine = lambda ids: cache.fetch([ids], lambda: engine(ids)).to(device)
        return model


def _packed(scored: ScoredSpans) -> Tensor:
    """One row for each span: its two ends, its mention score, its antecedents and their scores."""
    columns = np.array(scored.spans), scored.mention_scores, scored.antecedents, scored.scores
    return torch.from_numpy(np.column_stack(columns).astype(np.float32))


def _unpacked(table: Tensor) -> ScoredSpans:
    antecedents, scores = table[:, 3:].chunk(2, dim=1)
    return ScoredSpans(
        spans=[Span(*ends) for ends in table[:, :2].long().tolist()],
        mention_scores=table[:, 2].numpy(),
        antecedents=antecedents.long().numpy(),
        scores=scores.numpy(),
    )
