"""The LightningModules of systems that cluster all mentions."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from spanlink.document import Document, Span, span_of
from spanlink.errors import SpanlinkError
from spanlink.models.alignments import count_aligned, inspect_alignments
from spanlink.models.clustering import ClusteringModel
from spanlink.networks.invariance import invariance_loss
from spanlink.networks.linker import Links, cluster_loss, entity_grid
from spanlink.networks.schemes import SchemeAdapter
from spanlink.networks.soft_labels import soft_cluster_loss
from spanlink.pipeline.calibration import fit_calibration
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.pruning import count_kept
from spanlink.pipeline.segments import Segment, words_of
from spanlink.scoring.tasks import task_of
from spanlink.settings import Config
from spanlink.store.earlier_models import as_of, earlier_seen, is_earlier_model, require_no_upgrade
from spanlink.store.spec import Calibration
from spanlink.training.biases import choose_biases, set_biases
from spanlink.training.checkpoint_format import Checkpoint
from spanlink.training.config.stage import other_corpora
from spanlink.training.data.examples import Example
from spanlink.training.distillation import Teacher, earlier_teachers, hashes_of_teachers
from spanlink.training.evaluation import Shares
from spanlink.training.modules.system import SystemModule
from spanlink.training.starting import Blueprint, Start
from spanlink.treebank import WORD

logger = logging.getLogger(__name__)

_SINGLETON_SHARE = 0.1  # of entities: OntoGUM has a stray few, LitBank has most
_LOSSES_ON_PAIRS = ("cluster", "soft_cluster", "coarse", "alignment", "answer", "invariance")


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
        stage: str | None = None,
        blueprint: Blueprint | None = None,
        is_new: bool = False,
    ) -> None:
        """`genres` are the training corpus's. `singletons` says whether to predict any.

        Only a module that `is_new` reads its parent and its teacher. Any other is built for a
        checkpoint, from its `blueprint` if it has one.
        """
        start = Start(config, config["model"].get("linker") or self.network_name, genres)
        if blueprint:
            model = start.from_blueprint(blueprint)
        else:
            model, blueprint = start.anew() if is_new else start.for_format_1()
            blueprint["teachers"] = (
                hashes_of_teachers(config) if is_new else earlier_teachers(config)
            )
        model.singletons = singletons
        if config.get("calibrate") is False:
            model.calibration = Calibration()
        set_biases(model, config)
        _set_language(model, config)
        super().__init__(model, config, stage)
        self.save_hyperparameters(ignore=["blueprint", "is_new"])  # which a logger would show
        self._blueprint = blueprint
        self._left_out -= {f"model.{name}" for name in blueprint["inherited"]}
        # These serve training alone, so they are no part of the model.
        self._teacher = None
        if config["teacher"]:
            self._teacher = Teacher(config, blueprint["teachers"], self.cache_root)
            if is_new:
                model.seen |= self._teacher.seen
            elif any(map(is_earlier_model, blueprint["teachers"])):
                model.seen |= earlier_seen()
            # A checkpoint brings the layer's size.
            self.to_teacher = nn.Linear(model.encoder.size, self._teacher.size if is_new else 1)
        self.schemes = nn.ModuleDict(
            {name: SchemeAdapter(model.encoder.size) for name in other_corpora(config)}
        )

    @classmethod
    def for_corpus(
        cls, config: Config, train: Sequence[Document], checkpoint: Checkpoint | None = None
    ) -> Self:
        if n_unread := sum(map(_count_unread_mentions, train)):
            logger.warning(
                "training leaves out zeros, and what follows a gap in a mention: %d mentions",
                n_unread,
            )
        if not task_of(train).labels_entities and not config["init_from"]:
            logger.warning(
                "GAP marks three mentions a row, so it teaches how they link and not what a "
                "mention is; start from a model that knows, with init_from=default"
            )
        singletons = config["model"]["singletons"]
        stored = (checkpoint or {}).get("hyper_parameters", {})
        return cls(
            config if checkpoint is None or "blueprint" in stored else as_of(checkpoint, config),
            genres=sorted({document.genre for document in train} - {""}),
            singletons=_marks_singletons(train) if singletons is None else singletons,
            blueprint=stored.get("blueprint"),
            is_new=checkpoint is None,
        )

    def on_save_checkpoint(self, checkpoint: Checkpoint) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["hyper_parameters"] = {**self.hparams, "blueprint": self._blueprint}

    def on_load_checkpoint(self, checkpoint: Checkpoint) -> None:
        stored = checkpoint.get("hyper_parameters", {})
        if "config" in stored and "blueprint" not in stored:
            require_no_upgrade(stored["config"])
        weight = checkpoint.get("state_dict", {}).get("to_teacher.weight")
        if self._teacher and weight is not None and weight.shape != self.to_teacher.weight.shape:
            self.to_teacher = nn.Linear(weight.shape[1], weight.shape[0]).to(self.device)
        super().on_load_checkpoint(checkpoint)

    def check_stages(self) -> None:
        super().check_stages()
        for stage in self.stages.values():
            if stage.losses.get("invariance") and not stage.anonymised:
                raise SpanlinkError(f"the invariance loss needs stages.{stage.name}.anonymised")
        is_taught = any(s.unlabelled or s.losses.get("imitation") for s in self.stages.values())
        if self._teacher and not is_taught:
            raise SpanlinkError(
                "teacher has no effect without unlabelled text or the imitation loss"
            )

    def segment(self, document: Document) -> list[Segment]:
        return self.model.encoder.segment(document)

    def label(self, texts: Sequence[Document]) -> list[Document]:
        assert self._teacher
        return self._teacher.label(texts, self.device)

    def loss_names(self) -> Collection[str]:
        taught = ("imitation", "soft_cluster") * bool(self._teacher)
        return [*self.model.network.losses(), *taught, "invariance"]

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        each = [self._losses_of(example, names) for example in batch]
        return {name: torch.stack([losses[name] for losses in each]) for name in names}

    def respond(self, documents: Sequence[Document], tallies: Counter[str]) -> list[Document]:
        return [self._respond_to(key, tallies) for key in documents]

    def calibrate(self, dev: Sequence[Document]) -> dict[str, Any]:
        self.eval()
        found = choose_biases(self.model, self.config, dev)
        is_wanted = self.config.get("calibrate") or self.model.calibration != Calibration()
        if is_wanted:
            if task_of(dev).labels_entities:  # or most right links would count as wrong
                self.model.calibration = fit_calibration(self.model.pipeline(), dev)
            found["calibration"] = self.model.calibration.model_dump()
        return found

    def alignments(self, documents: Sequence[Document]) -> dict[str, Any]:
        return inspect_alignments(self.model, documents)

    def _losses_of(self, example: Example, names: Collection[str]) -> dict[str, Tensor]:
        """Each loss per word, so that short and long pieces take steps of similar size."""
        document, words = example.document, words_of(example.segments)
        gold = entity_grid(document.clusters, words, self.model.network.max_width)
        passage = Passage.of(document, example.segments)
        if example.is_partly_marked:  # an unmarked span may still be a mention, so leave it out
            passage = replace(passage, given=(gold > 0).numpy())
            names = [name for name in names if name in _LOSSES_ON_PAIRS and gold.any()]
        functions = self.model.network.losses()
        if example.twin and "invariance" in names:
            twin_links = self._link_twin(example.twin, words, passage, names)
            functions["invariance"] = lambda _, __: invariance_loss(links, twin_links)
        vectors, *embeddings = self.model.encoder.encode(example.segments)
        if example.scheme:
            vectors = self.schemes[example.scheme](vectors)
        links = self.model.link(passage, vectors, *embeddings, losses=names)

        functions["soft_cluster"] = functions.get("cluster", cluster_loss)  # on gold labels
        if self._teacher and example.taught:
            soft_labels = partial(self._teacher.soft_labels, example.taught, words, gold.shape[1])
            functions["soft_cluster"] = lambda _, __: soft_cluster_loss(
                links, soft_labels(self.device)
            )
        gold = gold.to(self.device)
        losses: dict[str, Tensor] = defaultdict(
            lambda: 0 * vectors.sum(dtype=torch.float32)
        )  # of those left out
        losses.update({n: functions[n](links, gold) / len(gold) for n in names if n in functions})
        if self._teacher and "imitation" in names:
            losses["imitation"] = self._imitation_loss(example, vectors)
        return losses

    def _link_twin(
        self, twin: Document, words: Span, passage: Passage, names: Collection[str]
    ) -> Links:
        """Run the network on an example's twin.

        The random state is put back, so that the example itself gets the same dropout.
        """
        segments = [s for s in self.segment(twin) if s.words.overlaps(words)]
        own = slice(words.start - segments[0].words.start, words.end - segments[0].words.start)
        accelerators = [] if self.device.type == "cpu" else [self.device]
        with torch.random.fork_rng(accelerators, device_type=self.device.type):
            encoded = [part[own] for part in self.model.encoder.encode(segments)]
            return self.model.link(passage, *encoded, losses=names)

    def _imitation_loss(self, example: Example, vectors: Tensor) -> Tensor:
        """How far the student's word vectors lie from the teacher's.

        A swapped word is left out, since the teacher's vector is that of another word.
        """
        assert self._teacher
        read, words = example.taught or example.document, words_of(example.segments)
        errors: Tensor = self.to_teacher(vectors) - self._teacher.vectors(read, words, self.device)
        is_same = [read.words[n] == example.document.words[n] for n in range(*words)]
        return (errors * errors.new_tensor(is_same)[:, None]).square().mean()

    def _respond_to(self, key: Document, tallies: Counter[str]) -> Document:
        tallies["gold_mentions"] += len(set().union(*key.clusters))
        tallies.update(count_aligned(self.model, key))
        entities = self.model.pipeline().find_entities(
            key,
            singletons=self.model.singletons,
            on_window=lambda window: tallies.update(count_kept(key, window)),
        )
        return key.with_clusters(entities)


class MBAModule(ClusteringModule):
    network_name = "MBA"


class C2FModule(ClusteringModule):
    network_name = "C2F"


def _set_language(model: ClusteringModel, config: Config) -> None:
    model.language = str(config["data"].get("language", "en"))
    if not re.fullmatch("[a-z]{2,3}", model.language):
        raise SpanlinkError(f"data.language must be a code like nl, not {model.language!r}")
    if (has_rules := config.get("english_rules")) and model.language != "en":
        raise SpanlinkError(f"english_rules has no effect on data.language={model.language}")
    inherited = model.english_rules and model.language == "en"
    model.english_rules = inherited if has_rules is None else has_rules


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
