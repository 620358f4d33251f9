"""The LightningModule that pronoun systems share, and the one for parallelism."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Self

from torch import Tensor

from spanlink.document import Document, Span, are_gap_rows
from spanlink.encoding.inputs import Segment
from spanlink.errors import SpanlinkError
from spanlink.inference.pronouns.base import PronounModel
from spanlink.inference.pronouns.candidates import Candidates, load_candidates
from spanlink.inference.pronouns.parallelism import ParallelismModel, load_parser
from spanlink.scoring.gap import answer_for
from spanlink.settings import Config, checking
from spanlink.training.data import Example
from spanlink.training.system import SystemModule


class PronounModule(SystemModule):
    """As it stands, for a system with nothing to learn."""

    shares: Mapping[str, tuple[str, str]] = {
        "candidate_recall": ("rows_with_right_candidate", "rows_with_right_name")
    }

    model: PronounModel

    def segment(self, document: Document) -> list[Segment]:
        return []  # a snippet is never split into pieces

    def loss_names(self) -> Collection[str]:
        return ()

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        return {}

    def respond(self, batch: Sequence[Example], tallies: Counter[str]) -> list[Document]:
        rows = [self.model.row(example.document) for example in batch]
        for row in rows:
            tallies["rows_with_right_name"] += any(row.document.gap_question.answer)
            tallies["rows_with_right_candidate"] += any(self.are_right(*row))
        linked = zip(rows, self.model.link(rows), strict=True)
        return [row.document.with_clusters(clusters) for row, clusters in linked]

    def are_right(self, document: Document, candidates: Sequence[Span]) -> list[bool]:
        """Whether each candidate stands for the right name, and for no wrong one."""
        key = document.gap_question.answer
        return [any(key) and answer_for(document, [c], self.gap_rule) == key for c in candidates]


class ParallelismModule(PronounModule):
    @classmethod
    def build(cls, config: Config, train: Sequence[Document]) -> Self:
        parser = load_parser(config["model"]["parser"])
        return cls(ParallelismModel(candidates_for(config, train), parser), config)


def candidates_for(config: Config, train: Sequence[Document]) -> Candidates:
    if not are_gap_rows(train):
        raise SpanlinkError(
            f"model={config['model']['name']} needs GAP rows, which data={config['data']['name']} "
            "does not hold; try data=gap"
        )
    with checking("model.candidates"):
        return load_candidates(**config["model"]["candidates"])
