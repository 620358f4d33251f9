"""What makes a run the run that it is: the settings that change its result, and its data."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from spanlink.document import Analysis, Document
from spanlink.settings import Config, Mark, flatten
from spanlink.store.keys import implied_value, is_marked, keys_with, matches


def changes_result(key: str) -> bool:
    return not is_marked(key, Mark.INCIDENTAL)


def lasting_settings(config: Config) -> dict[str, Any]:
    """The settings that change a run's result, by dotted key, but for null and implied ones."""
    unread = _unread(config)
    settings = {
        key: value
        for key, value in flatten(config, ".")
        if changes_result(key) and value not in (None, implied_value(key))
        if not matches(key, unread) or matches(key, ["encoder.lora"])
    }
    if isinstance(devices := settings.get("trainer.devices"), list):  # only their number counts
        settings["trainer.devices"] = len(devices)
    return settings


def _unread(config: Config) -> list[str]:
    """The keys that this run has no use for."""
    unread = ["model.losses"]  # each stage holds its own copy
    unread += [f"stages.{name}" for name, s in config["stages"].items() if not s.get("epochs")]
    if config["model"].get("task") == "clusters" and config["data"]["name"] != "gap":
        unread.append("scoring.gap_rule")  # it serves `zero_shot` alone
    if not config["model"].get("reads"):
        unread += ["model.reads", "model.reading"]
    if not any(map(config.get("merger", {}).get, ("corpora", "borrowed_from"))):
        unread.append("merger")
    if config.get("init_from"):
        unread += ["encoder", "model.network"]
    elif config["encoder"].get("lstm_layers"):
        unread += [key for key in keys_with(Mark.TRANSFORMER) if key.startswith("encoder.")]
    return unread


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each key on which two runs' lasting settings differ, with both values."""
    return {
        key: (old.get(key, implied_value(key)), new.get(key, implied_value(key)))
        for key in {**old, **new}
        if old.get(key) != new.get(key)
    }


def with_full_paths(config: Config, bases: Sequence[Path]) -> Config:
    """A copy in which each file or folder is named from the first of `bases` that holds it."""

    def full(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(full, value))
        places = (base / Path(value).expanduser() for base in bases if isinstance(value, str))
        return next((str(place.resolve()) for place in places if place.exists()), value)

    def visit(section: dict[str, Any], prefix: str) -> None:
        for key, value in section.items():
            if isinstance(value, dict):
                visit(value, f"{prefix}{key}.")
            elif is_marked(f"{prefix}{key}", Mark.PATH):
                section[key] = full(value)

    visit(copy := deepcopy(config), "")
    return copy


def fingerprint_of_analyses(documents: Iterable[Document]) -> str:
    """A hash of all that the reading heads learn from."""
    digest = hashlib.sha256()
    for a in (document.analysis or Analysis() for document in documents):
        content = a.tags, a.parents, a.relations, sorted((a.mentions or {}).items())
        digest.update(json.dumps(content).encode())
    return digest.hexdigest()[:32]


def fingerprint_of(documents: Iterable[Document]) -> str:
    """A hash of all that training and scoring read, whatever the files' names and formats."""
    digest = hashlib.sha256()
    for d in documents:
        question = d.question and (d.question.pronoun, d.question.names, d.question.answer)
        content = d.words, d.clusters, d.sentence_starts, d.speakers, d.genre, question
        digest.update(json.dumps(content).encode())
    return digest.hexdigest()[:32]
