"""A passage as tensors: all that a network sees of it besides its word vectors."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import torch
from torch import Tensor

from spanlink.devices import on_device
from spanlink.document import Span
from spanlink.pipeline.passage import Passage


class Reader(Protocol):
    """Reads the text again, with a mention as the question. `QueryReader` has the details."""

    @property
    def windows(self) -> list[Span]: ...

    def in_window(self, mentions: Sequence[Span], window: int) -> Tensor: ...

    def in_sentences(self, mentions: Sequence[Span], answers: Sequence[Span]) -> Tensor: ...

    def run(self, function: Callable[..., Tensor], *arguments: Any) -> Tensor: ...


@dataclass(kw_only=True)
class Inputs:
    sentence_ids: Tensor  # [n_words]
    segment_ids: Tensor  # [n_words]
    speaker_ids: Tensor  # [n_words]
    spelling_ids: Tensor  # [n_words], equal for words that differ only in case
    genre_id: Tensor  # [], 0 for a genre that training did not see
    given: Tensor | None = None  # [n_words, max_width]: the only spans to link, if the user says
    n_extra_spans: int = 0  # to keep beyond the usual share
    embeddings: Tensor | None = None  # [n_words, size], from the LSTM encoder: its inputs
    reader: Reader | None = None  # from a transformer
    parents: Tensor | None = None  # [n_words], in training: by any labelled trees. Some lie outside
    losses: Collection[str] = ()  # in training, those that will be read. Other work may be skipped

    @classmethod
    def of(
        cls, passage: Passage, genres: Sequence[str], device: torch.device | None = None
    ) -> Self:
        """The tensors of a passage. `genres` are those that training saw."""
        genre, given = passage.document.genre, passage.given
        return cls(
            sentence_ids=on_device(passage.sentence_ids, device),
            segment_ids=on_device(passage.segment_ids, device),
            speaker_ids=on_device(passage.speaker_ids, device),
            spelling_ids=on_device(passage.spelling_ids, device),
            genre_id=on_device(genres.index(genre) + 1 if genre in genres else 0, device),
            given=None if given is None else on_device(given, device),
            n_extra_spans=passage.n_extra_spans,
        )

    @property
    def n_words(self) -> int:
        return self.sentence_ids.size(0)
