"""The logger that the `logger` config group describes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import wandb
from hydra.utils import instantiate
from pytorch_lightning.loggers import Logger, WandbLogger

from spanlink.errors import SpanlinkError, first_line, require_extra
from spanlink.settings import Config
from spanlink.store.config import RunConfig
from spanlink.training.optimising import instantiating

_WANDB = "pytorch_lightning.loggers.WandbLogger"
_MODES = ("offline", "online", "disabled")


def make_logger(config: RunConfig, folder: Path) -> Logger | None:
    """A logger that has not started yet, and so has written nothing."""
    settings = {"_target_": _WANDB, **config.logger}
    if settings["_target_"].endswith(".TensorBoardLogger"):
        require_extra("tensorboard", "tensorboard", "logger=tensorboard")
    if settings.get("mode") == "disabled":
        return None
    with instantiating("logger"):
        is_wandb = settings["_target_"].endswith(".WandbLogger")
        make = instantiate(settings, _partial_=True, _convert_="all")
        logger = make(**_wandb_arguments(settings, folder)) if is_wandb else make()
    if not isinstance(logger, Logger):
        raise SpanlinkError(
            f"logger._target_ must name a Lightning logger, not {settings['_target_']}"
        )
    return logger


@contextmanager
def tracking(logger: Logger | None, config: RunConfig, folder: Path) -> Iterator[None]:
    """Start the logger with the run's config. A wandb run is finished at the end."""
    if not isinstance(logger, WandbLogger):
        if logger:
            logger.log_hyperparams(config.plain)
        yield
        return
    # Offline, wandb does not know how far the run got. No step takes less than a byte of its log.
    first_step = sum(log.stat().st_size for log in folder.glob("wandb/offline-run-*/*.wandb"))
    with _staging_in(folder / "wandb"):
        try:
            logger.log_hyperparams(config.plain)
        except wandb.Error as error:
            raise SpanlinkError(f"wandb cannot start: {first_line(error)}") from error
        exit_code = 1
        try:
            if first_step > logger.experiment.step:
                logger.experiment.log({}, step=first_step)
            yield
            exit_code = 0
        finally:
            logger.experiment.finish(exit_code)  # or the next job of a sweep would log into it


@contextmanager
def _staging_in(folder: Path) -> Iterator[None]:
    """Keep wandb's copies of logged tables, which hold the run's texts, out of the home folder."""
    places = {"WANDB_DATA_DIR": folder / "data", "WANDB_CACHE_DIR": folder / "cache"}
    unset = places.keys() - os.environ.keys()
    os.environ.update({name: str(places[name].absolute()) for name in unset})
    try:
        yield
    finally:
        wandb.teardown()  # its service has read the variables, and would keep them for the next run
        for name in unset:
            del os.environ[name]


def _wandb_arguments(settings: Config, folder: Path) -> Config:
    """What keeps wandb quiet, inside the run's folder, and in the run that it began there."""
    if (mode := settings.get("mode", "offline")) not in _MODES:
        raise SpanlinkError(f"logger.mode must be one of {', '.join(_MODES)}, not {mode!r}")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    if mode == "online" and not wandb.login(prompt=False, verify=False):
        raise SpanlinkError(
            "logger.mode=online needs a key: run `wandb login` or set WANDB_API_KEY"
        )
    starts = sorted(folder.glob("wandb/*run-*-*"), key=os.path.getmtime)  # each ends in its id
    ours = {
        "mode": mode,
        "save_dir": folder,
        "id": starts[-1].name.rpartition("-")[2] if starts else None,
        "resume": "allow",
        "settings": wandb.Settings(silent=mode != "online", console="off", disable_git=True),
    }
    return {key: value for key, value in ours.items() if key not in settings}
