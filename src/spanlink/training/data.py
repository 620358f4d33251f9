"""The one DataModule, for every system and corpus."""

import logging
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from spanlink.corpora import SPLITS, load_split
from spanlink.document import Document, are_gap_rows
from spanlink.encoding.inputs import Segment
from spanlink.errors import SpanlinkError
from spanlink.scoring.clusters import documents_by_name
from spanlink.training.order import EpochOrder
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
        self.unlabelled: dict[str, list[Document]] = {}  # by source; a teacher gives them clusters
        self._segmenter: Callable[[Document], list[Segment]] = lambda _: []
        self._whole: dict[str, list[Example]] = {}
        self._stage: Stage | None = None

    def segment_with(self, segmenter: Callable[[Document], list[Segment]]) -> None:
        self._segmenter = segmenter
        self._whole = {split: self._examples(listed) for split, listed in self.documents.items()}

    def begin_stage(self, stage: Stage) -> None:
        self._stage = stage

    def train_dataloader(self) -> DataLoader[Example]:
        stage = self._stage
        if stage is None:
            raise RuntimeError("call begin_stage() before training")
        groups = [(self._whole["train"], stage.fraction)]
        groups += [(self._examples(self.others[n], n), f) for n, f in stage.other_corpora.items()]
        groups += [(self._examples(self.unlabelled[n]), stage.fraction) for n in stage.unlabelled]

        pieces: list[Example] = []
        sizes = []
        for examples, fraction in groups:
            cut = [p for e in examples if e.document.words for p in _split(e, stage.max_segments)]
            pieces += cut
            sizes.append((len(cut), fraction))
        if len(pieces) > (n_documents := sum(len(examples) for examples, _ in groups)):
            logger.info(
                "%s: the %d training documents are split into %d pieces of at most %d segments",
                *(stage.name, n_documents, len(pieces), stage.max_segments),
            )
        order = EpochOrder(
            sizes,
            seed=f"{self.seed} {stage.name}",
            share=self._share,
            n_done=lambda: self._n_batches_done * stage.batch_size,
        )
        return _loader(pieces, batch_size=stage.batch_size, sampler=order)

    def val_dataloader(self) -> DataLoader[Example]:
        return self._scoring_loader("dev")

    def test_dataloader(self) -> DataLoader[Example]:
        return self._scoring_loader(self.test_split)

    def transfer_batch_to_device(self, batch: Any, device: Any, dataloader_idx: int) -> Any:
        return batch  # models move what they need

    def _examples(self, documents: Iterable[Document], scheme: str = "") -> list[Example]:
        return [Example(document, self._segmenter(document), scheme) for document in documents]

    def _scoring_loader(self, split: str) -> DataLoader[Example]:
        """Each document goes to one process. All get as many batches, if need be empty ones."""
        examples, (rank, n_processes) = self._whole[split], self._share
        step = _SCORING_BATCH_SIZE * n_processes
        batches = [
            examples[i + rank : i + step : n_processes] for i in range(0, len(examples), step)
        ]
        return _loader(batches, batch_size=None)

    @property
    def _share(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    @property
    def _n_batches_done(self) -> int:
        """Of this epoch: more than 0 only when a run resumes within one."""
        loop = self.trainer.fit_loop.epoch_loop if self.trainer else None
        return loop.batch_progress.current.processed if loop else 0  # type: ignore[attr-defined]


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
