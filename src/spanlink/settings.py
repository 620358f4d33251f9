"""Settings are checked by pydantic, against the annotations of the class that takes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field, ValidationError

from spanlink.errors import SpanlinkError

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
