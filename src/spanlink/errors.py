"""Errors that the user can mend. The command line prints them without a traceback."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

_FULL_ONLY = (
    *("hydra", "matplotlib", "omegaconf", "onnx", "pooch", "pytorch_lightning", "requests"),
    *("scipy", "spacy", "torch", "torchmetrics", "transformers", "wandb"),
)


class SpanlinkError(Exception):
    """Bad input, a bad setting or a missing resource."""


class FileError(SpanlinkError):
    """A fault at a known place in a file. It holds the path as text, which unpickles anywhere."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(str(path), cause, line)
        self.path, self.cause, self.line = str(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


def first_line(error: BaseException) -> str:
    """Shorten a library's error for use inside one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def printable(text: str) -> str:
    """The text without the control characters that could steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def require_extra(extra: str, package: str, feature: str) -> None:
    """Raise, with the command that installs it, if an optional package is missing."""
    try:
        is_installed = find_spec(package) is not None
    except ModuleNotFoundError:  # the package that would hold it is missing too
        is_installed = False
    if not is_installed:
        raise SpanlinkError(
            f"{feature} needs an extra; in spanlink's folder, run: pip install '.[{extra}]'"
        )


def require_full_install(package: str, feature: str) -> None:
    """Raise, with the commands that mend it, if the slim distribution lacks a package."""
    if find_spec(package) is None:
        raise SpanlinkError(
            f"{feature} needs {package}, which spanlink-slim leaves out; in spanlink's folder, "
            "run: pip uninstall spanlink-slim && pip install ."
        )


@contextmanager
def naming_missing_packages(feature: str) -> Iterator[None]:
    """Turn the failed import of a package that the slim distribution lacks into that advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := (error.name or "").partition(".")[0]) in _FULL_ONLY:
            require_full_install(package, feature)
        raise


# What a reader does with a bad record. If it returns, the reader goes on with the next.
OnFault = Callable[[SpanlinkError], None]


def stop(error: SpanlinkError) -> None:
    raise error


@contextmanager
def reporting_to(
    on_fault: OnFault, path: Path | str | None = None, line: int | None = None
) -> Iterator[None]:
    """Hand over any error of ours. One that names no file gets `path` and `line`."""
    try:
        yield
    except SpanlinkError as error:
        if path is None or isinstance(error, FileError):
            on_fault(error)
        else:
            on_fault(FileError(path, str(error), line))
