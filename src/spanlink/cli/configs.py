"""From Hydra overrides to each job's resolved, plain config."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from spanlink.errors import SpanlinkError, first_line

_PACKAGE = "spanlink.conf"
_PATH_KEYS = re.compile(
    r"run_dir|cache_dir|record|encoder\.name|model\.vectors|data\.(path|train|dev|test)"
)


def for_each_config(
    overrides: Sequence[str], job: Callable[[dict[str, Any]], None], *, multirun: bool = False
) -> None:
    """Run a job, or each job of a sweep. A user's mistake in one job stops no other."""
    failures: list[str] = []

    @hydra.main(config_path=f"pkg://{_PACKAGE}", config_name="config", version_base="1.3")
    def task(config: DictConfig) -> None:
        try:
            with _short_errors():
                resolved = _resolve(config)
            job(resolved)
        except SpanlinkError as error:  # Hydra would add a report of its own
            label = " ".join(HydraConfig.get().overrides.task)
            failures.append(f"{label}: {error}" if multirun else str(error))

    quoted = [_quote_path(override, multirun) for override in overrides]
    if multirun:  # Hydra's summary of the sweep goes beside its jobs
        folders = (o for o in quoted if o.startswith("run_dir='") and "$" not in o)
        quoted += [folder.replace("run_dir", "hydra.sweep.dir", 1) for folder in folders]
    with _short_errors(), _hydra_arguments(["--multirun", *quoted] if multirun else quoted):
        task()
    if failures:
        heading = [f"{len(failures)} of the sweep's jobs failed:"] if multirun else []
        raise SpanlinkError("\n  ".join(heading + failures))


@contextmanager
def _short_errors() -> Iterator[None]:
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


def _resolve(config: DictConfig) -> dict[str, Any]:
    runtime = HydraConfig.get()
    if runtime.runtime.choices["experiment"] is None:
        # A recipe overrides config groups, which Hydra allows no computed default to do. So
        # overrides must also fit the config without it: a recipe may add no key.
        recipe = f"experiment={config.model.recipe}"
        config = hydra.compose("config", [recipe, *runtime.overrides.task])
    if config.for_task not in (None, config.model.task):
        raise SpanlinkError(
            f"experiment={runtime.runtime.choices['experiment']} is no recipe for "
            f"model={config.model.name}; leave one of the two out"
        )
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    if runtime.mode == RunMode.MULTIRUN:
        plain["run_dir"] = str(Path(plain["run_dir"] or runtime.sweep.dir) / str(runtime.job.num))
    elif not plain["run_dir"]:
        plain["run_dir"] = _unused_folder(f"{config.model.name}-{config.data.name}")
    return dict(plain)


def _unused_folder(label: str) -> str:
    stem = f"runs/{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (f"{stem}-{number}" if number else stem for number in count())
    return next(name for name in names if not Path(name).exists())


def _quote_path(override: str, multirun: bool) -> str:
    """Let a path hold characters that mean something in Hydra's grammar."""
    key, _, value = override.partition("=")
    if not _PATH_KEYS.fullmatch(key) or value == "null" or value.startswith(("[", "'", '"')):
        return override
    if multirun and _is_sweep(override):
        return override
    return f"{key}={QuotedString(value, Quote.single).with_quotes()}"


def _is_sweep(override: str) -> bool:
    try:
        return OverridesParser.create().parse_overrides([override])[0].is_sweep_override()
    except OverrideParseException:
        return False


@contextmanager
def _hydra_arguments(arguments: list[str]) -> Iterator[None]:
    """Hydra reads `sys.argv`, and lets errors through only if a variable tells it to."""
    argv, had_setting = sys.argv, "HYDRA_FULL_ERROR" in os.environ
    sys.argv = ["spanlink", *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        yield
    finally:
        sys.argv = argv
        if not had_setting:
            del os.environ["HYDRA_FULL_ERROR"]
