"""Composing a run's config: the overrides, on top of the recipe that they imply."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from spanlink.errors import SpanlinkError, first_line
from spanlink.settings import Config
from spanlink.store.identity import PATHS, matches
from spanlink.training.config.effects import check_ablation, settle_unread_settings

PACKAGE = "spanlink.conf"
_PATH_KEYS = (*PATHS, "run_dir", "cache_dir", "record")
_LIST_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,\[\]](?:[^,\[\]]*[^\s,\[\]])?""")


def compose(overrides: Sequence[str] = (), *, config_dir: str | Path | None = None) -> DictConfig:
    """The config that `spanlink train` composes. It works inside another Hydra program too."""
    if isinstance(overrides, str):
        raise SpanlinkError('expected a list of overrides, such as ["model=mba", "seed=1"]')
    arguments = [quote_path(override, multirun=False) for override in overrides]
    if config_dir:
        arguments.append(f"hydra.searchpath=[{_quoted(f'file://{Path(config_dir).resolve()}')}]")
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_module(PACKAGE, version_base="1.3"), short_errors():
            return compose_job(arguments)
    finally:
        GlobalHydra.instance().hydra = callers


def compose_job(overrides: Sequence[str]) -> DictConfig:
    """Like `compose`, where Hydra already searches spanlink's configs."""
    config, choices = _with_recipe(overrides)
    if config.for_task not in (None, config.model.task):
        raise SpanlinkError(
            f"experiment={choices.experiment} is no recipe for model={config.model.name}; "
            "leave one of the two out"
        )
    if choices.ablation not in (None, "none"):
        whole, _ = _with_recipe([*overrides, "ablation=none"])
        check_ablation(choices.ablation, as_plain(config), as_plain(whole))
    settle_unread_settings(config, [key_of(override) for override in overrides])
    return config


def as_plain(config: DictConfig) -> Config:
    """The config with all interpolations resolved, in containers that a checkpoint can hold."""
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(plain)


def _with_recipe(overrides: Sequence[str]) -> tuple[DictConfig, DictConfig]:
    """The config, and the choice made in each group.

    A recipe and a model both override config groups, which Hydra allows no computed default to do.
    So they are named in a further pass, and overrides must also fit the config without them.
    """
    implied = []
    config = hydra.compose("config", list(overrides), return_hydra_config=True)
    if config.hydra.runtime.choices.experiment is None:
        implied.append(f"experiment={config.model.recipe}")
        config = hydra.compose("config", [*implied, *overrides], return_hydra_config=True)
    implied += config.model.get("overrides") or ()
    if config.model.get("overrides") or config.defining_overrides:
        final = [*implied, *overrides, *config.defining_overrides]
        config = hydra.compose("config", final, return_hydra_config=True)
    with open_dict(config):
        return config, config.pop("hydra").runtime.choices


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn Hydra's and OmegaConf's errors into messages of one line."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        choices = ", ".join(option for option in error.options or () if option != "base")
        raise SpanlinkError(f"unknown {group} {name!r}; choose one of {choices}") from error
    except OverrideParseException as error:
        raise SpanlinkError(f"expected KEY=VALUE, not {error.override!r}") from error
    except (HydraException, OmegaConfBaseException) as error:
        raise SpanlinkError(
            f"{first_line(error).rstrip('.')}. `spanlink train --show` lists the keys, and "
            "-m sweeps over a list"
        ) from error


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def quote_path(override: str, *, multirun: bool) -> str:
    """Let a path hold characters that mean something in Hydra's grammar."""
    key, _, value = override.partition("=")
    if not matches(key.lstrip("+"), _PATH_KEYS) or value == "null" or value.startswith(("'", '"')):
        return override
    if value.startswith("["):
        return f"{key}={_LIST_ITEM.sub(_quoted_item, value)}"
    return override if multirun and _is_sweep(override) else f"{key}={_quoted(value)}"


def _quoted_item(item: re.Match[str]) -> str:
    return item[0] if item[0].startswith(("'", '"')) else _quoted(item[0])


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _is_sweep(override: str) -> bool:
    try:
        return OverridesParser.create().parse_overrides([override])[0].is_sweep_override()
    except OverrideParseException:
        return False
