"""What all pronoun models share."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch

from spanlink.document import Cluster, Document, Span, sort_clusters
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.reader import FrozenReader
from spanlink.inference.model import Model
from spanlink.inference.pronouns.candidates import Candidates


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
    def choose(self, document: Document, candidates: Sequence[Span]) -> Span | None:
        """One of the candidates, of which there is at least one; or none."""

    @torch.inference_mode()
    def find_clusters(self, document: Document) -> tuple[Cluster, ...]:
        candidates = self.candidates(document)
        choice = self.choose(document, candidates) if candidates else None
        return () if choice is None else sort_clusters([[choice, document.pronoun]])

    def cache_in(self, root: Path) -> None:
        for part in self.modules():
            if isinstance(part, Encoder | FrozenReader):
                part.cache_in(root)

    def fill_cache(self, document: Document) -> None:
        self.candidates(document)
