"""The trained models that a run names.

A checkpoint leaves out what it can fetch from `init_from`, so a run must keep the weights that a
bundled name stood for when it began. The package keeps those as `default_v1` and `fast_v1`.
"""

from pathlib import Path

from spanlink.settings import Config
from spanlink.store.migrations import implied_value

_KEYS = ("init_from", "weights_from", "teacher")
_VERSIONED = ("default", "fast")


def version_of(config: Config) -> object:
    return config.get("bundled_version", implied_value("bundled_version"))


def sources_of(config: Config, key: str) -> list[str]:
    """The models that `init_from`, `weights_from` or `teacher` names, at the run's version."""
    is_first = version_of(config) == 1
    return [
        f"{name}_v1" if is_first and name in _VERSIONED and not Path(name).exists() else name
        for name in _names(config, key)
    ]


def names_versioned_model(config: Config) -> bool:
    return any(name in _VERSIONED for key in _KEYS for name in _names(config, key))


def _names(config: Config, key: str) -> list[str]:
    value = config.get(key) or []
    return list(map(str, value if isinstance(value, list) else [value]))
