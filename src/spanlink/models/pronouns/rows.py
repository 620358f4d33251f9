"""Models that answer GAP rows, one pronoun in each."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from spanlink.document import Cluster, Document, Span, sort_clusters
from spanlink.encoders.reader import FrozenReader
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.models.model import Model
from spanlink.models.pronouns.candidates import Candidates


class Row(NamedTuple):
    """A GAP row, and the names that its pronoun may be linked to."""

    document: Document
    candidates: Sequence[Span]


class PronounModel(Model):
    """Predicts one cluster, the pronoun and a name, or none."""

    task = "pronouns"

    def __init__(self, candidates: Candidates) -> None:
        super().__init__()
        self.candidates = candidates

    @property
    def setting(self) -> str:
        return self.candidates.setting

    @abstractmethod
    def choose(self, rows: Sequence[Row]) -> list[Span | None]:
        """For each row, one of its candidates or none. No row, and no batch, is empty."""

    @torch.inference_mode()
    def link(self, rows: Sequence[Row]) -> list[tuple[Cluster, ...]]:
        """Each row's clusters."""
        answerable = [row for row in rows if row.candidates]
        choices = iter(self.choose(answerable) if answerable else ())
        names = [next(choices) if row.candidates else None for row in rows]
        return [
            () if name is None else sort_clusters([[name, row.document.pronoun]])
            for row, name in zip(rows, names, strict=True)
        ]

    def row(self, document: Document) -> Row:
        return Row(document, self.candidates(document))

    def predict(self, document: Document) -> Document:
        return document.with_clusters(self.link([self.row(document)])[0] if document.words else ())

    def cache_in(self, root: Path) -> None:
        for part in self.modules():
            if isinstance(part, TransformerEncoder | FrozenReader):
                part.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        self.candidates(document)
