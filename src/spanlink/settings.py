"""Settings are checked by pydantic, against the annotations of the class that takes them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import Field, ValidationError

from spanlink.errors import SpanlinkError

Config = dict[str, Any]  # of a run: plain, and resolved
DropoutRate = Annotated[float, Field(ge=0, lt=1)]


@contextmanager
def checking(section: str) -> Iterator[None]:
    """Report an invalid setting by its full key, which begins with `section`."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join([section, *map(str, fault["loc"])]).strip(".")
        has_value = not fault["type"].startswith(("missing", "unexpected"))
        found = f", not {fault['input']!r:.40}" if has_value else ""
        raise SpanlinkError(f"{key}: {fault['msg'].lower()}{found}") from error


def corpus_options(config: Config) -> dict[str, Any]:
    """Those keys of `data` that the corpus's reader takes."""
    data = config["data"]
    unread = ("name", "recipe", "language", *(() if data["name"] == "files" else ["encoding"]))
    return {key: value for key, value in data.items() if key not in unread}


def flatten(nested: Mapping[str, Any], separator: str = "/") -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}{separator}{k}", v) for k, v in flatten(value, separator))
        else:
            yield key, value
