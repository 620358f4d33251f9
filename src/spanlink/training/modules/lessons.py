"""The ways in which an example teaches: gold labels, partial ones, a twin, or a teacher."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Protocol

import torch
from torch import Tensor, nn

from spanlink.devices import on_device
from spanlink.models.clustering import ClusteringModel
from spanlink.networks.invariance import invariance_loss
from spanlink.networks.linker import Links, cluster_loss, entity_grid
from spanlink.networks.soft_labels import soft_cluster_loss
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segments import words_of
from spanlink.training.data.examples import Example
from spanlink.training.data.labels import Labeller
from spanlink.training.distillation import Teacher

LinkLosses = dict[str, Callable[[Links, Tensor], Tensor]]

ALL_LINKS = "all_links"  # the loss on the entities of a document's analysis, and their scheme
_LOSSES_ON_PAIRS = ("cluster", "soft_cluster", "coarse", "alignment", "answer", "invariance")


class Student(Protocol):
    """What a lesson needs of the module that learns."""

    model: ClusteringModel
    schemes: nn.ModuleDict
    teacher: Teacher | None
    to_teacher: nn.Linear

    @property
    def device(self) -> torch.device: ...


class GoldLesson:
    """Teaches with labels that mark every mention."""

    def __init__(self, student: Student, example: Example, names: Collection[str]) -> None:
        """`names` are the losses that the stage wants."""
        self._student, self._example, self._names = student, example, names
        self._model, self._words = student.model, words_of(example.segments)
        self._passage = Passage.of(example.document, example.segments)
        self._gold = entity_grid(
            example.document.clusters, self._words, self._model.network.max_width
        )

    def losses(self, names: Collection[str]) -> dict[str, Tensor]:
        """Each named loss per word, so that short and long pieces take steps of similar size.

        One that this lesson cannot teach is 0.
        """
        functions = self._link_losses()
        vectors, *embeddings = self._model.encoder.encode(self._example.segments)
        read = self._reading_losses(vectors, names)
        if ALL_LINKS in names:
            read |= self._all_links_loss(vectors, *embeddings)
        if scheme := self._example.scheme:
            vectors = self._student.schemes[scheme](vectors)
        links = self._model.link(self._passage, vectors, *embeddings, losses=self._names)
        gold = on_device(self._gold, self._student.device)
        losses = {n: functions[n](links, gold) / len(gold) for n in self._names if n in functions}
        losses |= {name: loss / len(gold) for name, loss in read.items()}
        if "imitation" in self._names:
            losses["imitation"] = self._imitation_loss(vectors)
        return {
            n: losses[n] if n in losses else 0 * vectors.sum(dtype=torch.float32) for n in names
        }

    def _link_losses(self) -> LinkLosses:
        functions = self._model.network.losses()
        return functions | {"soft_cluster": functions.get("cluster", cluster_loss)}

    def _reading_losses(self, vectors: Tensor, names: Collection[str]) -> dict[str, Tensor]:
        """The named losses of the reading heads, summed over the segments that have labels."""
        heads, device = self._model.reading, self._student.device
        if not heads or not (wanted := [name for name in heads.spec.reads if name in names]):
            return {}
        labels_of = Labeller(self._example.document, heads.spec, device)
        sentence_ids = on_device(self._passage.sentence_ids, device)
        totals: dict[str, Tensor] = {}
        for segment in self._example.segments:
            own = slice(*(word - self._words.start for word in segment.words))
            losses = heads.losses(vectors[own], sentence_ids[own], labels_of(segment.words), wanted)
            totals |= {name: totals.get(name, 0) + loss for name, loss in losses.items()}
        return totals

    def _all_links_loss(self, vectors: Tensor, *embeddings: Tensor) -> dict[str, Tensor]:
        """The cluster loss on all mentions of the analysis, which need no second encoder pass."""
        analysis, entities = self._example.document.analysis, defaultdict(list)
        for span, referent in ((analysis and analysis.mentions) or {}).items():
            entities[referent.entity].append(span)
        network = self._model.network
        gold = entity_grid(map(tuple, entities.values()), self._words, network.max_width)
        if not gold.any():
            return {}
        passage = replace(self._passage, given=(gold > 0).numpy())
        vectors = self._student.schemes[ALL_LINKS](vectors)
        links = self._model.link(passage, vectors, *embeddings, losses=["cluster"])
        return {ALL_LINKS: cluster_loss(links, on_device(gold, self._student.device))}

    def _imitation_loss(self, vectors: Tensor) -> Tensor:
        """How far the student's word vectors lie from the teacher's.

        A swapped word is left out, since the teacher's vector is that of another word.
        """
        student, shown = self._student, self._example.document
        assert student.teacher
        read = self._example.for_teacher
        wanted = student.teacher.vectors(read, self._words, student.device)
        errors: Tensor = student.to_teacher(vectors) - wanted
        is_same = [read.words[n] == shown.words[n] for n in range(*self._words)]
        return (errors * on_device(is_same, student.device)[:, None]).square().mean()


class PartlyMarkedLesson(GoldLesson):
    """Teaches only how the marked mentions link, since an unmarked span may be a mention too."""

    def __init__(self, student: Student, example: Example, names: Collection[str]) -> None:
        super().__init__(student, example, names)
        self._passage = replace(self._passage, given=(self._gold > 0).numpy())
        self._names = [name for name in names if name in _LOSSES_ON_PAIRS and self._gold.any()]


class TwinLesson(PartlyMarkedLesson):
    """Also teaches that the same text with the other genders has the same links.

    The parts of each mention are candidates too, or "the" would learn to pass for "the nurse".
    """

    def __init__(self, student: Student, example: Example, names: Collection[str]) -> None:
        super().__init__(student, example, names)
        self._passage = replace(self._passage, given=with_parts(self._gold > 0).numpy())

    def _link_losses(self) -> LinkLosses:
        if "invariance" not in self._names:
            return super()._link_losses()
        assert self._example.twin
        encoder, words, device = self._model.encoder, self._words, self._student.device
        segments = [s for s in encoder.segment(self._example.twin) if s.words.overlaps(words)]
        own = slice(words.start - segments[0].words.start, words.end - segments[0].words.start)
        # The random state is put back, so that the example itself gets the same dropout.
        with torch.random.fork_rng(
            [] if device.type == "cpu" else [device], device_type=device.type
        ):
            encoded = [part[own] for part in encoder.encode(segments)]
            twins = self._model.link(self._passage, *encoded, losses=self._names)
        return super()._link_losses() | {"invariance": lambda own, _: invariance_loss(own, twins)}


class TaughtLesson(GoldLesson):
    """Teaches with a teacher's clusters, and with its belief in each antecedent."""

    def _link_losses(self) -> LinkLosses:
        return super()._link_losses() | {"soft_cluster": self._soft_loss}

    def _soft_loss(self, links: Links, gold: Tensor) -> Tensor:
        teacher, read = self._student.teacher, self._example.for_teacher
        assert teacher
        labels = teacher.soft_labels(read, self._words, gold.shape[1], self._student.device)
        return soft_cluster_loss(links, labels)


def with_parts(marked: Tensor) -> Tensor:
    """A grid of spans, [n_words, max_width], with all that lie within a marked one marked too."""
    grid = marked.clone()
    for start, last in marked.nonzero().tolist():
        for shift in range(last + 1):
            grid[start + shift, : last - shift + 1] = True
    return grid


def losses_of(student: Student, example: Example, names: Collection[str]) -> dict[str, Tensor]:
    """The named losses of an example, from the lesson that suits its labels."""
    lesson = GoldLesson
    if example.twin:
        lesson = TwinLesson
    elif example.is_partly_marked:
        lesson = PartlyMarkedLesson
    elif example.is_taught:
        lesson = TaughtLesson
    return lesson(student, example, names).losses(names)
