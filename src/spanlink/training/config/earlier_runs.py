"""Going on with a run or a sweep that an earlier release began, under that release's defaults."""

from collections.abc import Collection
from copy import deepcopy
from pathlib import Path
from typing import Any

from spanlink.settings import Config, Mark
from spanlink.store.identity import lasting_settings, with_full_paths
from spanlink.store.keys import EARLIER_DEFAULTS, is_marked
from spanlink.store.run_folders import read_configs


def as_begun_in(folder: Path, config: Config, given: Collection[str]) -> Config:
    """The config under an earlier release's defaults, if the folder holds this system from then.

    `given` are the keys of the user's own overrides, which stay.
    """
    runs = list(read_configs(folder, "**").values())
    if not runs or _system_here(config) in map(_system_of, runs):
        return config
    for stored in runs:
        earlier = _with_earlier_defaults(config, stored, given)
        if _system_here(earlier) == _system_of(stored):
            return earlier
        earlier = _without_later_defaults(earlier, given)
        is_from_before = stored == _without_later_defaults(stored, ())
        if is_from_before and _system_here(earlier) == _system_of(stored):
            return earlier
    return config


def _with_earlier_defaults(config: Config, stored: Config, given: Collection[str]) -> Config:
    """The config with those earlier defaults that decided the stored run's result."""
    config, lasting = deepcopy(config), lasting_settings(config)
    for key, value in EARLIER_DEFAULTS.items():
        section, name = key.split(".")
        if key in lasting and key not in given and stored[section].get(name) == value:
            config[section][name] = value
    return config


def _without_later_defaults(section: Config, given: Collection[str], prefix: str = "") -> Config:
    kept = {}
    for name, value in section.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict):
            kept[name] = _without_later_defaults(value, given, f"{key}.")
        elif not is_marked(key, Mark.LATER) or any(g.rpartition(".")[2] == name for g in given):
            kept[name] = value
    return kept


def _system_here(config: Config) -> dict[str, Any]:
    return _system_of(with_full_paths(config, [Path.cwd()]))


def _system_of(config: Config) -> dict[str, Any]:
    settings = lasting_settings(config).items()
    return {key: value for key, value in settings if not is_marked(key, Mark.REPEAT | Mark.DATA)}
