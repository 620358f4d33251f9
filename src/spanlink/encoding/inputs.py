"""A document as tensors: all that a network sees of it."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import torch
from torch import Tensor

from spanlink.document import Document, Span


@dataclass(kw_only=True)
class Segment:
    """A run of whole words that the encoder reads at once."""

    words: Span
    subword_ids: Tensor  # [n_subwords], with the encoder's special tokens
    subword_words: Tensor  # [n_subwords]: the word within this segment, or -1 if inserted

    @property
    def first_subwords(self) -> Tensor:
        """The position of each word's first subword, [n_words]."""
        owners = self.subword_words
        previous = torch.nn.functional.pad(owners, (1, -1), value=-1)
        return ((owners >= 0) & (owners != previous)).nonzero().squeeze(1)


class Reader(Protocol):
    """Reads the text again, with a mention as the question. `QueryReader` has the details."""

    @property
    def windows(self) -> list[Span]: ...

    def in_window(self, mentions: Sequence[Span], window: int) -> Tensor: ...

    def in_sentences(self, mentions: Sequence[Span], answers: Sequence[Span]) -> Tensor: ...


@dataclass(kw_only=True)
class Inputs:
    sentence_ids: Tensor  # [n_words]
    segment_ids: Tensor  # [n_words]
    speaker_ids: Tensor  # [n_words]
    spelling_ids: Tensor  # [n_words], equal for words that differ only in case
    genre_id: Tensor  # [], 0 for a genre that training did not see
    given: Tensor | None = None  # [n_words, max_width]: the only spans to link, if the user says
    embeddings: Tensor | None = None  # [n_words, size], from the LSTM encoder: its inputs
    reader: Reader | None = None  # from a transformer

    @property
    def n_words(self) -> int:
        return len(self.sentence_ids)

    def to(self, device: torch.device) -> "Inputs":
        return self._changed(lambda tensor: tensor.to(device))

    def select(self, words: Tensor) -> "Inputs":
        """Those of some words alone."""
        return self._changed(lambda tensor: tensor[words] if tensor.dim() else tensor)

    def _changed(self, change: Callable[[Tensor], Any]) -> "Inputs":
        tensors = {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
        return replace(self, **{name: change(tensor) for name, tensor in tensors.items()})


def words_of(segments: Sequence[Segment]) -> Span:
    return Span(segments[0].words.start, segments[-1].words.end)


def make_inputs(document: Document, segments: Sequence[Segment], genres: Sequence[str]) -> Inputs:
    """Inputs for consecutive `segments` of a document: all of them, or a piece."""
    covered = slice(*words_of(segments))
    speakers = document.speakers or ("",) * len(document.words)
    return Inputs(
        sentence_ids=_number_runs(document.sentences)[covered],
        segment_ids=_number_runs([segment.words for segment in segments]),
        speaker_ids=_hash_strings(speakers[covered]),
        spelling_ids=_hash_strings([word.casefold() for word in document.words[covered]]),
        genre_id=torch.tensor(genres.index(document.genre) + 1 if document.genre in genres else 0),
    )


def _number_runs(runs: Sequence[Span]) -> Tensor:
    return torch.repeat_interleave(torch.tensor([run.end - run.start for run in runs]))


def _hash_strings(strings: Sequence[str]) -> Tensor:
    return torch.tensor([zlib.crc32(string.encode(errors="replace")) for string in strings])
