"""Segments: the runs of words that an encoder reads at once."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Span

Integers = NDArray[np.int64]


@dataclass(kw_only=True)
class Segment:
    words: Span
    subword_ids: Integers  # [n_subwords], with the encoder's special tokens
    subword_words: Integers  # [n_subwords]: the word within this segment, or -1 if inserted

    @property
    def first_subwords(self) -> Integers:
        """The position of each word's first subword, [n_words]."""
        owners = self.subword_words
        return np.flatnonzero((owners >= 0) & (owners != np.append(-1, owners[:-1])))


def words_of(segments: Sequence[Segment]) -> Span:
    """The words that consecutive segments cover."""
    return Span(segments[0].words.start, segments[-1].words.end)


def cut_evenly(lengths: list[int], sentence_starts: Sequence[int], room: int) -> Iterator[Span]:
    """Runs of words whose lengths sum to at most `room`, ending at sentences where they can."""
    before = [0, *accumulate(lengths)]
    start = 0
    while start < len(lengths):
        remaining = before[-1] - before[start]
        end = max(start + 1, bisect_right(before, before[start] + room) - 1)
        if remaining > room:
            # Even shares: a short last segment would have little context.
            target = before[start] + remaining / math.ceil(remaining / room)
            reachable = sentence_starts[
                bisect_right(sentence_starts, start) : bisect_right(sentence_starts, end)
            ]
            distances = {word: abs(before[word] - target) for word in reachable}
            end = min(distances, key=distances.__getitem__, default=end)
        yield Span(start, end)
        start = end
