"""The one DataModule, for every system and corpus."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, cast

import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, DistributedSampler

from spanlink.corpora import CORPORA, SPLITS, load_split
from spanlink.corpora.named import PARTLY_MARKED, with_all_mentions
from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.scoring.clusters import documents_by_name
from spanlink.scoring.tasks import task_of
from spanlink.store.config import MixedCorpus
from spanlink.store.identity import fingerprint_of, fingerprint_of_analyses
from spanlink.store.seen import hashes_of
from spanlink.training.data.derived import (
    Learner,
    anonymised_examples,
    swapped_examples,
    taught_examples,
)
from spanlink.training.data.examples import Example, Pieces, count_pieces, with_all_marked
from spanlink.training.data.order import EpochOrder
from spanlink.training.data.unlabelled import in_passages, read_texts

logger = logging.getLogger(__name__)

_SCORING_BATCH_SIZE = 32


class Batch(list[Any]):
    """Examples or documents. Lightning calls `to`, and would otherwise search them for tensors."""

    def to(self, *_: object, **__: object) -> "Batch":
        return self


class CorefDataModule(LightningDataModule):
    """Serves training batches as lists of examples, and all others as lists of documents.

    Examples hold no features. Those come from the cache at each step, so memory stays small.
    """

    def __init__(
        self,
        name: str,
        *,
        seed: int = 0,
        zero_shot: str | None = None,
        half: int | None = None,
        is_analysed: bool = False,
        mix: Mapping[str, MixedCorpus] = {},
        others: Collection[str] = (),
        for_merger: Collection[str] = (),
        unlabelled: Collection[str] = (),
        unlabelled_encoding: str | None = None,
        **options: Any,
    ) -> None:
        """`options` are the corpus's own. The stages draw on `others` and on `unlabelled`.

        If it `is_analysed`, the documents' tags, trees and types are read too. With a `half`,
        0 or 1, the training split keeps every other document.
        """
        super().__init__()
        self.corpus = name
        self.seed = seed
        self.test_split = "test"  # the one of `documents` that `test_dataloader` serves
        self._options, self._half = options, half
        self._zero_shot, self._is_analysed = zero_shot, is_analysed
        self._other_names, self._merger_names, self._sources = others, for_merger, unlabelled
        self._mix = mix
        self._read_texts = partial(read_texts, encoding=unlabelled_encoding)
        self._learner: Learner | None = None

    @cached_property
    def documents(self) -> dict[str, list[Document]]:
        """The documents of each split. A zero-shot corpus's test split is `CORPUS-test`."""
        splits = {split: load_split(self.corpus, split, **self._options) for split in SPLITS}
        if self._is_analysed:
            splits = {n: with_all_mentions(self.corpus, n, split) for n, split in splits.items()}
        if self._half is not None:
            splits["train"] = splits["train"][self._half :: 2]
        if self._zero_shot:
            splits[f"{self._zero_shot}-test"] = load_split(self._zero_shot, "test")
        for split, documents in splits.items():
            if split != "train":
                documents_by_name(documents, f"{split} split")
            if len({task_of([document]) for document in documents}) > 1:
                raise SpanlinkError(f"the {split} split mixes GAP rows with other documents")
        for split in ("train", "dev"):
            if task_of(splits[split]).labels_entities and not any(
                d.clusters for d in splits[split]
            ):
                raise SpanlinkError(f"the {split} split of data={self.corpus} labels no mentions")
        return splits

    @cached_property
    def others(self) -> dict[str, list[Document]]:
        """The training splits of the corpora that the stages name."""
        others = {n: list(map(with_all_marked, self._training_split(n))) for n in self._other_names}
        for name, documents in others.items():
            if not any(document.clusters for document in documents):
                raise SpanlinkError(f"{name} has no labels; list it under `unlabelled`")
        return others

    @cached_property
    def mixed(self) -> dict[str, dict[str, list[Document]]]:
        """The train and dev splits of each corpus that is mixed into the run's own."""
        mixed = {}
        for name, corpus in self._mix.items():
            options = corpus.model_extra or {}
            reader, options = (
                ("files", {"hold_out": True} | options) if "train" in options else (name, options)
            )
            if reader == self.corpus != "files":
                raise SpanlinkError(f"mix.{name} is the run's own data already")
            splits = {split: load_split(reader, split, **options) for split in ("train", "dev")}
            if not all(any(d.clusters or d.question for d in split) for split in splits.values()):
                raise SpanlinkError(f"mix.{name} needs labels in its train and its dev split")
            if self._is_analysed:
                splits = {n: with_all_mentions(reader, n, split) for n, split in splits.items()}
            mixed[name] = splits
        return mixed

    @cached_property
    def for_merger(self) -> dict[str, list[Document]]:
        """The training splits of the corpora that teach a merger."""
        return {name: self._training_split(name) for name in self._merger_names}

    @cached_property
    def unlabelled(self) -> dict[str, list[Document]]:
        """Passages for a teacher to label, by their source."""
        return {
            source: in_passages(
                self._training_split(source) if source in CORPORA else self._read_texts(source)
            )
            for source in self._sources
        }

    @cached_property
    def labelled_hashes(self) -> frozenset[str]:
        """Those of all labelled documents that training reads."""
        mixed = (splits["train"] for splits in self.mixed.values())
        return hashes_of(chain(self.documents["train"], *mixed, *self.others.values()))

    def fingerprints(self) -> dict[str, str]:
        """A hash of each split, and of each further text that training reads."""
        parts = {split: self.documents[split] for split in SPLITS} | self.others
        parts |= {
            f"unlabelled text {n}": texts for n, texts in enumerate(self.unlabelled.values(), 1)
        }
        parts |= {f"{name}, for the merger": texts for name, texts in self.for_merger.items()}
        for name, splits in self.mixed.items():
            parts |= {f"{name}'s {split}": documents for split, documents in splits.items()}
        hashes = {name: fingerprint_of(documents) for name, documents in parts.items()}
        if self._is_analysed:
            hashes["analysis"] = fingerprint_of_analyses(self.documents["train"])
        return hashes

    def serve(self, learner: Learner) -> None:
        """Cut the training examples for this module's encoder, and draw them for its stage."""
        self._learner = learner

    def prepare_data(self) -> None:
        """Download whatever is missing, by reading it."""
        _ = self.documents, self.mixed, self.others, self.for_merger, self.unlabelled

    def setup(self, stage: str | None = None) -> None:
        self.prepare_data()  # other processes find the files in place by now
        if self.trainer:
            self.serve(cast(Learner, self.trainer.lightning_module))

    def train_dataloader(self) -> DataLoader[Example]:
        if (learner := self._learner) is None:
            raise SpanlinkError("training data needs a module; use `build`, or pass both to `fit`")
        stage = learner.stage

        def examples_of(documents: Iterable[Document], corpus: str = "") -> list[Example]:
            scheme = corpus if corpus in stage.other_corpora else ""
            return [
                Example(d, learner.segment(d), scheme, corpus in PARTLY_MARKED or bool(d.question))
                for d in map(with_all_marked, documents)
                if d.words
            ]

        groups = [(examples_of(self.documents["train"]), stage.fraction)]
        for name, splits in self.mixed.items():
            groups.append(
                (examples_of(splits["train"], name), self._mix[name].weight * stage.fraction)
            )
        for name, share in stage.other_corpora.items():
            groups.append((examples_of(self.others[name], name), share))
        for kind in filter(stage.swapped.get, stage.swapped):
            if self.documents["train"][0].question:
                raise SpanlinkError(f"stages.{stage.name}.swapped is not for GAP's rows")
            copies = swapped_examples(learner, self.documents["train"], kind, self.seed)
            groups.append((copies, stage.swapped[kind]))
        for name, share in stage.anonymised.items():
            groups.append((anonymised_examples(learner, self.others[name], self.seed), share))
        for source in stage.unlabelled:
            taught = taught_examples(learner, self.unlabelled[source], self.seed)
            groups.append((taught, stage.fraction))

        order = EpochOrder(
            [
                (sum(count_pieces(whole, stage) for whole in group), share)
                for group, share in groups
            ],
            seed=f"{self.seed} {stage.name}",
            share=self._share,
            n_done=lambda: self._n_batches_done * stage.batch_size,
            cost_of=lambda index: pieces[index].n_subwords,
        )
        wholes = [whole for group, _ in groups for whole in group]
        if len(pieces := Pieces(wholes, stage, order)) > len(wholes):
            logger.info(
                "%s: the %d training documents are split into %d pieces of at most %d segments",
                *(stage.name, len(wholes), len(pieces), stage.max_segments),
            )
        return _loader(pieces, batch_size=stage.batch_size, sampler=order)

    def val_dataloader(self) -> DataLoader[Document] | list[DataLoader[Document]]:
        """A loader of the dev split. With a `mix`, a list: that one, and one for each corpus."""
        own = self.loader_of(self.documents["dev"])
        others = [self.loader_of(splits["dev"]) for splits in self.mixed.values()]
        return [own, *others] if others else own

    def test_dataloader(self) -> DataLoader[Document]:
        if not self.documents[self.test_split]:
            raise SpanlinkError(
                f"data={self.corpus} has no test split; name one with data.test=PATH"
            )
        return self.loader_of(self.documents[self.test_split])

    def predict_dataloader(self) -> DataLoader[Document]:
        """The test split, or dev if there is none."""
        return self.loader_of(self.documents["test"] or self.documents["dev"])

    def loader_of(self, documents: Sequence[Document]) -> DataLoader[Document]:
        """A loader for `validate`, `test` or `predict`.

        Each document goes to one process. All get as many batches, if need be empty ones.
        """
        rank, n_processes = self._share
        step = _SCORING_BATCH_SIZE * n_processes
        batches: Any = [
            documents[i + rank : i + step : n_processes] for i in range(0, len(documents), step)
        ]
        # Lightning would share the batches out again, unless their sampler is of this class.
        each: DistributedSampler[int] = DistributedSampler(batches, 1, 0, shuffle=False)
        return _loader(batches, batch_size=None, sampler=each)

    def _training_split(self, corpus: str) -> list[Document]:
        # Another fold's training split would hold this fold's dev and test documents.
        if corpus == self.corpus:
            return self.documents["train"]
        # LitBank's passages are the openings of books, some of which are among the novels.
        scored = {d.id.removesuffix("_brat") for s in ("dev", "test") for d in self.documents[s]}
        documents = load_split(corpus, "train")
        return [d for d in documents if corpus != "novels" or d.id not in scored]

    @property
    def _share(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    @property
    def _n_batches_done(self) -> int:
        """How many batches of this epoch are done. It is 0 unless a run resumes within one."""
        loop = self.trainer.fit_loop.epoch_loop if self.trainer else None
        return loop.batch_progress.current.processed if loop else 0  # type: ignore[attr-defined]


def _loader(items: Any, **options: Any) -> DataLoader[Any]:
    # With a generator of its own, a loader draws nothing from the one that dropout uses.
    return DataLoader(items, collate_fn=Batch, generator=torch.Generator(), **options)
