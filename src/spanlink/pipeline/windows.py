"""Linking a long text one window at a time, in time and memory that grow with its length alone.

A window holds new words, the words just before them, and the words of remembered mentions from
further back. The network sees their vectors as the encoder gave them, and their true sentences.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from spanlink.document import Span
from spanlink.english.guessed_phrases import head_position
from spanlink.pipeline.backend import Floats, ScoredSpans
from spanlink.pipeline.decoding import Choice, best_links, choose
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import Integers, cut_evenly
from spanlink.text.lexicon import mention_type

_RECENT_SHARE, _REMEMBERED_SHARE = 0.25, 0.25  # of a window; the rest is new
_EXTRA_SPANS = 1 / 3  # for each remembered word, or pruning would drop what is remembered
_LIKELY_SCORE = -5.0  # a mention that nothing has linked to yet scores low


@dataclass(frozen=True, kw_only=True)
class Window:
    """Words that were linked together, with the network's scores."""

    new_words: Span  # those that no earlier window held
    words: Sequence[int]  # the place in the document of each of its words
    scored: ScoredSpans

    @classmethod
    def whole(cls, scored: ScoredSpans, passage: Passage) -> Self:
        n_words = len(passage.document.words)
        return cls(new_words=Span(0, n_words), words=range(n_words), scored=scored)

    @cached_property
    def spans(self) -> list[Span | None]:
        """The place in the document of each scored span, or None if it lies over a gap."""
        if self.words == range(len(self.words)):
            return list(self.scored.spans)
        placed = (Span(self.words[s.start], self.words[s.end - 1] + 1) for s in self.scored.spans)
        return [
            there if there.end - there.start == here.end - here.start else None
            for here, there in zip(self.scored.spans, placed, strict=True)
        ]

    @cached_property
    def choices(self) -> list[Choice]:
        """What the network believes of each span, counted in the document's words."""
        return choose(self.scored, self.spans)


class _Remembered(NamedTuple):
    span: Span
    head: str


def link_windows(
    passage: Passage,
    vectors: Iterable[Floats],
    link: Callable[[Floats, Passage], ScoredSpans],
    size: int,
) -> Iterator[Window]:
    """Link a whole document's passage in windows of `size` words.

    `vectors` yields the word vectors in runs of any length, and is read only as far as needed.
    """
    document = passage.document
    n_recent, n_remembered = int(_RECENT_SHARE * size), int(_REMEMBERED_SHARE * size)
    lengths, runs = [1] * len(document.words), iter(vectors)
    held = _HeldVectors(next(runs))
    memory: dict[tuple[str, ...], _Remembered] = {}  # each phrase's latest mention, oldest first
    for new in cut_evenly(lengths, document.sentence_starts, size - n_recent - n_remembered):
        held.read(runs, up_to=new.end)
        recent = max(0, new.start - n_recent)
        recalled = _recalled(memory.values(), document.words[slice(*new)])
        remembered = _words_of(recalled, before=recent, count=n_remembered)
        words = [*remembered, *range(recent, new.end)]
        places = np.array(words)
        n_extra = int(_EXTRA_SPANS * len(remembered))
        scored = link(held.of(places), replace(passage.select(places), n_extra_spans=n_extra))
        yield (window := Window(new_words=new, words=words, scored=scored))

        linked = {span for link in best_links(window.choices).items() for span in link}
        for span, score, *_ in window.choices:
            if span.start >= new.start and (span in linked or score > _LIKELY_SCORE):
                phrase = tuple(word.casefold() for word in document.words[slice(*span)])
                if mention_type(phrase) != "pronoun":
                    memory.pop(phrase, None)
                    memory[phrase] = _Remembered(span, phrase[head_position(phrase)])
        for phrase in list(islice(memory, max(0, len(memory) - size))):
            del memory[phrase]
        needed = [word for span, _ in memory.values() for word in range(*span)]
        held.keep(needed, new.end - n_recent)


def _recalled(memory: Iterable[_Remembered], new_words: Sequence[str]) -> list[Span]:
    """Order the remembered mentions for the next window.

    Those whose head comes again in the new words go first, and then the most recent.
    """
    recurring = {word.casefold() for word in new_words}
    mentions = list(memory)[::-1]
    mentions.sort(key=lambda mention: mention.head not in recurring)
    return [mention.span for mention in mentions]


def _words_of(mentions: Iterable[Span], *, before: int, count: int) -> list[int]:
    words: set[int] = set()
    for span in mentions:
        if span.start < before and len(words) < count:
            words.update(range(span.start, min(span.end, before)))
    return sorted(words)


class _HeldVectors:
    """The vectors of those words that a later window may need."""

    def __init__(self, first: Floats) -> None:
        self._vectors = first  # [n_held, ...]
        self._words = np.arange(len(first))
        self._end = len(first)

    def read(self, runs: Iterator[Floats], *, up_to: int) -> None:
        """Take further runs of vectors, until all words before `up_to` have theirs."""
        parts, start = [self._vectors], self._end
        while self._end < up_to:
            parts.append(next(runs))
            self._end += len(parts[-1])
        self._vectors = np.concatenate(parts)
        self._words = np.concatenate([self._words, np.arange(start, self._end)])

    def keep(self, words: Sequence[int], all_from: int) -> None:
        is_kept = np.isin(self._words, words) | (self._words >= all_from)
        self._vectors, self._words = self._vectors[is_kept], self._words[is_kept]

    def of(self, words: Integers) -> Floats:
        return self._vectors[np.searchsorted(self._words, words)]
