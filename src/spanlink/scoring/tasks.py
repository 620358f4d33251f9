"""The two tasks: finding all clusters, and resolving GAP's pronouns.

A task knows its metric, its headline score, how to print its scores and which files it writes.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from spanlink.document import Document, GapAnswer
from spanlink.formats import write_documents
from spanlink.formats.gap import format_answers
from spanlink.scoring import gap
from spanlink.scoring.clusters import (
    Scores,
    count_clusters,
    pair_documents,
    score_clusters,
    summarise_clusters,
)
from spanlink.scoring.matching import require_match
from spanlink.scoring.metrics import METRICS, Counts
from spanlink.settings import flatten
from spanlink.writing import write_text

if TYPE_CHECKING:
    from spanlink.scoring.bootstrap import Tally

_LABELS = {"muc": "MUC", "b3": "B-cubed", "ceafe": "CEAF-e", "lea": "LEA", "blanc": "BLANC"}
_LABELS |= {"mentions": "Mentions"}


class Task(ABC):
    name: ClassVar[str]
    headline: ClassVar[str]  # the score that ranks models
    counted: ClassVar[tuple[str, ...]]  # the names under which `count` counts
    labels_entities: ClassVar[bool]  # whether a key marks every mention of its entities
    corpus: ClassVar[str]  # an open corpus of this task

    @abstractmethod
    def count(self, key: Document, response: Document) -> dict[str, Counts]:
        """One document's share of the counts that `summarise` takes."""

    @abstractmethod
    def summarise(self, totals: Mapping[str, Counts]) -> Scores: ...

    @abstractmethod
    def score(self, key: Sequence[Document], response: Sequence[Document]) -> Scores:
        """Pair the documents by name, and score them."""

    @abstractmethod
    def table(self, scores: Scores) -> list[str]:
        """The scores as lines for a terminal."""

    @property
    @abstractmethod
    def method(self) -> str:
        """The settings under which responses are scored, in words."""

    @property
    def named_settings(self) -> dict[str, Any]:
        """What `--json` says beside the scores."""
        return {}

    def tally(self, pairs: Sequence[tuple[Document, Document]]) -> "Tally":
        """The counts of each key and its response, for the bootstrap."""
        import numpy as np  # it is slow to load

        from spanlink.scoring.bootstrap import Tally

        counted = (self.count(key, response) for key, response in pairs)
        return Tally(
            documents=[key.name for key, _ in pairs],
            names=self.counted,
            counts=np.array([[counts[name] for name in self.counted] for counts in counted]),
            summarise=self.flat_summary,
        )

    def flat_summary(self, totals: Mapping[str, Counts]) -> dict[str, float]:
        """The scores, under keys like `muc/f1`."""
        return dict(flatten(self.summarise(totals)))

    def describe(self, scores: Scores) -> str:
        return "\n".join([*self.table(scores), f"({self.method})"])

    def details(self, responses: Sequence[Document], setting: str) -> dict[str, Any]:
        """What a reader needs beside the scores. `setting` is the model's."""
        return {}

    def write_predictions(self, responses: Sequence[Document], stem: Path) -> None:
        write_documents(responses, stem.with_suffix(".jsonl"))


@dataclass(frozen=True)
class ClusterTask(Task):
    name = "clusters"
    headline = "conll"
    counted = tuple(METRICS)
    labels_entities = True
    corpus = "ontogum"

    singletons: bool = True
    match: str = "exact"

    def __post_init__(self) -> None:
        require_match(self.match)

    def count(self, key: Document, response: Document) -> dict[str, Counts]:
        return count_clusters(key, response, singletons=self.singletons, match=self.match)

    def summarise(self, totals: Mapping[str, Counts]) -> Scores:
        return summarise_clusters(totals)

    def score(self, key: Sequence[Document], response: Sequence[Document]) -> Scores:
        return score_clusters(
            key=key, response=response, singletons=self.singletons, match=self.match
        )

    def table(self, scores: Scores) -> list[str]:
        rows = [
            "{:<9}{precision:10.2f}{recall:8.2f}{f1:8.2f}".format(label, **scores[name])
            for name, label in _LABELS.items()
        ]
        header = f"{'Precision':>19}{'Recall':>8}{'F1':>8}"
        return [header, *rows, f"{'CoNLL':<27}{scores['conll']:8.2f}"]

    @property
    def method(self) -> str:
        match = "" if self.match == "exact" else f"{self.match} match, "
        return f"{match}singletons {'kept' if self.singletons else 'dropped'}"


@dataclass(frozen=True)
class PronounTask(Task):
    name = "pronouns"
    headline = "overall"
    counted = gap.GENDERS
    labels_entities = False
    corpus = "gap"

    rule: str = gap.DEFAULT_RULE

    def __post_init__(self) -> None:
        gap.require_rule(self.rule)

    def count(self, key: Document, response: Document) -> dict[str, Counts]:
        counts = gap.count_answer(key=key.gap_question.answer, response=self._answer(key, response))
        return dict.fromkeys(self.counted, Counts()) | {gap.gender_of(key): counts}

    def summarise(self, totals: Mapping[str, Counts]) -> Scores:
        return gap.summarise_gap(totals)

    def score(self, key: Sequence[Document], response: Sequence[Document]) -> Scores:
        answers = {pair[0].id: self._answer(*pair) for pair in pair_documents(key, response)}
        return gap.score_gap(key=key, response=answers)

    def table(self, scores: Scores) -> list[str]:
        bias = f"{scores['bias']:.2f}" if scores["bias"] else "-"
        lines = [
            f"Masculine F1 {scores['masculine']:6.1f}",
            f"Feminine F1  {scores['feminine']:6.1f}",
            f"Bias (F/M)   {bias:>6}",
            f"Overall F1   {scores['overall']:6.1f}",
        ]
        if "log_loss" in scores:
            lines.insert(-1, f"Log loss     {scores['log_loss']:6.4f}")
        if "intervals" in scores:
            lines[-1] += "   95% interval {:.1f} to {:.1f}".format(*scores["intervals"]["overall"])
            lines.append(f"Setting: {scores['setting']}")
        if (ceiling := scores.get("diagnostics", {}).get("candidate_recall")) is not None:
            lines.append(f"The candidates hold {ceiling:.1f}% of the right names")
        return lines

    @property
    def method(self) -> str:
        return f"mentions matched to A and B by the {self.rule} rule"

    @property
    def named_settings(self) -> dict[str, Any]:
        return {"rule": self.rule}

    def details(self, responses: Sequence[Document], setting: str) -> dict[str, Any]:
        from spanlink.scoring.bootstrap import gap_intervals  # numpy is slow to load

        # A response still holds its row's right answer, so it serves as the key too.
        answers = {rule: _answers(responses, rule) for rule in gap.RULES}
        return {
            "setting": setting,
            "rule": self.rule,
            "intervals": gap_intervals(key=responses, response=answers[self.rule]),
            "overall_by_rule": {
                rule: gap.score_gap(key=responses, response=answers[rule])["overall"]
                for rule in gap.RULES
            },
        }

    def write_predictions(self, responses: Sequence[Document], stem: Path) -> None:
        """Also write STEM.tsv, the answer file that GAP's own scorer reads."""
        super().write_predictions(responses, stem)
        write_text(stem.with_suffix(".tsv"), format_answers(_answers(responses, self.rule)))

    def _answer(self, key: Document, response: Document) -> gap.Labels:
        return gap.answer_from_clusters(key.with_clusters(response.clusters), self.rule)


@dataclass(frozen=True, kw_only=True)
class AnswersTask(PronounTask):
    """For a system that gave a table of answers, and no clusters."""

    labels: Mapping[str, gap.Labels]

    @property
    def method(self) -> str:
        return "answers as given"

    @property
    def named_settings(self) -> dict[str, Any]:
        return {}

    def score(self, key: Sequence[Document], response: Sequence[Document]) -> Scores:
        return gap.score_gap(key=key, response=self.labels)

    def _answer(self, key: Document, response: Document) -> gap.Labels:
        return self.labels.get(key.id, (None, None))


def _answers(responses: Sequence[Document], rule: str) -> dict[str, GapAnswer]:
    return {response.id: gap.answer_from_clusters(response, rule) for response in responses}


def task_of(
    key: Sequence[Document],
    *,
    singletons: bool = True,
    gap_rule: str = gap.DEFAULT_RULE,
    match: str = "exact",
) -> Task:
    """The task that the documents are labelled for. The options are the `scoring` config."""
    if key and all(document.question for document in key):
        return PronounTask(gap_rule)
    return ClusterTask(singletons, match)
