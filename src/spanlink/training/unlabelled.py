"""Text for a teacher to label."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from spanlink.document import Document
from spanlink.english.swaps import each_swapped
from spanlink.formats.reading import Reading
from spanlink.formats.sources import files_in, read_sources
from spanlink.pipeline.segments import cut_evenly
from spanlink.training.stage import Swap

_PASSAGE_WORDS = 2500


def read_texts(source: str) -> Iterator[Document]:
    """Any file or folder that `predict` reads."""
    # Not as prose, since a stored run is known by the words of its texts.
    reading = Reading(language="en", is_prose=False)
    return read_sources(files_in([Path(source)], reading), None, reading)


def in_passages(documents: Iterable[Document]) -> list[Document]:
    """The documents without their labels, cut into passages that each fit one window."""
    return [passage for document in documents for passage in _passages(document)]


def partly_swapped(
    labelled: Sequence[Document], shares: Mapping[Swap, float], seed: int
) -> list[Document]:
    """The passages in order, of which each kind's share gives way to copies with that swapped."""
    versions = [each_swapped(labelled, kind, seed) if shares[kind] else labelled for kind in shares]
    weights = [*shares.values(), 1 - sum(shares.values())]
    drawn = random.Random(seed).choices([*versions, labelled], weights, k=len(labelled))
    return [version[number] for number, version in enumerate(drawn)]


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
