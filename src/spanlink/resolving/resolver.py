"""The Resolver: text in, clusters out."""

import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt, StrictBool
from pydantic.dataclasses import dataclass

from spanlink.document import Document
from spanlink.errors import SpanlinkError, require_full_install
from spanlink.pipeline.known import KnownEntities
from spanlink.pipeline.steps import Pipeline
from spanlink.resolving.requests import Source, as_prose, to_document
from spanlink.resolving.result import Result
from spanlink.resolving.side_by_side import MAX_SIDE_BY_SIDE, side_by_side
from spanlink.runtime.onnx_model import OnnxModel, default_threads
from spanlink.runtime.opening import Precision, Predictor, open_predictor
from spanlink.settings import checking
from spanlink.store.guard import check_new_folder
from spanlink.store.model_folders import ONNX, open_model_folder, portable_name
from spanlink.writing import replacing

logger = logging.getLogger(__name__)

Names = Sequence[Sequence[str]]

_WORDS_TO_WARN = 12  # a shorter text's language is worked out only when it is asked for
_WORDS_TO_SHARE = 500  # a shorter text has too few segments to share them out among the cores


@dataclass(frozen=True, kw_only=True)
class _Options:
    threshold: float = Field(ge=0, le=1)
    singletons: StrictBool
    window: int | None = Field(ge=16)
    device: Any
    precision: Precision
    threads: PositiveInt | None
    progress: StrictBool


class Resolver:
    """Make one with `Resolver.load()`. It pickles, and many threads may share it."""

    def __init__(self, model: Predictor, source: str, options: _Options) -> None:
        self._pipeline = model.pipeline(window=options.window)
        self._model, self._source, self._options = model, source, options
        n_cores = options.threads or default_threads()
        self._n_side_by_side = min(n_cores, MAX_SIDE_BY_SIDE) if isinstance(model, OnnxModel) else 1
        # Each text or segment that runs beside others brings a thread, so the runtime needs fewer.
        self._n_shared_threads = n_cores - self._n_side_by_side + 1
        self._shared: Pipeline | None = None
        self._opening = threading.Lock()

    @classmethod
    def load(
        cls,
        model: str | Path = "default",
        *,
        threshold: float = 0,
        singletons: bool = False,
        window: int | None = None,
        device: str | None = None,
        precision: Precision = "auto",
        threads: int | None = None,
        progress: bool = False,
    ) -> Self:
        """Open a model to resolve text with.

        Args:
            model: A bundled model, a model or run folder, or a hub id.
            threshold: Links that score less, from 0 to 1, are dropped.
            singletons: Whether to give every mention, those that stand alone too.
            window: Texts of more words are linked in windows of this size. None: those above
                4,500 are, in windows of 2,400 if the model has a merger.
            device: A torch device, such as `cpu`. None: a GPU, if there is one.
            precision: `int8` or `float32`. `auto` is the fastest on the device.
            threads: For onnxruntime. None: `OMP_NUM_THREADS`, or all cores.
            progress: Whether a long text shows a bar.
        """
        with checking(""):
            options = _Options(
                threshold=threshold,
                singletons=singletons,
                window=window,
                device=device,
                precision=precision,
                threads=threads,
                progress=progress,
            )
        predictor = open_predictor(model, device=device, precision=precision, threads=threads)
        return cls(predictor, portable_name(model), options)

    @property
    def language(self) -> str:
        """The model's language, as a code like `en`."""
        return self._model.decoding.language

    def __call__(
        self,
        source: Source,
        *,
        mentions: Iterable[tuple[int, int]] | None = None,
        threshold: float | None = None,
        entities: Names | None = None,
    ) -> Result:
        """Find the entities of one text.

        Args:
            source: A text; its words, sentences or turns; a record; or a `Document`.
            mentions: The only mentions to link. They count characters in a text, and else words.
            threshold: In place of the resolver's own.
            entities: Lists of names. Those of one list are one entity, and two lists never join.
        """
        resolve = self._resolving(mentions is not None, threshold, entities)
        document = to_document(source, "text", mentions, self.language)
        return resolve(self._pipeline_for(document), document)

    def pipe(
        self,
        sources: Iterable[Source],
        *,
        given_mentions: bool = False,
        threshold: float | None = None,
        entities: Names | None = None,
        read_ahead: bool = True,
    ) -> Iterator[Result]:
        """Yield the result of each of many texts, in order.

        Args:
            sources: Each is what a call takes. They are read as they are needed.
            given_mentions: Whether to link only the mentions of each source's clusters.
            threshold: In place of the resolver's own.
            entities: Known names, as in a call.
            read_ahead: If false, each result comes before the next source is asked for.
        """
        if isinstance(sources, str):
            raise SpanlinkError("pipe() takes many texts; call the resolver itself for one")
        resolve = self._resolving(given_mentions, threshold, entities)
        numbered = enumerate(sources, start=1)
        documents = (
            to_document(source, f"text-{n}", None, self.language) for n, source in numbered
        )

        def alone(document: Document) -> Result:
            return resolve(self._pipeline_for(document), document)

        if not read_ahead:
            return map(alone, documents)
        if self._n_side_by_side == 1:
            return map(alone, self._pipeline.reading_ahead(documents))
        return side_by_side(
            documents,
            alone=alone,
            beside_others=lambda document: resolve(self._shared_pipeline(), document),
            n_texts=self._n_side_by_side,
        )

    def result_of(self, document: Document) -> Result:
        """The result of a document's own clusters, such as those that a person has corrected.

        Every link counts as sure. The model adds only tags, types and speakers, if it reads any.

        Args:
            document: One from `read_documents`, or a result's with other clusters.
        """
        if not isinstance(document, Document):
            raise SpanlinkError(
                f"expected a Document, not {type(document).__name__} {document!r:.40}"
            )
        document = as_prose(document, self.language)
        found = self._pipeline_for(document).read(document)
        return Result.of(document, found, model_language=self.language)

    def save(self, folder: str | Path) -> None:
        """Write the model into a new or empty `folder`, from which it loads with no network."""
        if (own := open_model_folder(self._source)).format_version == ONNX:
            check_new_folder(path := Path(folder).expanduser())
            with replacing(path) as temporary:
                shutil.copytree(own.path, temporary)
            return
        require_full_install("torch", "saving a whole model")
        from spanlink.export.folders import copy_card, export_model
        from spanlink.export.loading import load_in_torch

        is_in_torch = not isinstance(self._model, OnnxModel)
        export_model(self._model if is_in_torch else load_in_torch(self._source), folder)  # type: ignore[arg-type]
        copy_card(self._source, Path(folder).expanduser())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's name and the options, and no weights."""
        return _unpickled, (self._source, tuple(asdict(self._options).items()))

    def _pipeline_for(self, document: Document) -> Pipeline:
        """The one on which a lone text keeps all cores busy."""
        if self._n_side_by_side == 1 or len(document.words) < _WORDS_TO_SHARE:
            return self._pipeline
        shared = self._shared_pipeline().backend
        return replace(self._pipeline, n_threads=self._n_side_by_side, shared_backend=shared)

    def _shared_pipeline(self) -> Pipeline:
        """The one for texts, or segments, that run side by side."""
        assert isinstance(self._model, OnnxModel)
        with self._opening:
            if self._shared is None:
                shared = self._model.with_threads(self._n_shared_threads)
                self._shared = shared.pipeline(window=self._options.window)
        return self._shared

    def _resolving(
        self, are_mentions_given: bool, threshold: float | None, entities: Names | None
    ) -> Callable[[Pipeline, Document], Result]:
        with checking(""):
            options = (
                self._options if threshold is None else replace(self._options, threshold=threshold)
            )
        known = None if entities is None else KnownEntities(entities)
        return partial(self._resolve, options, are_mentions_given, known)

    def _resolve(
        self,
        options: _Options,
        are_mentions_given: bool,
        known: KnownEntities | None,
        pipeline: Pipeline,
        document: Document,
    ) -> Result:
        is_shown = options.progress and not pipeline.fits_one_window(document)
        with _counting(document, is_shown) as advance_to:
            found = pipeline.find(
                document,
                singletons=options.singletons,
                threshold=options.threshold,
                mentions=set().union(*document.clusters) if are_mentions_given else None,
                known=known,
                on_window=lambda window: advance_to(window.new_words.end),
            )
        result = Result.of(document, found, known=known, model_language=self.language)
        if len(document.words) >= _WORDS_TO_WARN and result.language != self.language:
            message = "%s is in another language (%s) than the model's (%s), and gets no edits"
            logger.warning(message, document.name, result.language, self.language)
        return result


def _counting(document: Document, is_shown: bool) -> AbstractContextManager[Callable[[int], None]]:
    if not is_shown:
        return nullcontext(lambda _: None)
    from spanlink.progress import counting  # rich is slow to load

    return counting(document.name, len(document.words))


def _unpickled(source: str, options: tuple[tuple[str, Any], ...]) -> Resolver:
    """Load the resolver that a pickle names.

    Pools send a resolver anew with each task, so a process keeps its latest ones.
    """
    return _loaded(source, options, open_model_folder(source).stamp, os.getpid())


@lru_cache(maxsize=2)
def _loaded(source: str, options: tuple[tuple[str, Any], ...], *_: object) -> Resolver:
    return Resolver.load(source, **dict(options))
