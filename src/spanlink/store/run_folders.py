"""A run's folder: what it holds, who may use it, and with which config and data."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from yaml import YAMLError, safe_dump, safe_load

from spanlink.errors import FileError, first_line
from spanlink.files import read_json, read_text
from spanlink.settings import Config, Mark
from spanlink.store.config import RunConfig
from spanlink.store.identity import differences, lasting_settings, with_full_paths
from spanlink.store.keys import is_marked
from spanlink.writing import contents_of, sweep, write_json, write_text

_CONFIG, _ORIGIN, _LOCK = "config.yaml", "origin.json", ".lock"
TEACHERS = "teachers"  # copies that `spanlink upgrade` has made
# All that a run writes into its folder.
RUN_ENTRIES = (
    *(_CONFIG, _ORIGIN, _LOCK, "metrics.json", "details.json", "alignments.json"),
    *("head-accuracy.png", "model", "predictions", "checkpoints", "wandb", "csv", "tensorboard"),
    TEACHERS,
)


class Origin(BaseModel):
    """Where a run was started, and on which data."""

    working_folder: Path
    run_folder: Path
    data: dict[str, str]  # a fingerprint of each split, and of any other text that it trained on
    is_split_by_spacy: bool = True  # as English text was in release 0.1


def is_run(folder: Path) -> bool:
    others = (_ORIGIN, "details.json", "checkpoints")
    return os.path.isfile(folder / _CONFIG) and any((folder / n).exists() for n in others)  # noqa: PTH113


def run_of(model: Path) -> Path | None:
    """The run that wrote a model folder, if it still lies there."""
    folder = model.resolve()
    return folder.parent if folder.name == "model" and is_run(folder.parent) else None


def find_runs(folder: Path) -> list[Path]:
    """The finished runs in and below a folder."""
    found = (path.parent for path in folder.rglob(_CONFIG))
    return sorted(run for run in found if (run / "details.json").is_file())


def find_same_run(sweep: Path, config: Config) -> Path | None:
    """The folder of a sweep that holds this run, whatever it is called."""
    wanted = lasting_settings(with_full_paths(config, [Path.cwd()]))
    configs = read_configs(sweep, "*").items()
    return next((run for run, stored in configs if lasting_settings(stored) == wanted), None)


def read_configs(root: Path, folders: str) -> dict[Path, Config]:
    """The config of each run whose folder matches a glob pattern."""
    configs = {}
    for path in sorted(root.glob(f"{folders}/{_CONFIG}")):
        with suppress(FileError):  # a damaged run concerns its own job alone
            configs[path.parent] = read_config(path.parent)
    return configs


def read_config(folder: Path) -> Config:
    """A run's config, with paths that hold from any working folder."""
    path = folder / _CONFIG
    try:
        stored = safe_load(read_text(path))
    except YAMLError as error:
        raise FileError(path, f"not valid YAML: {first_line(error)}") from error
    if not isinstance(stored, dict) or not stored.keys() >= {"stages", "encoder"}:
        raise FileError(path, "is not the config of a run; give another run_dir")
    stored.pop("bundled_version", None)  # an earlier run's checkpoints have it too
    bases = [Path.cwd()]
    if origin := read_origin(folder):
        # The first holds if the run was moved together with its data, the second if it moved alone.
        bases.insert(0, origin.working_folder)
        with suppress(ValueError):  # on Windows, no way leads from one drive to another
            way_back = os.path.relpath(origin.working_folder, origin.run_folder)
            bases.insert(0, (folder / way_back).resolve())
    return with_full_paths(stored, bases)


def read_origin(folder: Path) -> Origin | None:
    """Where a run began and what it read. None for a run of a release that recorded neither."""
    path = folder / _ORIGIN
    try:
        return Origin.model_validate(read_json(path)) if path.exists() else None
    except ValidationError as error:
        raise FileError(path, f"is damaged: {first_line(error)}") from error


def is_split_by_spacy(folder: Path) -> bool:
    """Whether the folder holds a run that split English text with spaCy."""
    origin = read_origin(folder)
    return origin.is_split_by_spacy if origin else is_run(folder)


def is_finished(config: RunConfig) -> bool:
    """Whether a run's folder holds all that it is to write."""
    wanted = [config.folder / "details.json"]  # a run writes it last
    if config.zero_shot:
        wanted.append(config.folder / "predictions" / f"{config.zero_shot}-test.jsonl")
    if config.record:
        wanted.append(Path(config.record).expanduser())
    return all(path.is_file() for path in wanted)


def check_settings(folder: Path, config: Config) -> None:
    """Refuse a folder that holds anything but an earlier start of a run with these settings."""
    if not (folder / _CONFIG).exists():
        if folder.is_file() or any(path.name != _LOCK for path in contents_of(folder)):
            raise FileError(folder, "is not empty and holds no run; give another run_dir")
        return
    configs = read_config(folder), with_full_paths(config, [Path.cwd()])
    is_known_by_content = read_origin(folder) is not None
    changes = [
        f"\n  {key}: was {old}, is now {new}"
        for key, (old, new) in differences(*map(lasting_settings, configs)).items()
        if not (is_known_by_content and is_marked(key, Mark.DATA))
    ]
    if changes:
        raise FileError(folder, f"holds a run with another config:{''.join(changes[:12])}")


def check_data(folder: Path, fingerprints: Mapping[str, str]) -> None:
    """Refuse a folder whose run read other data."""
    if (origin := read_origin(folder)) and (changed := differences(origin.data, fingerprints)):
        cause = f"holds a run on other data; changed: {', '.join(changed)}. Give another run_dir"
        raise FileError(folder, cause)


@contextmanager
def claiming(folder: Path, config: Config, fingerprints: Mapping[str, str]) -> Iterator[None]:
    """Create the folder, or take it up again, and keep other runs out meanwhile."""
    with unused(folder):
        check_settings(folder, config)
        check_data(folder, fingerprints)
        for place in (folder, folder / "checkpoints", folder / "predictions"):
            sweep(place, is_idle=True)
        write_text(folder / _CONFIG, safe_dump(config, sort_keys=False, allow_unicode=True))
        origin = Origin(
            working_folder=Path.cwd(),
            run_folder=folder.resolve(),
            data=dict(fingerprints),
            is_split_by_spacy=is_split_by_spacy(folder),
        )
        write_json(folder / _ORIGIN, origin.model_dump(mode="json"))
        yield


@contextmanager
def unused(folder: Path) -> Iterator[None]:
    """Keep other commands out of a run's folder, or raise if one is using it."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise FileError(folder, "another run is using this folder") from error
    except OSError as error:
        raise FileError(folder, f"cannot be created: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def first_checkpoint(config: RunConfig) -> Path | None:
    """The last checkpoint of the first stage that has one."""
    paths = (config.folder / "checkpoints" / f"last-{stage}.ckpt" for stage in config.stages)
    return next(filter(Path.is_file, paths), None)
