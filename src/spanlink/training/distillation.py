"""Trained models that teach another: they label text, and the first shows its word vectors."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from spanlink.devices import on_device
from spanlink.document import Document, Span
from spanlink.encoders.cache import FeatureCache
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_for_speed, load_in_torch
from spanlink.models.ensemble import together
from spanlink.models.model import Model
from spanlink.networks.soft_labels import SoftLabels
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.decoding import Choice, Entity, best_links, choose, components, join
from spanlink.progress import track
from spanlink.store.config import RunConfig
from spanlink.store.earlier_models import earlier_model, is_earlier_model
from spanlink.store.identity import fingerprint_of
from spanlink.store.model_folders import UPGRADE_ADVICE, open_model_folder
from spanlink.store.run_folders import TEACHERS

logger = logging.getLogger(__name__)


def hashes_of_teachers(config: RunConfig) -> list[str]:
    return [open_model_folder(name).content_hash() for name in config.teachers]


def earlier_teachers(config: RunConfig) -> list[str]:
    """What stands for a format 1 checkpoint's hashes: an earlier model's name, or nothing."""
    return [earlier_model(name, config) or "" for name in config.teachers]


class Teacher:
    """One model or an ensemble. It opens on first use, and scores each text only once."""

    def __init__(self, config: RunConfig, hashes: Sequence[str], cache_root: Path) -> None:
        """`hashes` are those of the teachers with which the run began."""
        self._expected = list(zip(config.teachers, hashes, strict=True))
        self._kept_in = config.folder / TEACHERS
        self._cache_root = cache_root
        self._models: dict[tuple[str, torch.device], Model] = {}

    @property
    def size(self) -> int:
        """The size of the first model's word vectors."""
        return self._opened[0]

    @property
    def seen(self) -> frozenset[str]:
        return frozenset[str]().union(*(open_model_folder(name).seen for name in self._sources))

    @cached_property
    def _sources(self) -> list[str]:
        """Each teacher's name, or the copy of it that an upgrade has put into the run's folder."""
        sources = []
        for name, expected in self._expected:
            if name.isidentifier() and (kept := self._kept_in / name).is_dir():
                name = str(kept)
            elif is_earlier_model(expected) or (
                expected and open_model_folder(name).content_hash() != expected
            ):
                advice = "put it back" if Path(name).exists() else UPGRADE_ADVICE
                raise SpanlinkError(f"the run began with another teacher {name}; {advice}")
            sources.append(name)
        return sources

    @cached_property
    def _opened(self) -> tuple[int, Callable[[Sequence[Choice]], list[Entity]]]:
        """The size of the word vectors, and how the models' choices are joined into entities."""
        models = [load_in_torch(source) for source in self._sources]
        if (encoder := models[0].transformer_encoder) is None:
            raise SpanlinkError(
                f"the teacher {self._sources[0]} is no clustering model on a transformer"
            )
        whole = together(models)
        return encoder.size, partial(join, decoding=whole.decoding, singletons=whole.singletons)

    @cached_property
    def _scores(self) -> FeatureCache:
        stamps = (open_model_folder(source).stamp for source in self._sources)
        (scores := FeatureCache()).open(self._cache_root, ["scores", *stamps])
        return scores

    def __deepcopy__(self, _: object) -> Self:
        """Share the teacher with the copy of the student that weight averaging makes."""
        return self

    def label(self, documents: Sequence[Document], device: torch.device) -> list[Document]:
        logger.info("The teacher labels %d passages", len(documents))
        _, join_entities = self._opened
        return [
            document.with_clusters(join_entities(choose(self._score(document, device))))
            for document in track(documents, "Labelling")
        ]

    def soft_labels(
        self, document: Document, words: Span, max_width: int, device: torch.device
    ) -> SoftLabels:
        """The teacher's beliefs about the spans within `words`."""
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
        return SoftLabels(*(on_device(array, device) for array in arrays))

    @torch.no_grad()
    def vectors(self, document: Document, words: Span, device: torch.device) -> Tensor:
        """The first model's vectors of some words, [n_words, size]."""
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
        """Open one teacher. The first has a cache, since each epoch may want its vectors."""
        model = load_for_speed(source, device=str(device), precision="auto")
        encoder = model.transformer_encoder if source == self._sources[0] else None
        if encoder and (engine := encoder.engine):
            cache = FeatureCache()
            cache.open(self._cache_root, [open_model_folder(source).stamp, type(engine).__name__])
            encoder.engine = lambda ids: on_device(cache.fetch([ids], lambda: engine(ids)), device)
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
