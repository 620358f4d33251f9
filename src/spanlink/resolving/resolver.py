"""The Resolver: text in, clusters out."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, StrictBool
from pydantic.dataclasses import dataclass

from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.resolving.requests import Source, to_document
from spanlink.resolving.result import Result
from spanlink.settings import checking

if TYPE_CHECKING:
    from spanlink.inference.clustering import ClusteringModel

Precision = Literal["auto", "int8", "float32"]


@dataclass(frozen=True, kw_only=True)
class _Options:
    threshold: float = Field(ge=0, le=1)
    singletons: StrictBool
    window: int | None = Field(ge=16)
    precision: Precision
    progress: StrictBool


class Resolver:
    """Make one with `Resolver.load()`."""

    def __init__(self, model: "ClusteringModel", options: _Options) -> None:
        self._model = model
        self._options = options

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
        progress: bool = False,
    ) -> Self:
        """Open a bundled model, a model or run folder, or a hub id. docs/resolving.md has more."""
        with checking(""):
            options = _Options(
                threshold=threshold,
                singletons=singletons,
                window=window,
                precision=precision,
                progress=progress,
            )
        from spanlink.inference.clustering import ClusteringModel  # torch is slow to load
        from spanlink.inference.runtime import load_for_speed

        loaded = load_for_speed(model, device=device, precision=precision)
        if not isinstance(loaded, ClusteringModel):
            raise SpanlinkError(f"{model} answers GAP rows alone; use it with `spanlink evaluate`")
        return cls(loaded, options)

    def __call__(
        self, source: Source, *, mentions: Iterable[tuple[int, int]] | None = None
    ) -> Result:
        """Resolve a text, or its words, sentences or turns; with `mentions`, link only those."""
        return self._resolve(to_document(source, "text", mentions), mentions is not None)

    def pipe(self, sources: Iterable[Source], *, given_mentions: bool = False) -> Iterator[Result]:
        """Resolve lazily, in order. With `given_mentions`, link those of each source's clusters."""
        if isinstance(sources, str):
            raise SpanlinkError("pipe() takes many texts; call the resolver itself for one")
        documents = (to_document(source, f"text-{n}") for n, source in enumerate(sources, start=1))
        ready = self._model.reading_ahead(documents)
        return (self._resolve(document, given_mentions) for document in ready)

    def save(self, folder: str | Path) -> None:
        """Write a self-contained model folder, which loads with no network."""
        from spanlink.inference.folder import refuse_to_overwrite, save_model

        refuse_to_overwrite(path := Path(folder).expanduser())
        save_model(self._model, path)

    def _resolve(self, document: Document, are_mentions_given: bool) -> Result:
        mentions = set().union(*document.clusters) if are_mentions_given else None
        if not document.words or mentions == set():
            return Result.of(document, [])
        from spanlink.progress import counting  # importing rich draws from `random`

        options = self._options
        with counting(document.name, len(document.words), is_shown=options.progress) as advance_to:
            entities = self._model.find_entities(
                document,
                singletons=options.singletons,
                threshold=options.threshold,
                mentions=mentions,
                window=options.window,
                on_progress=advance_to,
            )
        return Result.of(document, entities)
