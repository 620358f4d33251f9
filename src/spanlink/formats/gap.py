"""GAP's table of pronouns and names, and the table of answers that its scorer reads."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from spanlink.document import Document, GapAnswer, GapQuestion, Span
from spanlink.errors import FileError, SpanlinkError, reporting_to
from spanlink.formats.reading import Reading
from spanlink.formats.tables import Row, as_written, format_row, read_table
from spanlink.text.prose import read_prose
from spanlink.text.words import split_text, with_character_clusters

logger = logging.getLogger(__name__)

_HEADER = (
    *("ID", "Text", "Pronoun", "Pronoun-offset"),
    *("A", "A-offset", "A-coref", "B", "B-offset", "B-coref", "URL"),
)
_LABELS = ("a-coref", "b-coref")
_REQUIRED = [name.lower() for name in _HEADER[:-1] if name.lower() not in _LABELS]
_ANSWER_HEADERS = (("id", "a", "b"), ("id", *_LABELS))
_NUMBER = re.compile(r"\d{1,9}(\.\d+)?([eE]\+?0?\d)?")
_TRUTH = {"true": 1.0, "false": 0.0}

Labels = tuple[bool | None, bool | None]


def read(path: Path, reading: Reading) -> Iterator[Document]:
    for row in read_questions(path, reading):
        with reporting_to(reading.on_fault, path):
            if row.question:
                yield with_words(row)
            else:
                prose = read_prose(row.id, row.text, language=reading.language or "en")
                yield replace(prose, fields=row.fields)


def with_words(row: Document) -> Document:
    """Split a row's text, and cluster its pronoun with the right name."""
    question = row.gap_question
    # A and B must not shape the words: in the snippet-context task a system never sees them.
    document = split_text(row.id, row.text, whole=[question.pronoun])
    names = list(compress(question.names, question.answer))
    document = with_character_clusters(document, [[question.pronoun, *names]] if names else [])
    return replace(document, question=question)


def read_questions(path: Path, reading: Reading) -> Iterator[Document]:
    """Each row's text and question, without words. That is enough to score answers.

    In text that is to be resolved, a row may lack its labels, and then has no question.
    """
    for number, cells in _rows(path, reading):
        row = _as_counted({name.lower(): as_written(cell) for name, cell in cells.items()})
        document = Document(id=row["id"].strip(), words=(), text=row["text"])
        if not any(row.get(column, "").strip() for column in _LABELS) and reading.language:
            yield replace(document, fields={n: cell for n, cell in row.items() if n != "text"})
            continue
        if not row.keys() >= set(_LABELS):
            raise FileError(path, "has no columns A-coref and B-coref, so it can only be predicted")
        try:
            question = GapQuestion(
                pronoun=_locate(row, "pronoun"),
                a=_locate(row, "a"),
                b=_locate(row, "b"),
                answer=GapAnswer(*(_label(row, column) for column in _LABELS)),
                url=row.get("url", "").strip(),
            )
        except SpanlinkError as error:
            reading.on_fault(FileError(path, f"row {row['id']}: {error}", number))
            continue
        yield replace(document, question=question)


def _rows(path: Path, reading: Reading) -> Iterator[tuple[int, Row]]:
    try:
        yield from read_table(path, [_REQUIRED], reading)
    except FileError as error:
        if reading.language and error.cause.startswith("expected a header"):
            cause = "is a table, but not GAP's; name its column of texts with --text-field"
            raise FileError(path, cause) from error
        raise


def _as_counted(row: Row) -> Row:
    """The row as its offsets count it: an editor may have padded cells, or split accents."""
    padless = {name: cell.strip() for name, cell in row.items()}
    for version in (row, padless, {name: normalize("NFC", cell) for name, cell in padless.items()}):
        with suppress(SpanlinkError):
            if all(_locate(version, column) for column in ("pronoun", "a", "b")):
                return version
    return row


def _locate(row: Mapping[str, str], column: str) -> Span:
    phrase, offset = row[column].strip(), row[f"{column}-offset"].strip()
    if not (phrase and _NUMBER.fullmatch(offset) and float(offset).is_integer()):
        raise SpanlinkError(f"expected a phrase and its offset, found {phrase!r} and {offset!r}")
    span = Span(start := int(float(offset)), start + len(phrase))
    if (found := row["text"][span.start : span.end]) != phrase:
        raise SpanlinkError(f"{column}-offset {offset} points at {found!r}, not at {phrase!r}")
    return span


def _label(row: Mapping[str, str], column: str) -> bool:
    if (label := _probability(row[column])) not in (0, 1):
        raise SpanlinkError(f"{column} must be TRUE or FALSE, not {row[column]!r}")
    return bool(label)


def _probability(cell: str) -> float | None:
    """The probability in a cell that holds a number from 0 to 1, TRUE or FALSE."""
    try:
        value = (
            _TRUTH[word]
            if (word := cell.strip().lower()) in _TRUTH
            else float(word.replace(",", "."))
        )
    except ValueError:
        return None
    return value if 0 <= value <= 1 else None


def write(documents: Iterable[Document], delimiter: str = "\t") -> Iterator[str]:
    yield format_row(_HEADER, delimiter)
    for document in documents:
        question = document.gap_question
        if any(character in document.text for character in "\t\r\n"):
            raise SpanlinkError(
                f"document {document.name}: a GAP row cannot hold a tab or line break"
            )
        cells = [document.id, document.text]
        cells += [document.text[slice(*question.pronoun)], str(question.pronoun.start)]
        for name, is_right in zip(question.names, question.answer, strict=True):
            cells += [document.text[slice(*name)], str(name.start), str(is_right).upper()]
        yield format_row([*cells, question.url], delimiter)


class Answers(NamedTuple):
    labels: dict[str, Labels]  # by id. None stands for an invalid one
    probabilities: dict[str, tuple[float, ...]]  # of A, B and neither, if the table has all three


def read_answers(path: Path, reading: Reading) -> Answers:
    """Read a table of answers to GAP.

    An id's first row counts. Probabilities give the likeliest of A, B and neither as labels.
    """
    answers = Answers({}, {})
    for number, cells in read_table(path, _ANSWER_HEADERS, reading, may_lack_header=True):
        row = {name.lower(): as_written(cell).strip() for name, cell in cells.items()}
        columns = _LABELS if row.keys() >= set(_LABELS) else ("a", "b")
        if (row_id := row["id"]) in answers.labels:
            logger.warning("%s:%d: %s is answered twice; the first counts", path, number, row_id)
            continue
        a, b = (_probability(row[column]) for column in columns)
        neither = _probability(row.get("neither", ""))
        if a is None and b is None and row.get("column 4"):
            raise FileError(path, "expected the columns ID, A and B, or a header", number)
        if a is None or b is None:
            found = (row[column] for column in columns)
            logger.warning("%s:%d: expected TRUE or FALSE, found %r and %r", path, number, *found)
        elif neither is not None or not {a, b} <= {0, 1}:
            shares = a, b, max(0, 1 - a - b) if neither is None else neither
            if not (total := math.fsum(shares)):
                raise FileError(path, "A, B and NEITHER are all 0", number)
            answers.probabilities[row_id] = tuple(share / total for share in shares)
            a, b = (float(shares.index(max(shares)) == place) for place in (0, 1))
        answers.labels[row_id] = None if a is None else bool(a), None if b is None else bool(b)
    if answers.probabilities:  # then a row of 1 and 0 is one too
        for row_id, labels in answers.labels.items():
            if labels.count(False) + labels.count(True) == 2 and not all(labels):
                shares_of = (float(bool(labels[0])), float(bool(labels[1])), float(not any(labels)))
                answers.probabilities.setdefault(row_id, shares_of)
    return answers


def format_answers(answers: Mapping[str, GapAnswer]) -> str:
    rows = ([row_id, str(a).upper(), str(b).upper()] for row_id, (a, b) in answers.items())
    return "".join(format_row(row, "\t") + "\n" for row in rows)
