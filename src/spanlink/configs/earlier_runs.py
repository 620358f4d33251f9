"""Going on with a run or a sweep that an earlier release began, under that release's defaults."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from spanlink.settings import Config
from spanlink.store.identity import DATA_PATHS, REPEATS, lasting_settings, matches, with_full_paths
from spanlink.store.migrations import LATER_DEFAULTS
from spanlink.store.run_folders import read_configs
from spanlink.store.versions import names_versioned_model, version_of


def as_begun_in(folder: Path, config: Config, given: Collection[str]) -> Config:
    """The config without its later defaults, if the folder holds this system from before them.

    `given` are the keys of the user's own overrides, which stay.
    """
    config = _at_stored_version(folder, config, given)
    earlier = _without_later_defaults(config, given)
    system = _system_of(with_full_paths(earlier, [Path.cwd()]))
    if lasting_settings(earlier) != lasting_settings(config):
        for stored in read_configs(folder, "**").values():
            if _system_of(stored) == system and stored == _without_later_defaults(stored, ()):
                return earlier
    return config


def _at_stored_version(folder: Path, config: Config, given: Collection[str]) -> Config:
    """The config with the bundled models that the folder's runs began with."""
    if "bundled_version" in given or not names_versioned_model(config):
        return config
    stored = next(filter(names_versioned_model, read_configs(folder, "**").values()), None)
    return {**config, "bundled_version": version_of(stored)} if stored else config


def _without_later_defaults(section: Config, given: Collection[str], prefix: str = "") -> Config:
    kept = {}
    for name, value in section.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict):
            kept[name] = _without_later_defaults(value, given, f"{key}.")
        elif not matches(key, LATER_DEFAULTS) or any(g.rpartition(".")[2] == name for g in given):
            kept[name] = value
    return kept


def _system_of(config: Config) -> dict[str, Any]:
    settings = lasting_settings(config).items()
    return {key: value for key, value in settings if not matches(key, (*REPEATS, *DATA_PATHS))}
