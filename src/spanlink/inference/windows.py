"""Linking a long text one window at a time, in time and memory that grow with its length alone.

A window holds new words, the words just before them, and the words of remembered mentions from
further back. The network sees their vectors as the encoder gave them, and their true sentences.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor

from spanlink.document import Document, Span
from spanlink.encoding.inputs import Inputs
from spanlink.encoding.segmenter import cut_evenly
from spanlink.english import mention_type
from spanlink.networks.decoding import Choice, choose
from spanlink.networks.linker import Links

_RECENT_SHARE, _REMEMBERED_SHARE = 0.25, 0.25  # of a window; the rest is new
_LIKELY_SCORE = -2.0  # a mention that nothing has linked to yet scores low


def link_windows(
    document: Document,
    inputs: Inputs,
    vectors: Iterable[Tensor],
    network: Callable[[Tensor, Inputs], Links],
    size: int,
) -> Iterator[tuple[Span, list[Choice]]]:
    """Each window's new words, and its choices for all its spans, old ones too.

    `vectors` yields the word vectors in runs of any length, and is read only as far as needed.
    """
    n_recent, n_remembered = int(_RECENT_SHARE * size), int(_REMEMBERED_SHARE * size)
    lengths, runs = [1] * len(document.words), iter(vectors)
    held = _HeldVectors(next(runs))
    memory: dict[tuple[str, ...], Span] = {}  # each phrase's latest mention, oldest first
    for new in cut_evenly(lengths, document.sentence_starts, size - n_recent - n_remembered):
        while held.end < new.end:
            held.append(next(runs))
        recent = max(0, new.start - n_recent)
        remembered = _latest_words(memory.values(), before=recent, count=n_remembered)
        words = [*remembered, *range(recent, new.end)]
        choices = _in_document(choose(network(*held.read(words, inputs))), words)
        yield new, choices

        antecedents = {choice.antecedent for choice in choices}
        for span, score, antecedent, _ in choices:
            phrase = tuple(word.casefold() for word in document.words[slice(*span)])
            is_likely = antecedent or span in antecedents or score > _LIKELY_SCORE
            if span.start >= new.start and is_likely and mention_type(phrase) != "pronoun":
                memory.pop(phrase, None)
                memory[phrase] = span
        for phrase in list(islice(memory, max(0, len(memory) - size))):
            del memory[phrase]
        held.keep([word for span in memory.values() for word in range(*span)], new.end - n_recent)


def _latest_words(mentions: Iterable[Span], *, before: int, count: int) -> list[int]:
    words: set[int] = set()
    for span in reversed(list(mentions)):
        if span.start < before and len(words) < count:
            words.update(range(span.start, min(span.end, before)))
    return sorted(words)


def _in_document(choices: Sequence[Choice], words: Sequence[int]) -> list[Choice]:
    """From a window's numbering to the document's. Spans over a gap are no mentions."""
    placed = {
        span: Span(words[span.start], words[span.end - 1] + 1)
        for span, *_ in choices
        if words[span.end - 1] - words[span.start] == span.end - 1 - span.start
    }
    return [
        choice._replace(span=placed[choice.span], antecedent=placed.get(choice.antecedent))  # type: ignore[arg-type]
        for choice in choices
        if choice.span in placed
    ]


class _HeldVectors:
    """The vectors of those words that a later window may need."""

    def __init__(self, first: Tensor) -> None:
        self._vectors = first  # [n_held, ...]
        self._words = torch.arange(len(first), device=first.device)
        self.end = len(first)

    def append(self, vectors: Tensor) -> None:
        added = torch.arange(self.end, self.end + len(vectors), device=vectors.device)
        self._vectors = torch.cat([self._vectors, vectors])
        self._words = torch.cat([self._words, added])
        self.end += len(vectors)

    def keep(self, words: Sequence[int], all_from: int) -> None:
        is_kept = torch.isin(self._words, self._words.new_tensor(words)) | (self._words >= all_from)
        self._vectors, self._words = self._vectors[is_kept], self._words[is_kept]

    def read(self, words: Sequence[int], inputs: Inputs) -> tuple[Tensor, Inputs]:
        """The network's arguments. The LSTM encoder's embeddings stand after its states."""
        wanted = self._words.new_tensor(words)
        states, *embeddings = self._vectors[torch.searchsorted(self._words, wanted)].unbind(dim=1)
        selected = inputs.select(wanted.cpu()).to(states.device)
        return states, replace(selected, embeddings=next(iter(embeddings), None))
