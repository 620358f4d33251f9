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

from spanlink.cli.failures import noting_failures
from spanlink.errors import SpanlinkError, first_line
from spanlink.progress import messages_on_stderr

_PACKAGE = "spanlink.conf"
_PATH_KEYS = re.compile(
    r"run_dir|cache_dir|record|init_from|teacher|encoder\.(name|vectors)|model\.vectors|data\.(path|train|dev|test)"
)


def for_each_config(
    overrides: Sequence[str],
    job: Callable[[dict[str, Any]], None],
    *,
    multirun: bool = False,
    config_dir: Path | None = None,
) -> None:
    """Run a job, or each job of a sweep. A failure in one job stops no other."""
    arguments = [_quote_path(override, multirun) for override in overrides]
    if multirun:  # Hydra's summary of the sweep goes beside its jobs
        folders = (o for o in arguments if o.startswith("run_dir='") and "$" not in o)
        arguments += [folder.replace("run_dir", "hydra.sweep.dir", 1) for folder in folders]
        arguments.insert(0, "--multirun")
    if config_dir:
        arguments[:0] = ["--config-dir", str(config_dir.expanduser().resolve())]

    with noting_failures(is_sweep=multirun) as failures:

        @hydra.main(config_path=f"pkg://{_PACKAGE}", config_name="config", version_base="1.3")
        def task(config: DictConfig) -> None:
            with messages_on_stderr(), failures.watch(" ".join(HydraConfig.get().overrides.task)):
                with _short_errors():
                    resolved = _resolve(config)
                job(resolved)

        with _short_errors(), _hydra_arguments(arguments):
            task()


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
    # A recipe and a model both override config groups, which Hydra allows no computed default to
    # do. So overrides must also fit the config without them: neither may add a key.
    implied = []
    if runtime.runtime.choices["experiment"] is None:
        implied.append(f"experiment={config.model.recipe}")
        config = hydra.compose("config", [*implied, *runtime.overrides.task])
    if config.model.get("overrides"):
        implied += config.model.overrides
        config = hydra.compose("config", [*implied, *runtime.overrides.task])
    if config.for_task not in (None, config.model.task):
        raise SpanlinkError(
            f"experiment={runtime.runtime.choices['experiment']} is no recipe for "
            f"model={config.model.name}; leave one of the two out"
        )
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    if runtime.mode == RunMode.MULTIRUN:
        sweep = Path(plain["run_dir"] or runtime.sweep.dir)
        job = os.path.relpath(runtime.runtime.output_dir, runtime.sweep.dir)
        plain["run_dir"] = str(sweep / job)
        plain["logger"]["group"] = plain["logger"]["group"] or sweep.name
        plain["logger"]["name"] = plain["logger"]["name"] or job
    elif not plain["run_dir"]:
        if any(int(os.environ.get(name, 1)) > 1 for name in ("WORLD_SIZE", "SLURM_STEP_NUM_TASKS")):
            raise SpanlinkError("several processes must agree on their folder; give run_dir=FOLDER")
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
