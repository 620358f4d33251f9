"""The words that are linked together, and what is known of them besides their vectors."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spanlink.document import Document, Span
from spanlink.pipeline.segments import Integers, Segment, words_of


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A whole document, a training piece of one, or a window."""

    document: Document
    segments: Sequence[Segment]  # those that the words were taken from
    sentence_ids: Integers  # [n_words]
    segment_ids: Integers  # [n_words]
    speaker_ids: Integers  # [n_words]
    spelling_ids: Integers  # [n_words], equal for words that differ only in case
    given: NDArray[np.bool_] | None = None  # [n_words, max_width]: the only spans to link
    n_extra_spans: int = 0  # to keep beyond the usual share, if some words are dense with mentions

    @classmethod
    def of(cls, document: Document, segments: Sequence[Segment]) -> Self:
        """The passage that consecutive segments of a document cover."""
        covered = slice(*words_of(segments))
        speakers = document.speakers or ("",) * len(document.words)
        return cls(
            document=document,
            segments=segments,
            sentence_ids=_number_runs(document.sentences)[covered],
            segment_ids=_number_runs([segment.words for segment in segments]),
            speaker_ids=_hash_strings(speakers[covered]),
            spelling_ids=spelling_ids_of(document.words[covered]),
        )

    def select(self, words: Integers) -> Self:
        """The passage of some of these words."""
        return replace(
            self,
            sentence_ids=self.sentence_ids[words],
            segment_ids=self.segment_ids[words],
            speaker_ids=self.speaker_ids[words],
            spelling_ids=self.spelling_ids[words],
            given=None if self.given is None else self.given[words],
        )


def spelling_ids_of(words: Sequence[str]) -> Integers:
    """A number for each word, which is the same in every text and for every case."""
    return _hash_strings([word.casefold() for word in words])


def _number_runs(runs: Sequence[Span]) -> Integers:
    return np.repeat(np.arange(len(runs)), [run.end - run.start for run in runs])


def _hash_strings(strings: Sequence[str]) -> Integers:
    hashes = {string: zlib.crc32(string.encode(errors="replace")) for string in set(strings)}
    return np.fromiter(map(hashes.__getitem__, strings), np.int64)
