"""Text for a teacher to label."""

import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path

from spanlink.document import Document, Span
from spanlink.formats.reading import Reading
from spanlink.formats.sources import files_in, read_sources
from spanlink.pipeline.segments import cut_evenly
from spanlink.store.stage import Swap
from spanlink.training.data.swaps import each_swapped

_PASSAGE_WORDS = 2500


def read_texts(source: str, encoding: str | None = None) -> Iterator[Document]:
    """Yield the documents of any file or folder that `predict` reads."""
    # Like labelled text, with no markup or turns.
    reading = Reading(language="en", is_prose=False, encoding=encoding)
    return read_sources(files_in([Path(source)], reading), None, reading)


def in_passages(documents: Iterable[Document]) -> list[Document]:
    """The documents without their labels, cut into passages that each fit one window."""
    return [passage for document in documents for passage in _passages(document)]


def joined(passages: Sequence[Document], max_words: int) -> list[Document]:
    """Join neighbouring passages for as long as the result stays within `max_words`."""
    result = list(passages[:1])
    for passage in passages[1:]:
        if len(result[-1].words) + len(passage.words) <= max_words:
            result[-1] = _followed_by(result[-1], passage)
        else:
            result.append(passage)
    return result


def drawn(passages: Sequence[Document], max_words: int | None) -> list[Document]:
    """A random choice that is the same for every seed, so that students share the labelling."""
    if max_words is None:
        return list(passages)
    shuffled = random.Random(0).sample(passages, len(passages))
    totals = list(accumulate(len(passage.words) for passage in shuffled))
    return shuffled[: max(1, bisect_right(totals, max_words))]


def partly_swapped(
    labelled: Sequence[Document], shares: Mapping[Swap, float], seed: int
) -> list[Document]:
    """The passages in order, of which each kind's share gives way to copies with that swapped."""
    versions = [each_swapped(labelled, kind, seed) if shares[kind] else labelled for kind in shares]
    weights = [*shares.values(), 1 - sum(shares.values())]
    chosen = random.Random(seed).choices([*versions, labelled], weights, k=len(labelled))
    return [version[number] for number, version in enumerate(chosen)]


def _passages(document: Document) -> Iterator[Document]:
    lengths = [1] * len(document.words)
    for part, (start, end) in enumerate(
        cut_evenly(lengths, document.sentence_starts, _PASSAGE_WORDS)
    ):
        yield Document(
            id=document.name,
            part=part,
            genre=document.genre,
            words=document.words[start:end],
            speakers=document.speakers[start:end],
            sentence_starts=tuple(word - start for word in document.sentence_starts),
        )


def _followed_by(first: Document, second: Document) -> Document:
    speakers = (passage.speakers or [""] * len(passage.words) for passage in (first, second))
    shift = len(first.words)
    later = (tuple(Span(s.start + shift, s.end + shift) for s in c) for c in second.clusters)
    return replace(
        first,
        words=first.words + second.words,
        speakers=tuple(chain(*speakers)),
        sentence_starts=(*first.sentence_starts, *(shift + s for s in second.sentence_starts)),
        clusters=(*first.clusters, *later),
    )
