"""CoNLL-U with coreference in the `Entity=` attribute, as in GUM and CorefUD."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from spanlink.document import Document, Span, sort_clusters
from spanlink.errors import FileError, OnFault, stop
from spanlink.formats.brackets import format_brackets, parse_brackets
from spanlink.formats.draft import Draft, Lines, read_in_blocks, refuse_unfit_cells

logger = logging.getLogger(__name__)

_N_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#[#\s]*newdoc( id)?\s*(=|$)", re.IGNORECASE)
_ROW_ID = re.compile(r"[0-9]+(?P<kind>[-.])?[0-9]*")
_DISCONTINUOUS = re.compile(r"(?P<entity>.+)\[(?P<piece>\d{1,9})/\d+\]")


def read(path: Path, on_fault: OnFault = stop) -> Iterator[Document]:
    return read_in_blocks(path, _NEW_DOCUMENT.match, _read_block, on_fault)


def _read_block(lines: Lines, path: Path) -> Iterator[Document]:
    draft = Draft(path, "")
    speaker = ""
    for number, line in lines:
        if not line.strip():
            draft.end_sentence()
            speaker = ""
        elif line.lstrip().startswith("#"):
            key, _, value = (piece.strip() for piece in line.lstrip("# \t").partition("="))
            key = key.lower()
            if _NEW_DOCUMENT.match(line.strip(" \t")):
                draft = Draft(path, value or f"{path.stem}-{number}")
            elif key == "meta::genre":
                draft.genre = value
            elif key == "meta::part" and value.isdecimal() and len(value) < 10:
                draft.part = int(value)
            elif key == "speaker":
                speaker = value
        else:
            _read_row(draft, line, speaker, path, number)
    if draft.words:
        yield _finish(draft, path)


def _read_row(draft: Draft, line: str, speaker: str, path: Path, number: int) -> None:
    columns = [column.strip(" ") for column in line.rstrip("\t ").split("\t")]
    if len(columns) != _N_COLUMNS:
        cause = f"expected {_N_COLUMNS} tab-separated columns, found {len(columns)}"
        raise FileError(path, cause, number)
    row_id = _ROW_ID.fullmatch(columns[0])
    if row_id is None:
        raise FileError(path, f"expected a word number, found {columns[0]!r}", number)
    if row_id["kind"] == "-":  # a multi-word token: its words follow on rows of their own
        return

    pairs = (attribute.partition("=") for attribute in columns[-1].split("|"))
    attributes = {key.lower(): value for key, _, value in pairs}
    start = len(draft.words)
    if row_id["kind"] is None:  # an empty node, like 8.1, is no word but may bear brackets
        draft.add_word(columns[1], attributes.get("speaker", speaker))
    for bracket in parse_brackets(attributes.get("entity", ""), path, number):
        entity = bracket.label.partition("-")[0]
        draft.mentions.add(bracket._replace(label=entity), Span(start, len(draft.words)), number)


def _finish(draft: Draft, path: Path) -> Document:
    entities: dict[str, list[Span]] = defaultdict(list)
    n_left_out = 0
    for label, spans in draft.mentions.spans().items():
        piece = _DISCONTINUOUS.fullmatch(label)
        is_later_piece = piece is not None and int(piece["piece"]) > 1
        kept = [] if is_later_piece else [span for span in spans if span.start < span.end]
        entities[piece["entity"] if piece else label] += kept
        n_left_out += len(spans) - len(kept)
    if n_left_out:
        logger.warning(
            "%s: document %s: left out %d mentions without words or later pieces of "
            "discontinuous mentions",
            *(path, draft.id, n_left_out),
        )
    return draft.finish(sort_clusters(entities.values()))


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        refuse_unfit_cells(document)
        yield f"# newdoc id = {document.id}"
        yield "# global.Entity = eid"
        if document.genre:
            yield f"# meta::genre = {document.genre}"
        if document.part:
            yield f"# meta::part = {document.part}"
        brackets = format_brackets(document, prefix="e")
        speakers = document.speakers or ("",) * len(document.words)
        for number, sentence in enumerate(document.sentences, start=1):
            yield f"# sent_id = {document.name.replace(' ', '_')}-{number}"
            if speakers[sentence.start]:
                yield f"# speaker = {speakers[sentence.start]}"
            yield f"# text = {document.phrase(sentence)}"
            for row, word in enumerate(range(*sentence), start=1):
                attributes = [f"Entity={''.join(brackets[word])}"] if brackets[word] else []
                if speakers[word] != speakers[sentence.start]:
                    attributes.append(f"Speaker={speakers[word]}")
                misc = "|".join(attributes) or "_"
                yield "\t".join([str(row), document.words[word], *"_" * 7, misc])
            yield ""
