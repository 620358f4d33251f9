"""A run's folder: what it holds, who may use it, and with which config."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from yaml import YAMLError, safe_dump, safe_load

from spanlink.errors import FileError, first_line
from spanlink.files import is_unfinished, read_text, remove, write_text
from spanlink.settings import Config, flatten

_CONFIG, _LOCK = "config.yaml", ".lock"
_MAY_CHANGE = (
    "run_dir",
    "cache_dir",
    "record",
    "logger",
    "trainer",
    "label",
    "zero_shot",
    "checkpoint_seconds",
)


def find_runs(folder: Path) -> list[Path]:
    """The finished runs in and below a folder."""
    found = (path.parent for path in folder.rglob(_CONFIG))
    return sorted(run for run in found if (run / "details.json").is_file())


def read_config(folder: Path) -> Config:
    path = folder / _CONFIG
    try:
        stored = safe_load(read_text(path))
    except YAMLError as error:
        raise FileError(path, f"not valid YAML: {first_line(error)}") from error
    if not isinstance(stored, dict) or "stages" not in stored:
        raise FileError(path, "is not the config of a run; give another run_dir")
    return stored


def lasting_settings(config: Config) -> dict[str, Any]:
    """The settings that make a run what it is, by their dotted keys."""
    return dict(flatten({k: v for k, v in config.items() if k not in _MAY_CHANGE}, "."))


def is_finished(folder: Path, config: Config) -> bool:
    """Whether the folder holds this very run, with all that it is to write."""
    check_folder(folder, config)
    wanted = [folder / "details.json"]  # a run writes it last
    if config["zero_shot"]:
        wanted.append(folder / "predictions" / f"{config['zero_shot']}-test.jsonl")
    if config["record"]:
        wanted.append(Path(config["record"]).expanduser())
    return all(path.is_file() for path in wanted)


def check_folder(folder: Path, config: Config) -> None:
    """Refuse a folder that holds anything but an earlier start of this same run."""
    if not (folder / _CONFIG).exists():
        if folder.is_file() or (folder.exists() and any(map(_is_content, folder.iterdir()))):
            raise FileError(folder, "is not empty and holds no run; give another run_dir")
        return
    # Only stored keys count, so that a run outlives a release that adds a setting.
    current = lasting_settings(config)
    changes = [
        f"\n  {key}: was {value}, is now {current.get(key)}"
        for key, value in lasting_settings(read_config(folder)).items()
        if current.get(key) != value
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
        for leftover in filter(is_unfinished, list(folder.rglob(".*"))):  # from a killed run
            remove(leftover)
        write_text(folder / _CONFIG, safe_dump(config, sort_keys=False, allow_unicode=True))
        yield
    finally:
        lock.release()


def _is_content(path: Path) -> bool:
    return path.name != _LOCK and not is_unfinished(path)
