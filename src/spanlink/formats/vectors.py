"""GloVe's text format: on each line a word, then its numbers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spanlink.errors import FileError
from spanlink.files import numbered_lines


def read_vectors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield each word of a vector file with its vector.

    The first line fixes the size, so later words may hold spaces, as some of GloVe's do.
    """
    size = 0
    for number, line in numbered_lines(path):
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
        is_header = not size and len(cells) == 2 and all(map(str.isdecimal, cells))  # word2vec's
        if not cells or is_header:
            continue
        size = size or max(1, len(cells) - 1)
        word, vector = cells[:-size], _numbers(cells[-size:])
        has_extra_number = len(word) > 1 and _numbers(word[-1:]) is not None and "." in word[-1]
        if not word or vector is None or has_extra_number:
            raise FileError(path, f"expected a word and {size} numbers, found {line!r:.50}", number)
        yield " ".join(word), vector
    if not size:
        raise FileError(path, "holds no vectors")


def _numbers(cells: list[str]) -> NDArray[np.float32] | None:
    try:
        vector = np.array(cells, dtype=np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
