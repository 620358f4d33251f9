"""The LightningModules of systems that cluster all mentions."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from spanlink.document import Document, span_of
from spanlink.errors import SpanlinkError
from spanlink.models.alignments import count_aligned, inspect_alignments
from spanlink.models.clustering import ClusteringModel
from spanlink.networks.schemes import SchemeAdapter
from spanlink.pipeline.calibration import fit_calibration
from spanlink.pipeline.pruning import count_kept
from spanlink.pipeline.segments import Segment
from spanlink.scoring.tasks import task_of
from spanlink.settings import Config
from spanlink.store.config import RunConfig
from spanlink.store.earlier_models import as_of, earlier_seen, is_earlier_model, require_no_upgrade
from spanlink.store.model_folders import open_model_folder
from spanlink.store.spec import Calibration, ReadingSpec
from spanlink.training.checkpoint_format import Checkpoint
from spanlink.training.data.examples import Example
from spanlink.training.data.labels import reading_spec
from spanlink.training.data.module import CorefDataModule
from spanlink.training.decoding import choose_biases, configured_decoding
from spanlink.training.distillation import Teacher, earlier_teachers, hashes_of_teachers
from spanlink.training.evaluation import Shares
from spanlink.training.merging import add_merger, borrow_merger, check_merger
from spanlink.training.modules.lessons import ALL_LINKS, losses_of
from spanlink.training.modules.system import SystemModule
from spanlink.training.starting import Blueprint, Start
from spanlink.treebank import WORD

logger = logging.getLogger(__name__)

_SINGLETON_SHARE = 0.1  # of entities: OntoGUM has a stray few, LitBank has most


class ClusteringModule(SystemModule):
    """Trains the `Linker` that `model.linker`, or else a subclass, names."""

    network_name = ""
    shares: ClassVar[Shares] = {
        "mention_recall": ("kept_gold_mentions", "gold_mentions"),
        "antecedent_recall": ("kept_anaphors_with_candidate", "kept_anaphors"),
        "head_alignment": ("aligned_heads", "mentions_with_partner"),
        "tail_alignment": ("aligned_tails", "mentions_with_partner"),
    }

    model: ClusteringModel

    def __init__(
        self,
        config: Config,
        *,
        genres: Sequence[str],
        singletons: bool,
        reading: dict[str, Any] | None = None,
        stage: str | None = None,
        blueprint: Blueprint | None = None,
        is_new: bool = False,
        train: Sequence[Document] = (),
    ) -> None:
        """`genres` are the training corpus's. `singletons` says whether to predict any.

        `reading` describes the heads of `model.reads`, unless a parent brings its own.
        Only a module that `is_new` reads its parent, its teacher and, to prune, `train`. Any other
        is built for a checkpoint, from its `blueprint` if it has one.
        """
        run = RunConfig.of(config)
        start = Start(run, run.model.linker or self.network_name, genres)
        heads = ReadingSpec.model_validate(reading) if reading else None
        if blueprint:
            model = start.from_blueprint(blueprint)
        else:
            model, blueprint = start.anew(train, heads) if is_new else start.for_format_1()
            blueprint["teachers"] = hashes_of_teachers(run) if is_new else earlier_teachers(run)
        starts_whole = bool(run.init_from) and bool(model.reading or not heads)
        if heads and not model.reading:
            model.add_reading(heads)
        if is_new and run.merger.borrowed_from:
            model.seen |= open_model_folder(run.merger.borrowed_from).seen
        model.singletons = singletons
        model.decoding = configured_decoding(model, run)
        super().__init__(model, run, stage)
        self.save_hyperparameters(ignore=["blueprint", "is_new", "train"])  # or loggers show them
        self._blueprint, self.starts_whole = blueprint, starts_whole
        self._left_out -= {f"model.{name}" for name in blueprint["inherited"]}
        # These serve training alone, so they are no part of the model.
        self.teacher: Teacher | None = None
        if run.teacher:
            self.teacher = Teacher(run, blueprint["teachers"], self.cache_root)
            if is_new:
                model.seen |= self.teacher.seen
            elif any(map(is_earlier_model, blueprint["teachers"])):
                model.seen |= earlier_seen()
            # A checkpoint brings the layer's size.
            self.to_teacher = nn.Linear(model.encoder.size, self.teacher.size if is_new else 1)
        self.schemes = nn.ModuleDict(
            {name: SchemeAdapter(model.encoder.size) for name in run.other_corpora}
        )
        if any(stage.losses.get(ALL_LINKS) for stage in run.stages.values()):
            self.schemes[ALL_LINKS] = SchemeAdapter(model.encoder.size)

    @classmethod
    def for_corpus(
        cls, config: RunConfig, train: Sequence[Document], checkpoint: Checkpoint | None = None
    ) -> Self:
        if n_unread := sum(map(_count_unread_mentions, train)):
            logger.warning(
                "training leaves out zeros, and what follows a gap in a mention: %d mentions",
                n_unread,
            )
        if not task_of(train).labels_entities and not config.init_from:
            logger.warning(
                "GAP marks three mentions a row, so it teaches how they link and not what a "
                "mention is; start from a model that knows, with init_from=default"
            )
        singletons = config.model.singletons
        stored = (checkpoint or {}).get("hyper_parameters", {})
        return cls(
            as_of(checkpoint, config.plain)
            if checkpoint and "blueprint" not in stored
            else config.plain,
            genres=sorted({document.genre for document in train} - {""}),
            singletons=_marks_singletons(train) if singletons is None else singletons,
            reading=reading_spec(config.model, train).model_dump() if config.model.reads else None,
            blueprint=stored.get("blueprint"),
            is_new=checkpoint is None,
            train=train,
        )

    def on_save_checkpoint(self, checkpoint: Checkpoint) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["hyper_parameters"] = {**self.hparams, "blueprint": self._blueprint}

    def on_load_checkpoint(self, checkpoint: Checkpoint) -> None:
        stored = checkpoint.get("hyper_parameters", {})
        if "config" in stored and "blueprint" not in stored:
            require_no_upgrade(RunConfig.of(stored["config"]))
        weight = checkpoint.get("state_dict", {}).get("to_teacher.weight")
        if self.teacher and weight is not None and weight.shape != self.to_teacher.weight.shape:
            self.to_teacher = nn.Linear(weight.shape[1], weight.shape[0]).to(self.device)
        super().on_load_checkpoint(checkpoint)

    def check_stages(self) -> None:
        super().check_stages()
        check_merger(self.model, self.config)
        for stage in self.stages.values():
            if stage.losses.get("invariance") and not stage.anonymised:
                raise SpanlinkError(f"the invariance loss needs stages.{stage.name}.anonymised")
        is_taught = any(s.unlabelled or s.losses.get("imitation") for s in self.stages.values())
        if self.teacher and not is_taught:
            raise SpanlinkError(
                "teacher has no effect without unlabelled text or the imitation loss"
            )

    def segment(self, document: Document) -> list[Segment]:
        return self.model.encoder.segment(document)

    def label(self, texts: Sequence[Document]) -> list[Document]:
        assert self.teacher
        return self.teacher.label(texts, self.device)

    def loss_names(self) -> Collection[str]:
        taught = ("imitation", "soft_cluster") if self.teacher else ()
        read = self.model.reading.spec.reads if self.model.reading else ()
        return [*self.model.network.losses(), *read, *taught, "invariance", ALL_LINKS]

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        each = [losses_of(self, example, names) for example in batch]
        return {name: torch.stack([losses[name] for losses in each]) for name in names}

    def respond(self, documents: Sequence[Document], tallies: Counter[str]) -> list[Document]:
        return [self._respond_to(key, tallies) for key in documents]

    def calibrate(self, data: CorefDataModule) -> dict[str, Any]:
        self.eval()
        dev = data.documents["dev"]
        if lender := self.config.merger.borrowed_from:
            borrow_merger(self.model, lender)
        elif data.for_merger:
            add_merger(self.model, self.config, data.for_merger)
        with self.model.encoder.remembering():
            return choose_biases(self.model, self.config, dev) | self._fit_calibration(dev)

    def alignments(self, documents: Sequence[Document]) -> dict[str, Any]:
        return inspect_alignments(self.model, documents)

    def _fit_calibration(self, dev: Sequence[Document]) -> dict[str, Any]:
        if not self.config.calibrate and self.model.decoding.calibration == Calibration():
            return {}
        if task_of(dev).labels_entities:  # or most right links would count as wrong
            calibration = fit_calibration(self.model.pipeline(), dev)
            self.model.decoding = self.model.decoding.changed(calibration=calibration)
        return {"calibration": self.model.decoding.calibration.model_dump()}

    def _respond_to(self, key: Document, tallies: Counter[str]) -> Document:
        tallies["gold_mentions"] += len(set().union(*key.clusters))
        with self.model.encoder.remembering():
            tallies.update(count_aligned(self.model, key))
            return self.model.pipeline().predict(key, lambda w: tallies.update(count_kept(key, w)))


class MBAModule(ClusteringModule):
    network_name = "MBA"


class C2FModule(ClusteringModule):
    network_name = "C2F"


def _marks_singletons(documents: Sequence[Document]) -> bool:
    sizes = [len(cluster) for document in documents for cluster in document.clusters]
    return sizes.count(1) > _SINGLETON_SHARE * len(sizes)


def _count_unread_mentions(document: Document) -> int:
    """Count the mentions in the document's CoNLL-U file that are no run of words."""
    n_unread = 0
    for mention in (mention for entity in document.marked_entities or () for mention in entity):
        start, end = span_of(mention) or (0, -1)
        n_unread += end - start != sum(node.rank == WORD for node in mention.nodes)
    return n_unread
