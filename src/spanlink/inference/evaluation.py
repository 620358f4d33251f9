"""Scoring and storing predicted documents, by the metric that suits their corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spanlink.document import Document, GapAnswer, are_gap_rows
from spanlink.files import write_text
from spanlink.formats import write_documents
from spanlink.formats.gap import format_answers
from spanlink.inference.model import Model
from spanlink.scoring.bootstrap import gap_intervals
from spanlink.scoring.gap import RULES, answer_from_clusters, score_gap


def answers_of(responses: Sequence[Document], rule: str) -> dict[str, GapAnswer]:
    return {response.id: answer_from_clusters(response, rule) for response in responses}


def gap_details(model: Model, responses: Sequence[Document], rule: str) -> dict[str, Any]:
    """What must stand beside GAP scores. Responses still carry their rows' right answers."""
    if not are_gap_rows(responses):
        return {}
    answers = {name: answers_of(responses, name) for name in RULES}
    return {
        "setting": model.setting,
        "rule": rule,
        "intervals": gap_intervals(key=responses, response=answers[rule]),
        "overall_by_rule": {
            name: score_gap(key=responses, response=answers[name])["overall"] for name in RULES
        },
    }


def write_predictions(responses: Sequence[Document], stem: Path, rule: str) -> None:
    """Write STEM.jsonl and, for GAP rows, the official answer file STEM.tsv."""
    write_documents(responses, stem.with_suffix(".jsonl"))
    if are_gap_rows(responses):
        write_text(stem.with_suffix(".tsv"), format_answers(answers_of(responses, rule)))
