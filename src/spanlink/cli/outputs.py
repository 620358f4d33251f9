"""The places that a run's config names for writing, checked against those that it reads."""

from pathlib import Path

from spanlink.corpora.download import data_folder
from spanlink.files import read_text
from spanlink.reports.record import is_record
from spanlink.settings import Config, flatten
from spanlink.store.guard import check_file, check_folder
from spanlink.store.identity import DATA_PATHS, PATHS, matches

_OTHER_FOLDERS = ("cache_dir", "logger.save_dir", "trainer.default_root_dir", "callbacks.*.dirpath")
# What Hydra and its sweepers write into a sweep's folder, and how theirs begin.
_SWEEP_FILES = {"multirun.yaml": "hydra:", "optimization_results.yaml": "name: "}


def check_run_outputs(config: Config) -> None:
    run = Path(config["run_dir"]).expanduser()
    # Every file below these is read as data. Below `data.path`, only CoNLL-2012's own are.
    corpora = _paths(config, tuple(key for key in DATA_PATHS if key != "data.path"))
    check_folder(run, inputs=corpora)
    for folder in _paths(config, _OTHER_FOLDERS):
        check_folder(folder)
    if config["record"]:
        record, inputs = (
            Path(config["record"]).expanduser(),
            [*_paths(config, PATHS), data_folder()],
        )
        check_file(record, inputs=inputs, may_replace=is_record, run=run)


def check_sweep_folder(folder: Path) -> None:
    check_folder(folder)
    for name in _SWEEP_FILES:
        check_file(folder / name, may_replace=_is_of_a_sweep)


def _is_of_a_sweep(path: Path) -> bool:
    return read_text(path).startswith(_SWEEP_FILES[path.name])


def _paths(config: Config, keys: tuple[str, ...]) -> list[Path]:
    values = (value for key, value in flatten(config, ".") if value and matches(key, keys))
    names = (name for value in values for name in (value if isinstance(value, list) else [value]))
    return [Path(str(name)).expanduser() for name in names]
