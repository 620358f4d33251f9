"""Tables of named columns, as their authors wrote them or as a spreadsheet saved them."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from typing import TYPE_CHECKING

from spanlink.errors import FileError
from spanlink.files import UNDECODED, first_lines, marked_lines, undecoded
from spanlink.formats.reading import Reading
from spanlink.limits import MAX_CHARACTERS, MAX_LINE_LENGTH

if TYPE_CHECKING:
    from _csv import Reader

logger = logging.getLogger(__name__)

Row = dict[str, str]
Header = tuple[int, str, list[str]]  # its line, the delimiter, and the names of the columns

_DELIMITERS = "\t,;|"
_TITLE_LINES = 20  # that may stand above the header
_MAX_HEADER_LENGTH = 1_000_000
_SAMPLE_LINES = 2000
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
_FORMULA = re.compile(r"'*[=+@-]")


def read_table(
    path: Path, headers: Sequence[Sequence[str]], reading: Reading, *, may_lack_header: bool = False
) -> Iterator[tuple[int, Row]]:
    """Each row that is not blank, with its line number, in constant memory.

    The header must have the columns of one of `headers`, in any case. Those are named as they are
    there, and the others as in the file. A table without a header has the first's, and
    then `column 4` or the like.
    """
    numbered = marked_lines(path, reading.encoding)
    sample = [line for _, line in first_lines(numbered, _SAMPLE_LINES)]
    found = _find_header(sample, headers, path)
    top = sample[: found[0] if found else 0 if may_lack_header else 1]
    if bad := next((n for n, line in enumerate(top, start=1) if UNDECODED.search(line)), None):
        raise undecoded(path, reading.encoding, bad)
    if not (found or may_lack_header):
        begins = f", and it begins with {sample[0][:80]!r}" if sample else ""
        raise FileError(path, f"expected a header with {', '.join(headers[0])}{begins}", 1)
    n_above, delimiter, header = found or _assumed_header(sample, headers[0])
    if any(line.strip(f"{_DELIMITERS} ") for line in sample[: max(0, n_above - 1)]):
        logger.warning("%s:%d: this is the header; the lines above it are not read", path, n_above)

    names, folded = _made_unique(header), [name.lower() for name in header]
    later = [line for _, line in islice(numbered, 1)]
    is_plain = delimiter == "\t" and not _is_quoted(
        sample[n_above:], len(names), is_whole=not later
    )
    lines = chain(sample[n_above:], later, (line for _, line in numbered))
    for number, cells in _rows(lines, n_above, len(names), delimiter, is_plain, path):
        filled = [cell.strip().lower() for cell in cells]
        if any(map(UNDECODED.search, cells)):
            reading.on_fault(undecoded(path, reading.encoding, number))
        elif any(filled[len(names) :]):
            cause = f"expected {len(names)} columns, found {len(cells)}"
            reading.on_fault(FileError(path, cause, number))
        elif len(names) > 1 and filled[: len(names)] == folded:
            logger.warning("%s:%d: this row repeats the header, and is not read", path, number)
        elif any(filled) or len(cells) == len(names) == 1:
            yield number, dict(zip(names, cells + [""] * len(names), strict=False))


def _rows(
    lines: Iterable[str], n_above: int, n_columns: int, delimiter: str, is_plain: bool, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with the number of its last line."""
    own: list[str] = []  # the lines of the row that is being read

    def noting() -> Iterator[str]:
        size = 0
        for line in lines:
            size = len(line) + (size if own else 0)
            if size > MAX_LINE_LENGTH:
                raise csv.Error(f"a row has more than {MAX_LINE_LENGTH:,} characters")
            own.append(line)
            yield line

    reader, number = _reader(noting(), delimiter, is_plain=is_plain), n_above
    try:
        for cells in reader:
            # Between tabs, a quotation that opens in one full row and ends in another is text.
            are_full = all(line.count("\t") == n_columns - 1 for line in own)
            if delimiter == "\t" and len(own) > 1 and are_full:
                message = "%s:%d: a quotation goes on to line %d; each line is read as a row"
                logger.warning(message, path, number + 1, number + len(own))
                yield from enumerate((line.split("\t") for line in own), start=number + 1)
            else:
                yield number + len(own), cells
            number += len(own)
            own.clear()
    except csv.Error as error:
        raise FileError(path, f"not a valid table: {error}", number + 1) from error


def _find_header(
    lines: Sequence[str], headers: Sequence[Sequence[str]], path: Path
) -> Header | None:
    # A table of one column shows no delimiter, so its file's name must tell.
    delimiters = sorted(_DELIMITERS, key=lambda d: d != ("," if ".csv" in path.suffixes else "\t"))
    for number, line in enumerate(lines[:_TITLE_LINES], start=1):
        if len(line) > _MAX_HEADER_LENGTH:
            break
        for delimiter, header in product(delimiters, headers):
            names = _cells(line, delimiter)
            folded, asked = [name.lower() for name in names], {n.lower(): n for n in header}
            if not asked.keys() <= set(folded):
                continue
            while not names[-1]:
                names.pop()
            # One name may be some row's cell. A title has fewer cells than the table.
            widths = (sum(map(bool, _cells(above, delimiter))) for above in lines[: number - 1])
            if len(header) == 1 and max(widths, default=0) >= len(names):
                return None
            if twice := [name for name in header if folded.count(name.lower()) > 1]:
                raise FileError(path, f"two columns are named {twice[0]!r}", number)
            return number, delimiter, [asked.get(name.lower(), name) for name in names]
    return None


def _assumed_header(lines: Sequence[str], names: Sequence[str]) -> Header:
    fitting = (d for d in _DELIMITERS if any(line.count(d) >= len(names) - 1 for line in lines))
    delimiter = next(fitting, "\t")
    width = max((line.count(delimiter) + 1 for line in lines), default=0)
    return 0, delimiter, [*names, *[""] * (width - len(names))]


def _made_unique(header: Sequence[str]) -> list[str]:
    """A column without a name is `column 4`, and one that repeats `note` is `note (column 4)`."""
    names, taken = [], set[str]()
    for place, name in enumerate(header, start=1):
        if not name:
            name = f"column {place}"
        elif name.lower() in taken:
            name = f"{name} (column {place})"
        names.append(name)
        taken.add(name.lower())
    return names


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(_reader([line], delimiter, is_strict=False), [])]


def _is_quoted(lines: Sequence[str], n_columns: int, *, is_whole: bool) -> bool:
    """Whether quotation marks between tabs enclose cells. In GAP's own files they are text."""
    if all(_QUOTED_CELL.fullmatch(c) for line in lines for c in line.split("\t") if '"' in c):
        return True
    rows: list[list[str]] = []
    reader = _reader(lines, "\t")
    try:
        rows.extend(reader)
    except csv.Error as error:
        if "end of data" not in str(error) or is_whole:  # or the sample ends within a cell
            return False
    widths = [len(row) for row in rows if any("\n" in c or "\t" in c for c in row)]
    return bool(widths) and min(widths) >= n_columns


def _reader(
    lines: Iterable[str], delimiter: str, *, is_plain: bool = False, is_strict: bool = True
) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    return csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != "\t",
        strict=is_strict,
    )


def format_row(cells: Iterable[str], delimiter: str) -> str:
    """One line of a table. An apostrophe keeps a spreadsheet from running a cell as a formula."""
    line = io.StringIO()
    safe = (f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    csv.writer(line, delimiter=delimiter, lineterminator="").writerow(safe)
    return line.getvalue()


def as_written(cell: str) -> str:
    """The cell without the apostrophe that `format_row` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
