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
from spanlink.settings import Config, Mark
from spanlink.store.keys import is_marked
from spanlink.training.config.effects import check_ablation, settle_unread_settings

_LIST_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,\[\]](?:[^,\[\]]*[^\s,\[\]])?""")


def compose(overrides: Sequence[str] = (), *, config_dir: str | Path | None = None) -> DictConfig:
    """The config that `spanlink train` composes. It works inside another Hydra program too.

    Args:
        overrides: The command's, such as `["model=mba", "seed=1"]`.
        config_dir: A folder of further configs.
    """
    if isinstance(overrides, str):
        raise SpanlinkError('expected a list of overrides, such as ["model=mba", "seed=1"]')
    with searching(config_dir) as search_path:
        arguments = [
            *search_path,
            *(quote_path(override, multirun=False) for override in overrides),
        ]
        return completed(*_composed(arguments), arguments)


@contextmanager
def searching(config_dir: str | Path | None) -> Iterator[list[str]]:
    """Let Hydra search spanlink's configs. Yields the overrides that add `config_dir` to them."""
    added = f"file://{Path(config_dir).expanduser().resolve()}" if config_dir else None
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_module("spanlink.conf", version_base="1.3"), short_errors():
            yield [f"hydra.searchpath=[{_quoted(added)}]"] if added else []
    finally:
        GlobalHydra.instance().hydra = callers


def completed(config: DictConfig, choices: Any, overrides: Sequence[str]) -> DictConfig:
    """The config that Hydra composed, with the recipe that it names, and checked for idle settings.

    `choices` are Hydra's in each group, and `overrides` those that it composed.
    """
    config, choices = _with_recipe(config, choices, overrides)
    if config.for_task not in (None, config.model.task):
        raise SpanlinkError(
            f"experiment={choices.experiment} is no recipe for model={config.model.name}; "
            "leave one of the two out"
        )
    if choices.ablation not in (None, "none"):
        unablated = [f"experiment={choices.experiment}", *overrides, "ablation=none"]
        whole, _ = _with_recipe(*_composed(unablated), unablated)
        check_ablation(choices.ablation, as_plain(config), as_plain(whole))
    settle_unread_settings(config, [key_of(override) for override in overrides])
    return config


def as_plain(config: DictConfig) -> Config:
    """The config with all interpolations resolved, in containers that a checkpoint can hold."""
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(plain)


def _with_recipe(
    config: DictConfig, choices: Any, overrides: Sequence[str]
) -> tuple[DictConfig, Any]:
    """Apply the recipe and the overrides that a config itself names, if it names any.

    They override config groups, which Hydra allows no computed default to do. So they take a
    further pass, and the user's overrides must also fit the config without them.
    """
    implied = []
    if choices.experiment is None:
        implied.append(f"experiment={config.model.recipe}")
        config, choices = _composed([*implied, *overrides])
    if (own := config.model.get("overrides") or ()) or config.defining_overrides:
        return _composed([*implied, *own, *overrides, *config.defining_overrides])
    return config, choices


def _composed(overrides: Sequence[str]) -> tuple[DictConfig, Any]:
    config = hydra.compose("config", list(overrides), return_hydra_config=True)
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
    is_path = is_marked(key.lstrip("+"), Mark.PATH | Mark.OUTPUT)
    if not is_path or value == "null" or value.startswith(("'", '"')):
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
