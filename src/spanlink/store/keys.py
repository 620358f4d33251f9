"""What the fields of `RunConfig` say of each dotted key. A `*` stands for any name."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, get_args, get_origin

from spanlink.settings import Below, EarlierDefault, Mark
from spanlink.store.config import RunConfig


def _described(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each key of a record, with each thing that its field says of it."""
    for name, field in getattr(record, "__pydantic_fields__", {}).items():
        key = prefix + name
        for note in field.metadata:
            if isinstance(note, Mark):
                yield key, Below("", note)
            else:
                yield f"{key}.{getattr(note, 'pattern', '')}".rstrip("."), note
        if not field.is_required():
            yield key, Below("", default=field.get_default(call_default_factory=True))
        inner = ".*." if get_origin(field.annotation) is dict else "."
        for kind in get_args(field.annotation) or [field.annotation]:
            yield from _described(kind, key + inner)


_BELOW = [(key, note) for key, note in _described(RunConfig) if isinstance(note, Below)]
EARLIER_DEFAULTS = {
    key: note.value for key, note in _described(RunConfig) if isinstance(note, EarlierDefault)
}


def matches(key: str, patterns: Iterable[str]) -> bool:
    """Whether a key is one of the patterns, or lies below one."""
    return any(fnmatchcase(key, p) or fnmatchcase(key, f"{p}.*") for p in patterns)


@cache
def keys_with(marks: Mark) -> tuple[str, ...]:
    """The patterns of the keys that have any of the marks."""
    return tuple(key for key, note in _BELOW if note.mark and note.mark & marks)


def is_marked(key: str, marks: Mark) -> bool:
    return matches(key, keys_with(marks))


@cache
def implied_value(key: str) -> Any:
    """What a config means when it leaves a key out."""
    found = (note.default for pattern, note in _BELOW if fnmatchcase(key, pattern))
    return next((default for default in found if default not in (None, {})), None)
