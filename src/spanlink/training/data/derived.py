"""Training examples that no corpus holds: altered copies, and text that a teacher labels."""

from collections.abc import Sequence
from typing import Protocol

from spanlink.document import Document
from spanlink.pipeline.segments import Segment
from spanlink.store.stage import Stage
from spanlink.training.data.examples import Example
from spanlink.training.data.occupations import anonymised
from spanlink.training.data.swaps import each_swapped
from spanlink.training.data.unlabelled import drawn, joined, partly_swapped

_COPY_WORDS = 600  # shorter anonymised copies are joined, or they would take most of the steps


class Learner(Protocol):
    """What the training data needs of the module that it serves."""

    @property
    def stage(self) -> Stage: ...

    def segment(self, document: Document) -> list[Segment]: ...

    def label(self, texts: Sequence[Document]) -> list[Document]: ...


def swapped_examples(
    learner: Learner, originals: Sequence[Document], kind: str, seed: int
) -> list[Example]:
    """Copies of those documents that a swap changes.

    They are the same in every epoch, so that their frozen features are cached.
    """
    pairs = zip(each_swapped(originals, kind, seed), originals, strict=True)
    return [Example(d, learner.segment(d), original=o) for d, o in pairs if d.words != o.words]


def anonymised_examples(learner: Learner, corpus: Sequence[Document], seed: int) -> list[Example]:
    """Copies in which people are called by an occupation.

    They have no scheme, or what they teach would go to its adapter and not to the model.
    """
    copies = joined(anonymised(corpus, seed), _COPY_WORDS)
    pairs = zip(copies, each_swapped(copies, "gender", seed), strict=True)
    return [Example(d, learner.segment(d), is_partly_marked=True, twin=t) for d, t in pairs]


def taught_examples(learner: Learner, passages: Sequence[Document], seed: int) -> list[Example]:
    """As many of the passages as the stage draws, with the teacher's labels."""
    stage = learner.stage
    labelled = learner.label(
        drawn(joined(passages, stage.unlabelled_joined), stage.unlabelled_words)
    )
    pairs = zip(partly_swapped(labelled, stage.unlabelled_swapped, seed), labelled, strict=True)
    return [Example(d, learner.segment(d), is_taught=True, original=o) for d, o in pairs if d.words]
