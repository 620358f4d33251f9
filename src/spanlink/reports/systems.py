"""Finished runs, grouped into systems: runs that differ only in their seed or their fold."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from spanlink.corpora import load_split
from spanlink.document import Document
from spanlink.errors import FileError, reporting_to, stop
from spanlink.formats import read_documents
from spanlink.scoring.bootstrap import Tally
from spanlink.scoring.clusters import pair_documents
from spanlink.scoring.tasks import Task, task_of
from spanlink.settings import Mark
from spanlink.store.config import RunConfig
from spanlink.store.identity import differences, fingerprint_of, lasting_settings
from spanlink.store.keys import is_marked
from spanlink.store.run_folders import (
    Origin,
    find_runs,
    is_split_by_spacy,
    read_config,
    read_origin,
)
from spanlink.text.words import splitting

logger = logging.getLogger(__name__)


@dataclass
class Predictions:
    """One run's predictions on one split."""

    pairs: list[tuple[Document, Document]]  # key and response
    task: Task

    @cached_property
    def tally(self) -> Tally:
        return self.task.tally(self.pairs)


class Contender(NamedTuple):
    """A system's label, and the predictions of each of its runs on one split."""

    label: str
    runs: list[Predictions]


@dataclass
class Run:
    folder: Path
    config: RunConfig
    origin: Origin | None
    predictions: dict[tuple[str, str], Predictions]  # by corpus and split

    @property
    def fold(self) -> int | None:
        return self.config.data.fold

    def may_share_data_with(self, other: "Run") -> bool:
        """False only if both recorded their data, for the same fold, and it differs."""
        if not (self.origin and other.origin and self.fold == other.fold):
            return True
        return self.origin.data == other.origin.data


@dataclass
class System:
    label: str
    runs: list[Run]

    @property
    def config(self) -> RunConfig:
        return self.runs[0].config

    def on(self, corpus: str, split: str) -> list[Predictions]:
        found = (run.predictions.get((corpus, split)) for run in self.runs)
        return [predictions for predictions in found if predictions]


def contenders(systems: Sequence[System], corpus: str, split: str) -> list[Contender]:
    """Those of the systems that were scored on the split."""
    return [Contender(s.label, runs) for s in systems if (runs := s.on(corpus, split))]


def read_systems(folders: Sequence[Path], encoding: str | None = None) -> list[System]:
    """The systems of all runs in and below the folders, in the order of their first run.

    `encoding` is that of the runs' own data files, where their configs name none.
    """
    runs: dict[Path, Path] = {}
    for folder in folders:
        if not (found := find_runs(folder.expanduser())):
            raise FileError(folder, "holds no finished run")
        runs |= {run.resolve(): run for run in found}

    loaders = {by_spacy: cache(load_split) for by_spacy in (False, True)}
    grouped = defaultdict(list)
    for folder in runs.values():
        stored = read_config(folder)
        stored["data"]["encoding"] = stored["data"].get("encoding") or encoding
        with reporting_to(stop, folder):
            config, origin = RunConfig.of(stored), read_origin(folder)
        with splitting(by_spacy=(by_spacy := is_split_by_spacy(folder))):
            predictions = _read_predictions(folder, config, origin, loaders[by_spacy])
        run = Run(folder, config, origin, predictions)
        grouped[repr(sorted(_settings(config).items()))].append(run)
    groups = [same for similar in grouped.values() for same in _by_data(similar)]
    return _labelled([_without_copies(group) for group in groups])


def _settings(config: RunConfig) -> dict[str, Any]:
    """What all runs of one system share."""
    settings = lasting_settings(config.plain).items()
    return {key: value for key, value in settings if not is_marked(key, Mark.REPEAT)}


def _by_data(runs: list[Run]) -> list[list[Run]]:
    """Part runs whose data changed between them. One that recorded none joins the first group."""
    groups: list[list[Run]] = []
    for run in runs:
        if group := next((g for g in groups if all(map(run.may_share_data_with, g))), None):
            group.append(run)
        else:
            groups.append([run])
    return groups


def _without_copies(runs: list[Run]) -> list[Run]:
    firsts: dict[tuple[Any, Any], Run] = {}
    for run in runs:
        if (first := firsts.setdefault((run.config.seed, run.fold), run)) is not run:
            logger.warning("leaving out %s, which repeats the run in %s", run.folder, first.folder)
    return list(firsts.values())


def _read_predictions(
    folder: Path, config: RunConfig, origin: Origin | None, load: Any
) -> dict[tuple[str, str], Predictions]:
    own_options = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in config.data.options.items()
    }
    predictions = {}
    for path in sorted((folder / "predictions").glob("*.jsonl")):
        other, _, split = path.stem.rpartition("-")
        corpus = other or config.data.name
        key = load(corpus, split, **{} if other else own_options)
        if origin and not other and origin.data[split] != fingerprint_of(key):
            raise FileError(folder, f"was scored on another {split} split than its data has now")
        responses = read_documents(path)
        if origin and not other and len(responses) == len(key):  # its files may have new names
            responses = [replace(r, id=k.id) for k, r in zip(key, responses, strict=True)]
        pairs = pair_documents(key, responses)
        predictions[corpus, split] = Predictions(pairs, task_of(key, **dict(config.scoring)))
    return predictions


def _labelled(groups: list[list[Run]]) -> list[System]:
    """Where several systems have one name, each says how it differs from the first of them."""
    systems = []
    firsts: dict[tuple[str, str], Run] = {}
    for runs in groups:
        config = runs[0].config
        label = config.label or config.model.name
        first = firsts.setdefault((label, config.data.name), runs[0])
        changed = differences(_settings(first.config), _settings(config))
        changes = [f"{key}={value}" for key, (_, value) in changed.items()]
        changes += [] if runs[0].may_share_data_with(first) else ["other data"]
        systems.append(System(f"{label} ({', '.join(changes[:3])})" if changes else label, runs))
    return systems
