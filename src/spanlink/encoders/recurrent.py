"""The encoder of E2E-Coref (Lee 2017): a BiLSTM over static vectors and a character CNN."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_sequence

from spanlink.document import Document
from spanlink.encoders.encoder import FOLDER, Encoder
from spanlink.encoders.static import StaticVectors
from spanlink.pipeline.segments import Segment, cut_evenly
from spanlink.store.spec import EncoderSettings, EncoderSpec

_CHARACTER_SIZE, _FILTER_WIDTHS, _N_FILTERS = 8, (3, 4, 5), 50
_MAX_CHARACTERS = 20
_DROPOUT = 0.5


@dataclass(kw_only=True)
class SpelledSegment(Segment):
    """A segment whose subwords are the UTF-8 bytes of its words."""

    spellings: tuple[str, ...]
    sentence_lengths: list[int]


class CharacterCNN(nn.Module):
    size = _N_FILTERS * len(_FILTER_WIDTHS)

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(256, _CHARACTER_SIZE, padding_idx=0)
        self.filters = nn.ModuleList(
            nn.Conv1d(_CHARACTER_SIZE, _N_FILTERS, width) for width in _FILTER_WIDTHS
        )

    def forward(self, segment: Segment) -> Tensor:
        """Embed each word of a segment, [n_words, size]."""
        lengths = np.bincount(segment.subword_words).tolist()
        words = torch.split(torch.from_numpy(segment.subword_ids), lengths)
        # A fixed width, so that a word's vector does not depend on the longest word beside it.
        padded = pad_sequence([torch.zeros(_MAX_CHARACTERS).long(), *words], batch_first=True)[1:]
        characters = self.embed(padded.to(self.embed.weight.device)).transpose(1, 2)
        return torch.cat([layer(characters).relu().amax(dim=2) for layer in self.filters], dim=1)


class RecurrentEncoder(Encoder):
    """Reads each sentence alone. Its segments, counted in words, only say where pieces may end."""

    def __init__(self, vectors: StaticVectors, settings: EncoderSettings) -> None:
        super().__init__()
        self.settings = settings
        self.size = 2 * settings.lstm_size
        self.vectors = vectors
        self.characters = CharacterCNN()
        rate = _DROPOUT if settings.dropout is None else settings.dropout
        self.dropout = nn.Dropout(rate)
        input_size = vectors.size + self.characters.size
        self.lstm = nn.LSTM(
            input_size,
            settings.lstm_size,
            settings.lstm_layers,
            bidirectional=True,
            dropout=rate if settings.lstm_layers > 1 else 0,
        )
        self.to_state_size = nn.Linear(input_size, self.size, bias=False)

    def save_within(self, folder: Path) -> EncoderSpec:
        self.vectors.save_within(folder / FOLDER)
        return EncoderSpec(settings=self.settings)

    @classmethod
    def restore(cls, spec: EncoderSpec, folder: Path) -> Self:
        return cls(StaticVectors.restore(folder / FOLDER), spec.settings)

    def encode(self, segments: Sequence[Segment]) -> tuple[Tensor, Tensor]:
        states, embeddings = self(segments)
        return states, embeddings

    def segment(self, document: Document) -> list[Segment]:
        segments: list[Segment] = []
        starts, lengths = document.sentence_starts, [1] * len(document.words)
        for words in cut_evenly(lengths, starts, self.settings.segment_length):
            spellings = document.words[slice(*words)]
            encoded = [(w or " ").encode(errors="replace")[:_MAX_CHARACTERS] for w in spellings]
            ends = sorted({*words, *(s for s in starts if words.start < s < words.end)})
            segment = SpelledSegment(
                words=words,
                subword_ids=np.array(list(b"".join(encoded))),
                subword_words=np.repeat(np.arange(len(encoded)), list(map(len, encoded))),
                spellings=spellings,
                sentence_lengths=[end - start for start, end in pairwise(ends)],
            )
            segments.append(segment)
        return segments

    def forward(self, segments: Sequence[Segment]) -> tuple[Tensor, Tensor]:
        """Each word's state, and its embedding before the LSTM, each [n_words, size]."""
        embedded, lengths = [], []
        for segment in segments:
            assert isinstance(segment, SpelledSegment)
            parts = self.vectors(segment.spellings), self.characters(segment)
            embedded.append(torch.cat(parts, dim=1))
            lengths += segment.sentence_lengths
        inputs = self.dropout(torch.cat(embedded))
        return self._read_sentences(inputs, lengths), self.to_state_size(inputs)

    def _read_sentences(self, inputs: Tensor, lengths: list[int]) -> Tensor:
        """Run the LSTM over each sentence, from [n_words, input_size] to [n_words, size]."""
        # Positions are packed in place of the vectors, whose gradient would be copied whole once
        # for every sentence.
        positions = torch.arange(len(inputs), device=inputs.device).split(lengths)
        order = pack_sequence(list(positions), enforce_sorted=False)
        packed, _ = self.lstm(order._replace(data=inputs.index_select(0, order.data)))
        states: Tensor = packed.data.index_select(0, order.data.argsort())
        return states
