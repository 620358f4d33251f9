"""Tables of named columns, as their authors wrote them or as a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spanlink.errors import FileError, OnFault
from spanlink.files import read_text

_DELIMITERS = "\t,;|"
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')


def read_table(
    path: Path, required: Sequence[str], on_fault: OnFault
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line number. Column names are lower-cased."""
    text = read_text(path)
    lines = text.split("\n")
    for position, line in enumerate(lines[:20]):  # title rows may stand above the header
        for delimiter in _DELIMITERS:
            names = [cell.strip('" ').lower() for cell in line.split(delimiter)]
            if set(required) <= set(names):
                if twice := [name for name in required if names.count(name) > 1]:
                    raise FileError(path, f"two columns are named {twice[0]!r}", position + 1)
                rows = split_rows(path, lines, position + 1, delimiter)
                return _named_rows(path, rows, names, on_fault)
    raise FileError(path, f"expected a header with the columns {', '.join(required)}", 1)


def _named_rows(
    path: Path, rows: Iterator[tuple[int, list[str]]], names: list[str], on_fault: OnFault
) -> Iterator[tuple[int, dict[str, str]]]:
    while not names[-1]:
        names.pop()
    for number, cells in rows:
        if len(cells) > len(names) and any(cell.strip() for cell in cells[len(names) :]):
            on_fault(FileError(path, f"expected {len(names)} columns, found {len(cells)}", number))
        elif [cell.strip().lower() for cell in cells[: len(names)]] != names:  # joined files
            yield number, dict(zip(names, cells + [""] * len(names), strict=False))


def split_rows(
    path: Path, lines: list[str], first: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row that is not blank, from `lines[first]` on."""
    # GAP's own files quote nothing, so a stray quotation mark between tabs is text.
    is_plain = delimiter == "\t" and not all(
        _QUOTED_CELL.fullmatch(cell)
        for line in lines[first:]
        for cell in line.split("\t")
        if '"' in cell
    )
    reader = csv.reader(
        io.StringIO("\n".join(lines[first:])),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield first + reader.line_num, cells
    except csv.Error as error:
        raise FileError(path, f"not a valid table: {error}", first + reader.line_num) from error


def parse_truth(cell: str) -> bool | None:
    return _TRUTH.get(cell.strip().lower())
