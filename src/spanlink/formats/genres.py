"""Genres that corpora spell out in their document ids."""

import re

_GENRE_IN_ID = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/|(?:GUM|GENTLE)_([a-z]+)_")


def genre_from_id(document_id: str) -> str:
    match = _GENRE_IN_ID.match(document_id)
    return match[1] or match[2] if match else ""
