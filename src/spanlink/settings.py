"""Checking settings with pydantic, and the marks that say on a field what its key means."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Flag, auto
from typing import Annotated, Any

from pydantic import Field, ValidationError

from spanlink.errors import SpanlinkError

Config = dict[str, Any]  # a run's, as it is stored: plain and resolved. `RunConfig` reads it
DropoutRate = Annotated[float, Field(ge=0, lt=1)]


class Mark(Flag):
    """What a key means. A mark on a section holds for all keys below it."""

    PATH = auto()  # a file, a folder or a model that the run reads
    DATA = auto()  # such a path that is known by its content, so that it may move
    OUTPUT = auto()  # a file or a folder that the run writes
    INCIDENTAL = auto()  # it leaves the result alone, so it may change on resuming
    REPEAT = auto()  # runs that differ in these alone are one system
    LATER = auto()  # a run that began without it goes on without it, and so does its sweep
    TRANSFORMER = auto()  # the LSTM does not read it
    LSTM = auto()  # a transformer does not read it


@dataclass(frozen=True)
class Below:
    """Describes the keys that match `pattern`, in a section whose keys are not ours to list.

    The empty pattern stands for the field's own key.
    """

    pattern: str
    mark: Mark | None = None
    default: Any = None


@dataclass(frozen=True)
class EarlierDefault:
    """What the configs gave a key before. A run that began with that value keeps it."""

    value: Any


@contextmanager
def checking(section: str) -> Iterator[None]:
    """Report an invalid setting by its full key, which begins with `section`."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join([section, *map(str, fault["loc"])]).strip(".")
        has_value = not fault["type"].startswith(("missing", "unexpected", "extra"))
        found = f", not {fault['input']!r:.40}" if has_value else ""
        raise SpanlinkError(f"{key}: {fault['msg'].lower()}{found}") from error


def flatten(nested: Mapping[str, Any], separator: str = "/") -> Iterator[tuple[str, Any]]:
    """Yield each value of nested mappings, with its keys joined into one."""
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}{separator}{k}", v) for k, v in flatten(value, separator))
        else:
            yield key, value
