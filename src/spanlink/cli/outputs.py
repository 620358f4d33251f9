"""The places that a run's config names for writing, checked against those that it reads."""

from collections.abc import Collection
from pathlib import Path

from spanlink.corpora.download import data_folder
from spanlink.files import read_text
from spanlink.reports.record import is_record
from spanlink.settings import Mark, flatten
from spanlink.store.config import RunConfig
from spanlink.store.guard import check_file, check_folder
from spanlink.store.keys import is_marked

# What Hydra and its sweepers write into a sweep's folder, and how theirs begin.
_SWEEP_FILES = {"multirun.yaml": "hydra:", "optimization_results.yaml": "name: "}


def check_run_outputs(config: RunConfig) -> None:
    """Raise if a run would write onto its inputs, or onto files that are not its own."""
    # Every file below these is read as data. Below `data.path`, only CoNLL-2012's own are.
    check_folder(config.folder, inputs=_paths(config, Mark.DATA, but=["data.path"]))
    for folder in _paths(config, Mark.OUTPUT, but=["run_dir", "record"]):
        check_folder(folder)
    if config.record:
        record, inputs = Path(config.record).expanduser(), _paths(config, Mark.PATH)
        check_file(
            record, inputs=[*inputs, data_folder()], may_replace=is_record, run=config.folder
        )


def check_sweep_folder(folder: Path) -> None:
    check_folder(folder)
    for name in _SWEEP_FILES:
        check_file(folder / name, may_replace=_is_of_a_sweep)


def _is_of_a_sweep(path: Path) -> bool:
    return read_text(path).startswith(_SWEEP_FILES[path.name])


def _paths(config: RunConfig, mark: Mark, *, but: Collection[str] = ()) -> list[Path]:
    settings = flatten(config.plain, ".")
    values = (value for key, value in settings if value and is_marked(key, mark) and key not in but)
    names = (name for value in values for name in (value if isinstance(value, list) else [value]))
    return [Path(str(name)).expanduser() for name in names]
