"""What makes a run the run that it is: the settings that change its result, and its data."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from spanlink.document import Document
from spanlink.settings import Config, flatten
from spanlink.store.migrations import implied_value

# Here a pattern stands for a dotted key and for all keys below it.
_INCIDENTAL = (
    *("run_dir", "cache_dir", "record", "logger", "label", "zero_shot", "checkpoint_seconds"),
    *("allow_seen", "data.encoding"),  # the data is known by its content
    "bundled_version",  # of earlier runs, whose checkpoints say which weights they began with
    # These only choose other settings.
    *("for_task", "data.recipe", "model.recipe", "model.overrides", "bert", "defining_overrides"),
    *("trainer.accelerator", "trainer.strategy", "trainer.profiler", "trainer.detect_anomaly"),
    *("trainer.log_every_n_steps", "trainer.enable_*", "trainer.default_root_dir"),
    "trainer.num_sanity_val_steps",
)
REPEATS = ("seed", "data.fold")  # runs that differ in these alone are one system
DATA_PATHS = ("data.path", "data.train", "data.dev", "data.test", "stages.*.unlabelled")
PATHS = (
    *DATA_PATHS,
    *(
        "init_from",
        "weights_from",
        "teacher",
        "bert",
        "encoder.name",
        "encoder.vectors",
        "model.vectors",
    ),
    *("model.candidates.extractor", "model.attention_features", "model.reader.name"),
)
TRANSFORMER_SETTINGS = (
    *("dropped_layers", "trained_layers", "attention_dropout", "lower_case", "speaker_names"),
    *("pooling", "standardise", "overlap", "cache_precision"),
)


def matches(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(key, p) or fnmatchcase(key, f"{p}.*") for p in patterns)


def changes_result(key: str) -> bool:
    return not matches(key, _INCIDENTAL)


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
    if config.get("init_from"):
        unread += ["encoder", "model.network"]
    elif config["encoder"].get("lstm_layers"):
        unread += [f"encoder.{key}" for key in TRANSFORMER_SETTINGS]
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
            elif matches(f"{prefix}{key}", PATHS):
                section[key] = full(value)

    visit(copy := deepcopy(config), "")
    return copy


def fingerprint_of(documents: Iterable[Document]) -> str:
    """A hash of all that training and scoring read, whatever the files' names and formats."""
    digest = hashlib.sha256()
    for d in documents:
        question = d.question and (d.question.pronoun, d.question.names, d.question.answer)
        content = d.words, d.clusters, d.sentence_starts, d.speakers, d.genre, question
        digest.update(json.dumps(content).encode())
    return digest.hexdigest()[:32]
