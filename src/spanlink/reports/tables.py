"""The paper's Tables 1, 2, 4 and 5, for any systems and corpora."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from spanlink.reports.systems import Contender, System, contenders
from spanlink.scoring.bootstrap import paired_difference

_PARTS = {"P": "precision", "R": "recall", "F1": "f1"}
_METRICS = {"MUC": "muc", "B³": "b3", "CEAF-e": "ceafe"}
CLUSTER_COLUMNS = {f"{m} {p}": f"{_METRICS[m]}/{_PARTS[p]}" for m in _METRICS for p in _PARTS}
CLUSTER_COLUMNS["CoNLL"] = "conll"
GAP_COLUMNS = {
    "Masculine": "masculine",
    "Feminine": "feminine",
    "Bias": "bias",
    "Overall": "overall",
}
MENTION_COLUMNS = {label: f"mentions/{part}" for label, part in _PARTS.items()}


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def paper_tables(systems: Sequence[System]) -> Iterator[Table]:
    """Yield the papers' tables for these systems.

    The first system is the reference. Each table's last score is compared with its.
    """
    for corpus in dict.fromkeys(c for s in systems for run in s.runs for c, _ in run.predictions):
        split = "test" if any(system.on(corpus, "test") for system in systems) else "dev"
        scored = contenders(systems, corpus, split)
        if not scored[0].runs[0].task.labels_entities:
            yield score_table(f"Table 2. Pronouns on {corpus} {split}", scored, GAP_COLUMNS)
            continue
        yield score_table(f"Table 1. Coreference on {corpus} {split}", scored, CLUSTER_COLUMNS)
        if not (on_dev := [system for system in systems if system.on(corpus, "dev")]):
            continue
        name = on_dev[0].config.model.name
        variants = [system for system in on_dev if system.config.model.name == name]
        if len(variants) > 1:
            title = f"Table 4. Ablations on {corpus} dev"
            yield score_table(title, contenders(variants, corpus, "dev"), {"CoNLL": "conll"})
        title = f"Table 5. Mention detection on {corpus} dev"
        yield score_table(title, contenders(on_dev, corpus, "dev"), MENTION_COLUMNS)


def score_table(title: str, systems: Sequence[Contender], columns: dict[str, str]) -> Table:
    *_, (last_label, headline) = columns.items()
    reference = [predictions.tally for predictions in systems[0].runs]
    rows, methods = [], {run.task.method for system in systems for run in system.runs}
    for system in systems:
        tallies = [predictions.tally for predictions in system.runs]
        scores = [tally.scores() for tally in tallies]
        cells = [
            mean_and_spread([run[key] for run in scores], digits=2 if key == "bias" else 1)
            for key in columns.values()
        ]
        found = None if system is systems[0] else paired_difference(tallies, reference, headline)
        label = (
            f"{system.label} ({system.runs[0].task.method})" if len(methods) > 1 else system.label
        )
        rows.append([label, str(len(tallies)), *cells, with_interval(found)])
    note = (
        f"Mean ± standard deviation over runs. Δ is {last_label} less that of {systems[0].label}, "
        "with a 95% paired bootstrap interval over documents and seeds. It is blank where "
        "documents differ."
    )
    if len(methods) == 1:
        note += f" Scored with {methods.pop()}."
    return Table(title, ["System", "Runs", *columns, "Δ"], rows, note)


def with_interval(found: tuple[float, float | None, float | None] | None) -> str:
    """A result of `paired_difference` as a table's cell, which is blank if there is none."""
    if found is None:
        return ""
    difference, low, high = found
    interval = "one document, so no interval" if low is None else f"{low:+.1f} to {high:+.1f}"
    return f"{difference:+.1f} ({interval})"


def mean_and_spread(values: Sequence[float], digits: int = 1) -> str:
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{spread}" if values else ""
