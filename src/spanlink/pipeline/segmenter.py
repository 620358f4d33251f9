"""Words to subwords, and subwords to segments."""

import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal
from unicodedata import normalize

import numpy as np

from spanlink.document import Document, Span
from spanlink.errors import SpanlinkError
from spanlink.pipeline.segments import Segment, cut_evenly
from spanlink.pipeline.vocabulary import Vocabulary

_MAX_SUBWORDS_PER_WORD = 16
_MIN_SEGMENT_LENGTH = 8
_MAX_KNOWN_WORDS = 20_000
_QUOTES = str.maketrans({"\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'"})
# Byte-level vocabularies encode spaces, so give them the spacing that they were trained on.
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}-]|\.\.\.|'(s|m|d|re|ve|ll)|n't", re.IGNORECASE)
_NO_SPACE_AFTER = frozenset("([{$-")
_TOKENIZING = threading.Lock()  # neither a tokenizer nor the table of known words is thread-safe


class Segmenter:
    """Cuts a document into segments of similar length, at sentence ends where it can.

    With `overlap`, a segment gives vectors for half as many words, and reads the words around them.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        segment_length: int,
        speaker_names: bool | Literal["marked"],
        overlap: bool = False,
    ) -> None:
        if segment_length < _MIN_SEGMENT_LENGTH:
            raise SpanlinkError(
                f"encoder.segment_length must be at least {_MIN_SEGMENT_LENGTH}, "
                f"not {segment_length}"
            )
        self._vocabulary = vocabulary
        self._speaker_names = speaker_names
        self._overlap = overlap
        self._known: dict[str, list[int]] = {}  # most words recur, and the tokenizer is slow
        self._prefix, self._suffix = vocabulary.special.prefix, vocabulary.special.suffix
        self._unknown = [vocabulary.special.unknown or 0]
        self._room = segment_length - len(self._prefix) - len(self._suffix)
        self._own_room = self._room // 2 if overlap else self._room
        # A word and the speaker's name before it must fit in one segment together.
        self._longest_word = min(_MAX_SUBWORDS_PER_WORD, self._own_room // 2)

    def __call__(self, document: Document, within: Span | None = None) -> list[Segment]:
        """The segments of the whole document, or of some of its words."""
        first, end = within or (0, len(document.words))
        subwords = self.subwords(document.words)
        names = self._turn_openings(document)
        lengths = [len(ids) + len(names.get(word, ())) for word, ids in enumerate(subwords)]
        before = [0, *accumulate(lengths)]
        starts = [start - first for start in document.sentence_starts if first <= start < end]
        cuts = cut_evenly(lengths[first:end], starts, self._own_room)
        return [
            self._assemble(words, self._with_context(words, before), subwords, names)
            for words in (Span(first + cut.start, first + cut.end) for cut in cuts)
        ]

    def around(self, document: Document, word: int) -> Segment:
        """One full segment that holds `word`, with at most a quarter of it after that word."""
        subwords = self.subwords(document.words)
        before = [0, *accumulate(map(len, subwords))]
        end = bisect_right(before, max(self._room, before[word + 1] + self._room // 4)) - 1
        words = Span(bisect_left(before, before[end] - self._room), end)
        return self._assemble(words, words, subwords, {})

    def subwords(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's ids: at least one, so that every word gets a vector."""
        are_joined = [False, *map(_NO_SPACE_AFTER.__contains__, words)]
        return self._tokenize(list(map(_as_read, words, are_joined)))

    def _tokenize(self, strings: list[str]) -> list[list[int]]:
        with _TOKENIZING:
            if len(self._known) > _MAX_KNOWN_WORDS:
                self._known.clear()
            if unknown := list(set(strings).difference(self._known)):
                whole = [
                    string.encode(errors="replace").decode() for string in unknown
                ]  # surrogates
                for string, ids in zip(unknown, self._vocabulary.split(whole), strict=True):
                    self._known[string] = ids[: self._longest_word] or self._unknown
            return [self._known[string] for string in strings]

    def _turn_openings(self, document: Document) -> dict[int, list[int]]:
        """What to insert where a speaker starts: "Name:", or the name between mask tokens."""
        speakers = document.speakers if self._speaker_names else ()
        turns = [
            word
            for word, speaker in enumerate(speakers)
            if speaker and (word == 0 or speaker != speakers[word - 1])
            if not (document.offsets and document.label_at(word))  # a transcript has its own
        ]
        names = [f" {speakers[word].replace('_', ' ')}" for word in turns]
        if self._speaker_names == "marked":
            mark, room = self._vocabulary.special.mask or 0, max(0, self._longest_word - 2)
            openings = [[mark, *name[:room], mark] for name in self._tokenize(names)]
        else:
            openings = self._tokenize([f"{name}:" for name in names])
        return dict(zip(turns, openings, strict=True))

    def _with_context(self, words: Span, before: list[int]) -> Span:
        if not self._overlap:
            return words
        margin = (self._room - before[words.end] + before[words.start]) // 2
        start = bisect_left(before, before[words.start] - margin)
        return Span(start, bisect_right(before, before[words.end] + margin) - 1)

    def _assemble(
        self, words: Span, context: Span, subwords: list[list[int]], names: dict[int, list[int]]
    ) -> Segment:
        ids, owners = list(self._prefix), [-1] * len(self._prefix)
        first, end = words
        for word in range(*context):
            if name := names.get(word):
                ids += name
                owners += [-1] * len(name)
            ids += subwords[word]
            owners += [word - first if first <= word < end else -1] * len(subwords[word])
        return Segment(
            words=words,
            subword_ids=np.array(ids + self._suffix),
            subword_words=np.array(owners + [-1] * len(self._suffix)),
        )


@lru_cache(_MAX_KNOWN_WORDS)
def _as_read(word: str, is_joined: bool) -> str:
    """A word as the tokenizer gets it: with plain quotation marks, and any space before it."""
    plain = re.sub("``|''", '"', normalize("NFC", word)).translate(_QUOTES)
    return plain if is_joined or _NO_SPACE_BEFORE.fullmatch(plain) else f" {plain}"
