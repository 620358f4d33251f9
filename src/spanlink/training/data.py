"""The one DataModule, for every system and corpus."""

import logging
import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, Sampler

from spanlink.corpora import SPLITS, load_split
from spanlink.document import Document, are_gap_rows
from spanlink.encoding.inputs import Segment
from spanlink.errors import SpanlinkError
from spanlink.scoring.clusters import documents_by_name
from spanlink.training.stage import Stage

logger = logging.getLogger(__name__)

_SCORING_BATCH_SIZE = 32


@dataclass
class Example:
    """A document, and the consecutive segments of it that one step reads."""

    document: Document
    segments: list[Segment]
    scheme: str = ""  # the corpus whose way of labelling it follows, if that is not the run's own


class CorefDataModule(LightningDataModule):
    """Reads a corpus once, and serves it in lists of examples.

    Examples hold no features. Those come from the cache at each step, so memory stays small.
    """

    def __init__(
        self,
        name: str,
        *,
        seed: int = 0,
        zero_shot: str | None = None,
        others: Collection[str] = (),
        **options: Any,
    ) -> None:
        super().__init__()
        self.seed = seed
        self.test_split = "test"  # the one of `documents` that `test_dataloader` serves
        self.documents = {split: load_split(name, split, **options) for split in SPLITS}
        if zero_shot:
            self.documents[f"{zero_shot}-test"] = load_split(zero_shot, "test")
        for split, documents in self.documents.items():
            if split != "train":
                documents_by_name(documents, f"{split} split")
            if len({document.question is None for document in documents}) > 1:
                raise SpanlinkError(f"the {split} split mixes GAP rows with other documents")
        for split in ("train", "dev"):
            documents = self.documents[split]
            if not are_gap_rows(documents) and not any(d.clusters for d in documents):
                raise SpanlinkError(f"the {split} split of data={name} labels no mentions")
        self.others = {other: load_split(other, "train") for other in others}
        if any(map(are_gap_rows, self.others.values())):
            raise SpanlinkError("other_corpora must label whole entities, which GAP does not")
        self._other_examples: dict[str, list[Example]] = {}
        self._whole: dict[str, list[Example]] = {}
        self._stage: Stage | None = None

    def segment_with(self, segmenter: Callable[[Document], list[Segment]]) -> None:
        self._whole = {
            split: [Example(document, segmenter(document)) for document in documents]
            for split, documents in self.documents.items()
        }
        self._other_examples = {
            name: [Example(document, segmenter(document), name) for document in documents]
            for name, documents in self.others.items()
        }

    def begin_stage(self, stage: Stage) -> None:
        self._stage = stage

    def train_dataloader(self) -> DataLoader[Example]:
        stage = self._stage
        if stage is None:
            raise RuntimeError("call begin_stage() before training")
        whole = [example for example in self._whole["train"] if example.document.words]
        pieces = [piece for example in whole for piece in _split(example, stage.max_segments)]
        if len(pieces) > len(whole):
            logger.info(
                "%s: the %d training documents are split into %d pieces of at most %d segments",
                *(stage.name, len(whole), len(pieces), stage.max_segments),
            )
        groups = [(len(pieces), stage.fraction)]
        for name, fraction in stage.other_corpora.items():
            other = [p for e in self._other_examples[name] for p in _split(e, stage.max_segments)]
            groups.append((len(other), fraction))
            pieces += other
        order = _EpochOrder(groups, seed=f"{self.seed} {stage.name}")
        return _loader(pieces, batch_size=stage.batch_size, sampler=order)

    def val_dataloader(self) -> DataLoader[Example]:
        return _loader(self._whole["dev"], batch_size=_SCORING_BATCH_SIZE)

    def test_dataloader(self) -> DataLoader[Example]:
        return _loader(self._whole[self.test_split], batch_size=_SCORING_BATCH_SIZE)

    def transfer_batch_to_device(self, batch: Any, device: Any, dataloader_idx: int) -> Any:
        return batch  # models move what they need


def _loader(examples: Any, **options: Any) -> DataLoader[Example]:
    # With a generator of its own, a loader draws nothing from the one that dropout uses.
    return DataLoader(examples, collate_fn=list, generator=torch.Generator(), **options)


def _split(example: Example, max_segments: int | None) -> list[Example]:
    """Pieces of similar length that together hold every segment."""
    n_segments = len(example.segments)
    if max_segments is None or n_segments <= max_segments:
        return [example]
    n_pieces = math.ceil(n_segments / max_segments)
    ends = [piece * n_segments // n_pieces for piece in range(n_pieces + 1)]
    return [replace(example, segments=example.segments[a:b]) for a, b in pairwise(ends)]


class _EpochOrder(Sampler[int]):
    """A shuffle that depends on the seed and the epoch alone, so a resumed run repeats it."""

    def __init__(self, groups: Sequence[tuple[int, float]], *, seed: str) -> None:
        """Each group is a run of so many examples, and the fraction of them that an epoch draws."""
        self._groups = [(size, math.ceil(fraction * size)) for size, fraction in groups]
        self._seed = seed
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return sum(n_drawn for _, n_drawn in self._groups)

    def __iter__(self) -> Iterator[int]:
        generator = random.Random(f"{self._seed} {self._epoch}")
        drawn, first = [], 0
        for size, n_drawn in self._groups:
            drawn += generator.sample(range(first, first + size), n_drawn)
            first += size
        if len(self._groups) > 1:
            generator.shuffle(drawn)
        yield from drawn
