"""The LightningModule that pronoun systems share."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from typing import ClassVar, Self

from torch import Tensor

from spanlink.document import Document, Span
from spanlink.errors import SpanlinkError
from spanlink.models.pronouns.candidates import Candidates, load_candidates
from spanlink.models.pronouns.rows import PronounModel
from spanlink.pipeline.segments import Segment
from spanlink.scoring.gap import answer_for
from spanlink.scoring.tasks import task_of
from spanlink.settings import Config, checking
from spanlink.store.config import RunConfig
from spanlink.training.checkpoint_format import Checkpoint
from spanlink.training.data.examples import Example
from spanlink.training.evaluation import Shares
from spanlink.training.modules.system import SystemModule


class PronounModule(SystemModule):
    """It has no losses. A system that learns adds its own."""

    shares: ClassVar[Shares] = {
        "candidate_recall": ("rows_with_right_candidate", "rows_with_right_name")
    }

    model: PronounModel

    def __init__(self, config: Config, *, stage: str | None = None) -> None:
        run = RunConfig.of(config)
        with checking("model.candidates"):
            candidates = load_candidates(**run.model.candidates)
        super().__init__(self.make_model(run, candidates), run, stage)
        self.save_hyperparameters()

    @classmethod
    @abstractmethod
    def make_model(cls, config: RunConfig, candidates: Candidates) -> PronounModel: ...

    @classmethod
    def for_corpus(
        cls, config: RunConfig, train: Sequence[Document], checkpoint: Checkpoint | None = None
    ) -> Self:
        if task_of(train).name != PronounModel.task:
            raise SpanlinkError(
                f"model={config.model.name} needs GAP rows, which "
                f"data={config.data.name} does not hold; try data=gap"
            )
        return cls(config.plain)

    def check_stages(self) -> None:
        super().check_stages()
        if any(stage.anonymised for stage in self.stages.values()):
            raise SpanlinkError("only a clustering model learns from anonymised copies")

    @property
    def gap_rule(self) -> str:
        return self.config.scoring.gap_rule

    def segment(self, document: Document) -> list[Segment]:
        return []  # a snippet is never split into pieces

    def loss_names(self) -> Collection[str]:
        return ()

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        return {}

    def respond(self, documents: Sequence[Document], tallies: Counter[str]) -> list[Document]:
        rows = list(map(self.model.row, documents))
        for row in rows:
            tallies["rows_with_right_name"] += any(row.document.gap_question.answer)
            tallies["rows_with_right_candidate"] += any(self.are_right(*row))
        linked = zip(rows, self.model.link(rows), strict=True)
        return [row.document.with_clusters(clusters) for row, clusters in linked]

    def are_right(self, document: Document, candidates: Sequence[Span]) -> list[bool]:
        """Whether each candidate stands for the right name, and for no wrong one."""
        key = document.gap_question.answer
        return [any(key) and answer_for(document, [c], self.gap_rule) == key for c in candidates]
