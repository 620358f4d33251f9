"""The LightningModules of systems that cluster all mentions."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from spanlink.document import Document, are_gap_rows
from spanlink.encoding.inputs import Segment, words_of
from spanlink.errors import SpanlinkError
from spanlink.inference.clustering import ClusteringModel
from spanlink.inference.folder import load_model
from spanlink.networks.decoding import decode
from spanlink.networks.linker import Links, coreferent, entity_grid
from spanlink.networks.mba import AlignedLinks
from spanlink.networks.schemes import SchemeAdapter
from spanlink.settings import Config
from spanlink.training.data import Example
from spanlink.training.distillation import Teacher
from spanlink.training.encoders import encoder_for
from spanlink.training.stage import other_corpora
from spanlink.training.system import SystemModule

logger = logging.getLogger(__name__)

_SINGLETON_SHARE = 0.1  # of entities: OntoGUM has a stray few, LitBank has most


class ClusteringModule(SystemModule):
    """Trains the `Linker` that `model.linker`, or else a subclass, names."""

    network_name = ""
    shares: Mapping[str, tuple[str, str]] = {
        "mention_recall": ("kept_gold_mentions", "gold_mentions"),
        "antecedent_recall": ("kept_anaphors_with_candidate", "kept_anaphors"),
    }

    model: ClusteringModel

    def __init__(self, model: ClusteringModel, config: Config) -> None:
        super().__init__(model, config)
        # These serve training alone, so they are no part of the model.
        self._teacher = Teacher(config["teacher"]) if config["teacher"] else None
        if self._teacher:
            self.to_teacher = nn.Linear(model.encoder.size, self._teacher.size)
        self.schemes = nn.ModuleDict(
            {name: SchemeAdapter(model.encoder.size) for name in other_corpora(config)}
        )

    @classmethod
    def build(cls, config: Config, train: Sequence[Document]) -> Self:
        if are_gap_rows(train):
            logger.warning("GAP labels one pronoun a row; training takes all others as unlinked")
        singletons = config["model"]["singletons"]
        singletons = _marks_singletons(train) if singletons is None else singletons
        network = config["model"].get("linker") or cls.network_name
        if config["init_from"]:
            model = _trained_model(config["init_from"], network)
            model.singletons = singletons
            return cls(model, config)
        model = ClusteringModel(
            encoder_for(config),
            network=network,
            settings=config["model"]["network"],
            genres=sorted({document.genre for document in train} - {""}),
            singletons=singletons,
        )
        return cls(model, config)

    def segment(self, document: Document) -> list[Segment]:
        return self.model.encoder.segmenter(document)

    def cache_in(self, root: Path) -> None:
        super().cache_in(root)
        if self._teacher:
            self._teacher.cache_in(root)

    def label(self, texts: Sequence[Document]) -> list[Document]:
        assert self._teacher
        return self._teacher.label(texts)

    def loss_names(self) -> Collection[str]:
        return [*self.model.network.losses(), *["imitation"] * bool(self._teacher)]

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        each = [self._losses_of(example, names) for example in batch]
        return {name: torch.stack([losses[name] for losses in each]) for name in names}

    def _losses_of(self, example: Example, names: Collection[str]) -> dict[str, Tensor]:
        """Each loss per word, so that short and long pieces take steps of similar size."""
        words, links, gold = self._link(example)
        functions = self.model.network.losses()
        losses = {n: functions[n](links, gold) / len(gold) for n in names if n in functions}
        if self._teacher and "imitation" in names:
            target = self._teacher.vectors(example.document, words_of(example.segments))
            losses["imitation"] = (self.to_teacher(words) - target.to(self.device)).square().mean()
        return losses

    def respond(self, batch: Sequence[Example], tallies: Counter[str]) -> list[Document]:
        return [self._respond_to(example, tallies) for example in batch]

    def _respond_to(self, example: Example, tallies: Counter[str]) -> Document:
        if not example.segments:
            return example.document
        _, links, entities = self._link(example)
        tallies["gold_mentions"] += len(set().union(*example.document.clusters))
        tallies.update(self.tally(links, entities))
        return example.document.with_clusters(decode(links, singletons=self.model.singletons))

    def tally(self, links: Links, entities: Tensor) -> dict[str, int]:
        """What each of the two prunings leaves of the gold mentions and links."""
        is_gold = coreferent(links.spans, entities)
        is_anaphor = is_gold.tril(-1).any(dim=1)
        is_gold_candidate = is_gold.gather(1, links.antecedents) & (links.scores != -math.inf)
        return {
            "kept_gold_mentions": int(is_gold.diagonal().sum()),
            "kept_anaphors": int(is_anaphor.sum()),
            "kept_anaphors_with_candidate": int(is_gold_candidate[is_anaphor].any(dim=1).sum()),
        }

    def _link(self, example: Example) -> tuple[Tensor, Links, Tensor]:
        """The word vectors, the links and the gold entities."""
        words, max_width = words_of(example.segments), self.model.network.max_width
        entities = entity_grid(example.document.clusters, words, max_width).to(self.device)
        vectors, inputs = self.model.read(example.document, example.segments)
        if example.scheme:
            vectors = self.schemes[example.scheme](vectors)
        return vectors, self.model.network(vectors, inputs), entities


class MBAModule(ClusteringModule):
    network_name = "MBA"

    def tally(self, links: Links, entities: Tensor) -> dict[str, int]:
        assert isinstance(links, AlignedLinks)
        recovered = int(links.recovered.look_up(entities).count_nonzero())
        return {**super().tally(links, entities), "recovered_gold_mentions": recovered}


class C2FModule(ClusteringModule):
    network_name = "C2F"


def _trained_model(source: str, network: str) -> ClusteringModel:
    model = load_model(source)
    if not isinstance(model, ClusteringModel) or type(model.network).__name__ != network:
        raise SpanlinkError(f"init_from={source} is no {network} model; name its own with model=")
    return model


def _marks_singletons(documents: Sequence[Document]) -> bool:
    sizes = [len(cluster) for document in documents for cluster in document.clusters]
    return sizes.count(1) > _SINGLETON_SHARE * len(sizes)
