"""Files of records: JSON Lines, JSON and Parquet."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from spanlink.document import Document
from spanlink.errors import FileError, first_line, reporting_to, require_extra
from spanlink.files import (
    UNDECODED,
    marked_lines,
    parse_json,
    read_marked_text,
    undecoded,
    undecoded_lines,
)
from spanlink.formats.dialects import PREDICTED, Record
from spanlink.formats.reading import Reading
from spanlink.formats.records import parse_record

logger = logging.getLogger(__name__)

Records = Iterator[tuple[int, object]]  # each with its line, or its place among the others


def read_lines(path: Path, reading: Reading, stream: IO[bytes] | None = None) -> Records:
    for number, line in marked_lines(path, reading.encoding, stream):
        if UNDECODED.search(line):
            reading.on_fault(undecoded(path, reading.encoding, number))
        elif line.strip():
            with reporting_to(reading.on_fault):
                yield number, _decode(line, path, number)


def read_whole(path: Path, reading: Reading) -> Records:
    """Read a .json file: one record, a list of them, one conversation, or JSON Lines."""
    if _has_a_record_a_line(path, reading):
        yield from read_lines(path, reading)
        return
    text = read_marked_text(path, reading.encoding)
    try:
        content = _decode(text, path, None)
    except FileError:
        if line := next(undecoded_lines(text), None):
            raise undecoded(path, reading.encoding, line) from None
        raise
    if not reading.text_field and is_chat(content):
        content = {"messages": content}
    elif not reading.text_field and _is_turns(content):
        content = {"turns": content}
    bad_lines = list(undecoded_lines(text))[::-1]
    for number, record in enumerate(content if isinstance(content, list) else [content], start=1):
        if bad_lines and (marks := UNDECODED.findall(json.dumps(record, ensure_ascii=False))):
            reading.on_fault(undecoded(path, reading.encoding, bad_lines[-1]))
            del bad_lines[-len(marks) :]
        else:
            yield number, record


def _has_a_record_a_line(path: Path, reading: Reading) -> bool:
    filled = (line.strip() for _, line in marked_lines(path, reading.encoding) if line.strip())
    return next(filled, "").endswith("}") and next(filled, "").startswith("{")


def _is_turns(content: object) -> bool:
    """Whether it is a list of turns. One that has clusters is a labelled document of its own."""
    if not (isinstance(content, list) and content):
        return False
    if not all(isinstance(turn, dict) and "clusters" not in turn for turn in content):
        return False
    return 2 * sum(turn.keys() >= {"speaker", "text"} for turn in content) >= len(content)


def is_chat(content: object) -> bool:
    messages = content if isinstance(content, list | tuple) else ()
    return {isinstance(m, dict) and "role" in m and "text" not in m for m in messages} == {True}


def read_parquet(path: Path, _: Reading) -> Records:
    require_extra("parquet", "pyarrow", "reading Parquet")
    from pyarrow import ArrowException, parquet

    try:
        batches = parquet.ParquetFile(path).iter_batches(batch_size=256)
        rows = (row for batch in batches for row in _with_times_as_text(batch).to_pylist())
        yield from enumerate(rows, start=1)
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise FileError(path, f"cannot be read as Parquet: {first_line(error)}") from error


def _with_times_as_text(batch: Any) -> Any:
    """The batch with its nanosecond times as strings, since Python's end at microseconds."""
    import pyarrow as pa

    def cast(field: Any) -> Any:
        kind = field.type
        if getattr(kind, "unit", None) == "ns":
            kind = pa.string()
        elif pa.types.is_struct(kind):
            kind = pa.struct(map(cast, kind))
        elif pa.types.is_map(kind):
            kind = pa.map_(cast(kind.key_field), cast(kind.item_field))
        elif pa.types.is_nested(kind) and hasattr(kind, "value_field"):
            kind = pa.large_list(cast(kind.value_field))
        return field.with_type(kind)

    return batch.cast(pa.schema(map(cast, batch.schema)))


def documents_of(
    read_records: Callable[[Path, Reading], Records], path: Path, reading: Reading
) -> Iterator[Document]:
    has_said = False
    for number, record in read_records(path, reading):
        if (
            reading.is_response
            and isinstance(record, dict)
            and PREDICTED in record
            and not has_said
        ):
            logger.info("%s: scoring its %s", path, PREDICTED)
            has_said = True
        with reporting_to(reading.on_fault, path, number):
            yield from parse_record(record, f"{reading.name_of(path)}-{number}", reading)


def _decode(text: str, path: Path, line: int | None) -> object:
    content = parse_json(text, path, line)
    try:
        if "\\ud" in text.lower() and not UNDECODED.search(text):
            json.dumps(content, ensure_ascii=False).encode()
    except UnicodeError as error:
        raise FileError(path, "not valid JSON: it holds half a surrogate pair", line) from error
    return content


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        record: Record = {
            "id": document.id,
            "sentences": [document.words[start:end] for start, end in document.sentences],
            "clusters": [[[s.start, s.end - 1] for s in cluster] for cluster in document.clusters],
        }
        if document.speakers:
            record["speakers"] = [document.speakers[start:end] for start, end in document.sentences]
        for key in ("part", "genre", "text", "offsets"):
            if getattr(document, key):
                record[key] = getattr(document, key)
        if document.question:
            record["question"] = vars(document.question)
        # Another system's predictions would be scored in place of these clusters.
        others = {k: v for k, v in document.fields.items() if k not in record and k != PREDICTED}
        yield as_json(record | others)


def as_json(record: Record) -> str:
    """One line of strict JSON. NaN becomes null, and a date or the like becomes its text."""
    try:
        return json.dumps(record, ensure_ascii=False, allow_nan=False, default=str)
    except ValueError:
        finite = json.loads(json.dumps(record, default=str), parse_constant=lambda _: None)
        return json.dumps(finite, ensure_ascii=False)
