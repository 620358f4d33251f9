"""A run's folder: who may use it, and with which config."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from omegaconf import OmegaConf
from yaml import YAMLError, safe_load

from spanlink.errors import FileError, first_line
from spanlink.files import read_text, write_text
from spanlink.training.reporter import flatten
from spanlink.training.system import Config

_CONFIG, _LOCK = "config.yaml", ".lock"
_MAY_CHANGE = ("run_dir", "cache_dir", "record", "logger", "trainer")


def check_folder(folder: Path, config: Config) -> None:
    """Refuse a folder that holds anything but an earlier start of this same run."""
    path = folder / _CONFIG
    if not path.exists():
        if folder.is_file() or (folder.exists() and any(p.name != _LOCK for p in folder.iterdir())):
            raise FileError(folder, "is not empty and holds no run; give another run_dir")
        return
    try:
        stored = safe_load(read_text(path))
    except YAMLError as error:
        raise FileError(path, f"not valid YAML: {first_line(error)}") from error
    if not isinstance(stored, dict) or "stages" not in stored:
        raise FileError(path, "is not the config of a run; give another run_dir")
    # Only stored keys count, so that a run outlives a release that adds a setting.
    current = dict(flatten(config, "."))
    changes = [
        f"\n  {key}: was {value}, is now {current.get(key)}"
        for key, value in flatten(stored, ".")
        if key.partition(".")[0] not in _MAY_CHANGE and current.get(key) != value
    ]
    if changes:
        raise FileError(folder, f"holds a run with another config:{''.join(changes[:12])}")


@contextmanager
def claiming(folder: Path, config: Config) -> Iterator[None]:
    """Create the folder, or take it up again, and keep other runs out meanwhile."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise FileError(folder, "another run is using this folder") from error
    except OSError as error:
        raise FileError(folder, f"cannot be created: {error.strerror}") from error
    try:
        check_folder(folder, config)
        write_text(folder / _CONFIG, OmegaConf.to_yaml(config))
        yield
    finally:
        lock.release()
