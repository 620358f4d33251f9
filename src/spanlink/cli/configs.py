"""Running Hydra for the command: each job gets its config, its folder and its names."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from spanlink.cli.failures import noting_failures, watching
from spanlink.cli.outputs import check_sweep_folder
from spanlink.errors import SpanlinkError, require_extra
from spanlink.progress import messages_on_stderr
from spanlink.settings import Config
from spanlink.store.config import RunConfig
from spanlink.store.identity import changes_result
from spanlink.store.run_folders import find_same_run, is_run, read_config
from spanlink.training.config.composing import (
    as_plain,
    completed,
    key_of,
    quote_path,
    searching,
    short_errors,
)
from spanlink.training.config.earlier_runs import as_begun_in
from spanlink.training.config.names import folder_name, group_name, run_name

_A_DAY = "hydra.launcher.timeout_min=1440"  # submitit would end a job after an hour
# Each Hydra plugin's extra and package, and the settings in which its own defaults would mislead.
_PLUGINS = {
    "hydra/sweeper=optuna": (
        "optuna",
        "hydra_optuna_sweeper",
        ["hydra.sweeper.direction=maximize"],
    ),
    "hydra/launcher=submitit_local": ("slurm", "hydra_submitit_launcher", [_A_DAY]),
    "hydra/launcher=submitit_slurm": ("slurm", "hydra_submitit_launcher", [_A_DAY]),
}


def for_each_config(
    overrides: Sequence[str],
    job: Callable[[RunConfig], float | None],
    *,
    multirun: bool = False,
    config_dir: Path | None = None,
) -> None:
    """Run a job, or each job of a sweep. A failure in one job stops no other.

    A sweeper such as Optuna gets what the job returns.
    """
    arguments = [
        *_plugin_settings(overrides),
        *(quote_path(o, multirun=multirun) for o in overrides),
    ]
    if multirun:  # Hydra's summary of the sweep goes beside its jobs
        folders = [o for o in arguments if o.startswith("run_dir='") and "$" not in o]
        for folder in folders:
            check_sweep_folder(Path(folder.removeprefix("run_dir='")[:-1]).expanduser())
        arguments += [folder.replace("run_dir", "hydra.sweep.dir", 1) for folder in folders]
        arguments.append("hydra.mode=MULTIRUN")

    with searching(config_dir) as search_path, messages_on_stderr("hydra_plugins"):
        launcher = GlobalHydra.instance().hydra
        assert launcher

        def task(composed: DictConfig, notes: Path | None = None) -> float | None:
            own = list(HydraConfig.get().overrides.task)
            with messages_on_stderr(), watching(" ".join(own), notes):
                with short_errors():
                    config = RunConfig.of(_job_config(composed, own, search_path))
                return job(config)
            return None

        if not multirun:
            _run_alone(launcher, task, [*search_path, *arguments])
            return
        with noting_failures() as notes:
            launcher.multirun("config", partial(task, notes=notes), [*search_path, *arguments])


def _run_alone(launcher: Any, task: Callable[[DictConfig], object], overrides: list[str]) -> None:
    """Run one job. Its error is raised outside Hydra, which would print all overrides with it."""
    errors = []

    def keeping_the_error(composed: DictConfig) -> None:
        try:
            task(composed)
        except Exception as error:
            errors.append(error)

    launcher.run("config", keeping_the_error, overrides)
    if errors:
        raise errors[0]


def _plugin_settings(overrides: Sequence[str]) -> Iterator[str]:
    for choice in filter(_PLUGINS.__contains__, overrides):
        extra, package, settings = _PLUGINS[choice]
        require_extra(extra, f"hydra_plugins.{package}", choice)
        yield from settings


def _job_config(composed: DictConfig, overrides: Sequence[str], search_path: list[str]) -> Config:
    """A job's config, with its folder and its names. A run that has begun keeps its own."""
    composed = completed(composed, HydraConfig.get().runtime.choices, [*search_path, *overrides])
    config, given = as_plain(composed), list(map(key_of, overrides))
    if HydraConfig.get().mode == RunMode.MULTIRUN:
        root = Path(config["run_dir"] or HydraConfig.get().sweep.dir).expanduser()
        composed.run_dir = str(_folder_in_sweep(root, as_begun_in(root, config, given), overrides))
    else:
        composed.run_dir = config["run_dir"] or _unused_folder(config)
        root = Path(composed.run_dir).expanduser()
        if is_run(root) and not any(map(changes_result, given)):
            return _as_stored(read_config(root), as_plain(composed), given)
    if "group" in composed.logger:
        composed.logger.group = composed.logger.group or group_name(config, overrides)
        composed.logger.name = composed.logger.name or run_name(config, overrides)
    return as_begun_in(root, as_plain(composed), given)


def _as_stored(stored: Config, composed: Config, given: Sequence[str]) -> Config:
    """A run's own config, with the user's overrides of keys that leave its result alone."""
    config = OmegaConf.create(composed | stored)
    for key in given:
        OmegaConf.update(
            config, key, OmegaConf.select(OmegaConf.create(composed), key), merge=False
        )
    return as_plain(config)


def _folder_in_sweep(sweep: Path, config: Config, overrides: Sequence[str]) -> Path:
    runtime = HydraConfig.get()
    if (chosen := os.path.normpath(runtime.sweep.subdir)) != ".":
        return sweep / chosen
    return find_same_run(sweep, config) or sweep / folder_name(overrides)


def _unused_folder(config: Config) -> str:
    if any(int(os.environ.get(name, 1)) > 1 for name in ("WORLD_SIZE", "SLURM_STEP_NUM_TASKS")):
        raise SpanlinkError("several processes must agree on their folder; give run_dir=FOLDER")
    model, corpus = config["model"]["name"], config["data"]["name"]
    stem = f"runs/{model}-{corpus}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (f"{stem}-{number}" if number else stem for number in count())
    return next(name for name in names if not Path(name).exists())
