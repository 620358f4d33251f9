"""The mention scorer over an encoder's vectors, or over static ones."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from spanlink.document import Document, Span
from spanlink.encoding.attention import AttentionReader
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.static import StaticVectors
from spanlink.encoding.storage import restore_encoder, save_encoder
from spanlink.inference.model import Description
from spanlink.inference.pronouns.base import PronounModel, Row
from spanlink.inference.pronouns.candidates import Candidates
from spanlink.networks.mention_scorer import MentionScorer, Snippet
from spanlink.settings import checking


class MentionScorerModel(PronounModel):
    def __init__(
        self,
        candidates: Candidates,
        encoder: Encoder | StaticVectors,
        attention: AttentionReader | None,
        settings: dict[str, Any],
    ) -> None:
        super().__init__(candidates)
        self.encoder = encoder
        self.attention = attention
        self.settings = settings
        n_heads = 0 if attention is None else math.prod(attention.shape)
        with checking("model.network"):
            self.network = MentionScorer(
                word_size=encoder.size, n_attention_heads=n_heads, **settings
            )

    def snippet(self, document: Document, candidates: Sequence[Span]) -> Snippet:
        if isinstance(self.encoder, Encoder):
            words = self.encoder(self.encoder.segmenter(document))
        else:
            words = self.encoder(document.words)
        attention = None if self.attention is None else self.attention(document, candidates)
        return Snippet(document=document, candidates=candidates, words=words, attention=attention)

    def choose(self, rows: Sequence[Row]) -> list[Span | None]:
        """All at once: one snippet is too little work for each read of the weights."""
        return self.network.choose([self.snippet(*row) for row in rows])

    def fill_cache(self, document: Document) -> None:
        candidates = self.candidates(document)
        if isinstance(self.encoder, Encoder):
            self.encoder.fill_cache(self.encoder.segmenter(document))
        if self.attention is not None:
            self.attention(document, candidates)

    def save(self, folder: Path) -> Description:
        description = {"candidates": self.candidates.save(folder), "settings": self.settings}
        if isinstance(self.encoder, Encoder):
            description["encoder"] = save_encoder(self.encoder, folder / "encoder")
        else:
            self.encoder.save(folder)
        if self.attention is not None:
            description["attention"] = self.attention.save(folder / "attention")
        return description

    @classmethod
    def restore(cls, description: Description, folder: Path) -> Self:
        encoder: Encoder | StaticVectors
        if "encoder" in description:
            encoder = restore_encoder(description["encoder"], folder / "encoder")
        else:
            encoder = StaticVectors.restore(folder)
        probe = description.get("attention")
        attention = AttentionReader.restore(probe, folder / "attention") if probe else None
        candidates = Candidates.restore(description["candidates"], folder)
        return cls(candidates, encoder, attention, description["settings"])
