"""Scores as a plain table for the terminal."""

from collections.abc import Mapping
from typing import Any

from spanlink.scoring.clusters import Scores

_LABELS = {"muc": "MUC", "b3": "B-cubed", "ceafe": "CEAF-e", "lea": "LEA", "mentions": "Mentions"}


def score_table(scores: Scores, settings: Mapping[str, Any] | None = None) -> str:
    """`settings` is the `scoring` config: a table says how it was scored."""
    if "conll" in scores:
        lines = _cluster_lines(scores)
        note = settings and f"singletons {'kept' if settings['singletons'] else 'dropped'}"
    else:
        lines = _gap_lines(scores)
        note = settings and f"mentions matched to A and B by the {settings['gap_rule']} rule"
    return "\n".join([*lines, f"({note})"] if note else lines)


def _cluster_lines(scores: Scores) -> list[str]:
    rows = [
        "{:<9}{precision:10.2f}{recall:8.2f}{f1:8.2f}".format(label, **scores[name])
        for name, label in _LABELS.items()
    ]
    header = f"{'Precision':>19}{'Recall':>8}{'F1':>8}"
    return [header, *rows, f"{'CoNLL':<27}{scores['conll']:8.2f}"]


def _gap_lines(scores: Scores) -> list[str]:
    bias = f"{scores['bias']:.2f}" if scores["bias"] else "-"
    lines = [
        f"Masculine F1 {scores['masculine']:6.1f}",
        f"Feminine F1  {scores['feminine']:6.1f}",
        f"Bias (F/M)   {bias:>6}",
        f"Overall F1   {scores['overall']:6.1f}",
    ]
    if "intervals" in scores:
        lines[-1] += "   95% interval {:.1f} to {:.1f}".format(*scores["intervals"]["overall"])
        lines.append(f"Setting: {scores['setting']}")
    if (ceiling := scores.get("diagnostics", {}).get("candidate_recall")) is not None:
        lines.append(f"The candidates hold {ceiling:.1f}% of the right names")
    return lines
