"""The checks that every output passes before any work begins.

No output lands on an input, inside a model, on a run's own files, or on a file that is not ours.
"""

import os
import re
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from spanlink.errors import FileError
from spanlink.files import first_lines, marked_lines, read_json
from spanlink.formats.dispatch import ENDINGS, FOLDER_ENDINGS, ending_of
from spanlink.store.model_folders import SPEC_FILE
from spanlink.store.run_folders import RUN_ENTRIES, is_run
from spanlink.writing import contents_of

Input = Path | IO[Any]

_LABELS = re.compile(r'clusters"\s*:|coref_spans|Entity=|begin document|A-coref|WebAnno|\(\d+\)?$')
# What `predict` and `convert` write, and labelling tools do not.
_OUR_LAYOUTS = re.compile(
    r'"edits": \[|\t-\t\*\t-\t-\t-\t|Entity=\(d\d+e\d|^\{"id": "[^"]*", "sentences": \['
)


def check_file(
    path: Path,
    *,
    inputs: Iterable[Input] = (),
    may_replace: Callable[[Path], bool],
    run: Path | None = None,
) -> None:
    """Refuse a file that may not be written.

    `inputs` are the files, folders and streams that the command reads. `may_replace` says whether
    the file that is there may go. `run` is a run's folder, which may not exist yet.
    """
    if path.is_dir():
        raise FileError(path, "is a folder; give a file's name")
    for source in inputs:
        is_in_folder = isinstance(source, Path) and source.is_dir() and _is_within(path, source)
        is_read = is_in_folder and path.is_file() and ending_of(path) in FOLDER_ENDINGS
        if is_read or _is_same_file(path, source):
            raise FileError(path, "is also an input; give another name")
    _check_place(path, run)
    if path.is_file() and path.stat().st_size and not may_replace(path):
        raise FileError(path, "is not spanlink's to replace; give another name, or delete it")


def check_stream(stream: IO[Any], *, inputs: Iterable[Input]) -> None:
    """Refuse standard output if the shell has sent it to one of the inputs."""
    if any(_is_same_file(stream, source) for source in inputs):
        raise FileError("stdout", "is also an input; give another name")


def check_folder(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder to write into, if a later command would read it as part of the `inputs`."""
    if path.is_file():
        raise FileError(path, "is a file; give a folder's name")
    if any(_is_within(path, source) for source in inputs):
        raise FileError(path, "is within the input; give another folder")
    _check_place(path, None)


def check_new_folder(path: Path) -> None:
    """Refuse a folder that is to be replaced whole, if it holds anything that would be lost."""
    if path.is_file() or contents_of(path):
        raise FileError(path, "is not empty; give another folder")
    _check_place(path, None)


def holds_no_foreign_labels(path: Path) -> bool:
    """Whether a file that the user named as the output may go: it is no corpus but ours."""
    if ending_of(path) not in ENDINGS:
        return True
    try:
        lines = [line for _, line in first_lines(marked_lines(path, None), 5000)]
    except FileError:
        return False
    is_labelled = ending_of(path) in (".ann", ".parquet") or any(map(_LABELS.search, lines))
    return not is_labelled or any(map(_OUR_LAYOUTS.search, lines))


def _check_place(path: Path, run: Path | None) -> None:
    place = _real(path)
    for folder in (place, *place.parents):
        if _is_model(folder):
            raise FileError(path, f"is inside the model {folder}; give another place")
        is_a_run = is_run(folder) or (run is not None and folder == _real(run))
        if is_a_run and folder != place and place.relative_to(folder).parts[0] in RUN_ENTRIES:
            raise FileError(path, f"belongs to the run in {folder}; give another place")
    if run is not None and _is_within(run, path):
        raise FileError(path, "is the run's folder; give a file's name")


def _is_model(folder: Path) -> bool:
    with suppress(FileError):
        return read_json(folder / SPEC_FILE).keys() >= {"format_version", "model"}
    return False


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path.expanduser()))


def _is_within(path: Path, folder: Path) -> bool:
    return _real(path).is_relative_to(_real(folder))


def _is_same_file(one: Input, other: Input) -> bool:
    """Whether both are one regular file, under whatever names and links."""
    with suppress(OSError, ValueError):
        own, others = (
            f.stat() if isinstance(f, Path) else os.fstat(f.fileno()) for f in (one, other)
        )
        return stat.S_ISREG(own.st_mode) and os.path.samestat(own, others)
    return False
