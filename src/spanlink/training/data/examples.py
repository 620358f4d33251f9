"""What one training step reads: a document, or a piece of a long one."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch.utils.data import Dataset

from spanlink.document import Document, words_covering
from spanlink.pipeline.segments import Segment
from spanlink.store.stage import Stage
from spanlink.training.data.order import EpochOrder


@dataclass
class Example:
    """A document, and the consecutive segments of it that one step reads."""

    document: Document
    segments: list[Segment]
    scheme: str = ""  # the corpus whose way of labelling it follows, if that is not the run's own
    is_partly_marked: bool = False  # so it teaches only how its mentions link
    is_taught: bool = False  # its clusters are a teacher's
    original: Document | None = None  # the document before a swap
    twin: Document | None = None  # with the genders swapped, which should change no score

    @property
    def for_teacher(self) -> Document:
        """What a teacher reads in its place, so that the teacher's stereotypes cancel out."""
        return self.original or self.document

    @property
    def n_subwords(self) -> int:
        """How many the encoder reads for it, those of any twin too."""
        return sum(len(segment.subword_ids) for segment in self.segments) * (2 if self.twin else 1)


def with_all_marked(document: Document) -> Document:
    """A GAP row in which the pronoun and the wrong names are mentions too.

    Each is an entity of its own.
    """
    if document.question is None:
        return document
    names = (words_covering(document.offsets, name) for name in document.question.names)
    alone = {document.pronoun, *names}.difference(*document.clusters)
    return document.with_clusters([*document.clusters, *([span] for span in alone)])


def count_pieces(whole: Example, stage: Stage) -> int:
    return max(1, math.ceil(len(whole.segments) / (stage.max_segments or math.inf)))


class Pieces(Dataset[Example]):
    """Each document's pieces, of similar length. Together they hold every segment.

    With `random_crops`, a piece keeps its length, but each epoch draws its place anew.
    """

    def __init__(self, wholes: Sequence[Example], stage: Stage, order: EpochOrder) -> None:
        self._stage = stage
        self._order = order
        self._pieces = [(whole, n) for whole in wholes for n in range(count_pieces(whole, stage))]

    def __len__(self) -> int:
        return len(self._pieces)

    def __getitem__(self, index: int) -> Example:
        whole, number = self._pieces[index]
        n_segments, n_pieces = len(whole.segments), count_pieces(whole, self._stage)
        start, end = (n * n_segments // n_pieces for n in (number, number + 1))
        if self._stage.random_crops:
            generator = random.Random(f"{self._order.epoch_seed} {index}")
            shift = generator.randint(-start, n_segments - end)
            start, end = start + shift, end + shift
        return replace(whole, segments=whole.segments[start:end])
