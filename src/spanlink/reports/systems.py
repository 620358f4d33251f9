"""Finished runs, grouped into systems: runs that differ only in their seed or their fold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spanlink.corpora import load_split
from spanlink.document import Document, are_gap_rows
from spanlink.errors import FileError
from spanlink.formats import read_documents
from spanlink.runs import find_runs, lasting_settings, read_config
from spanlink.scoring import gap
from spanlink.scoring.bootstrap import Tally
from spanlink.scoring.clusters import count_clusters, pair_documents, summarise_clusters
from spanlink.scoring.metrics import METRICS, Counts
from spanlink.settings import Config, flatten

_REPEATS = ("seed", "data.fold")


@dataclass
class Predictions:
    """Of one run, on one split."""

    pairs: list[tuple[Document, Document]]  # key and response
    scoring: dict[str, Any]

    @property
    def is_gap(self) -> bool:
        return are_gap_rows([key for key, _ in self.pairs])

    @cached_property
    def tally(self) -> Tally:
        return Tally(
            documents=[key.name for key, _ in self.pairs],
            names=gap.GENDERS if self.is_gap else tuple(METRICS),
            counts=np.array([self._count(*pair) for pair in self.pairs]),
            summarise=gap.summarise_gap if self.is_gap else _flat_cluster_scores,
        )

    def _count(self, key: Document, response: Document) -> list[Counts]:
        if key.question is None:
            counts = count_clusters(key, response, singletons=self.scoring["singletons"])
            return list(counts.values())
        answer = gap.answer_from_clusters(response, self.scoring["gap_rule"])
        counted = gap.count_answer(key=key.question.answer, response=answer)
        return [counted if gender == gap.gender_of(key) else Counts() for gender in gap.GENDERS]


def _flat_cluster_scores(totals: Any) -> dict[str, float]:
    return dict(flatten(summarise_clusters(totals)))


@dataclass
class Run:
    folder: Path
    config: Config
    predictions: dict[tuple[str, str], Predictions]  # by corpus and split


@dataclass
class System:
    label: str
    runs: list[Run]

    @property
    def config(self) -> Config:
        return self.runs[0].config

    def on(self, corpus: str, split: str) -> list[Predictions]:
        found = (run.predictions.get((corpus, split)) for run in self.runs)
        return [predictions for predictions in found if predictions]


def read_systems(folders: Sequence[Path]) -> list[System]:
    """The systems of all runs in and below the folders, in the order of their first run."""
    runs: dict[Path, Path] = {}
    for folder in folders:
        if not (found := find_runs(folder.expanduser())):
            raise FileError(folder, "holds no finished run")
        runs |= {run.resolve(): run for run in found}

    load = cache(load_split)
    grouped = defaultdict(list)
    for folder in runs.values():
        config = read_config(folder)
        run = Run(folder, config, _read_predictions(folder, config, load))
        grouped[repr(sorted(_identity(config).items()))].append(run)
    return _labelled(list(grouped.values()))


def _identity(config: Config) -> dict[str, Any]:
    return {k: v for k, v in lasting_settings(config).items() if k not in _REPEATS}


def _read_predictions(
    folder: Path, config: Config, load: Any
) -> dict[tuple[str, str], Predictions]:
    own_options = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in config["data"].items()
        if key not in ("name", "recipe")
    }
    predictions = {}
    for path in sorted((folder / "predictions").glob("*.jsonl")):
        other, _, split = path.stem.rpartition("-")
        corpus = other or config["data"]["name"]
        key = load(corpus, split, **{} if other else own_options)
        pairs = pair_documents(key, read_documents(path))
        predictions[corpus, split] = Predictions(pairs, config["scoring"])
    return predictions


def _labelled(groups: list[list[Run]]) -> list[System]:
    """Where several systems have one name, each says how it differs from the first of them."""
    systems = []
    firsts: dict[tuple[str, str], dict[str, Any]] = {}
    for runs in groups:
        config = runs[0].config
        label, settings = config.get("label") or config["model"]["name"], _identity(config)
        first = firsts.setdefault((label, config["data"]["name"]), settings)
        changes = [f"{key}={value}" for key, value in settings.items() if first.get(key) != value]
        systems.append(System(f"{label} ({', '.join(changes[:3])})" if changes else label, runs))
    return systems
