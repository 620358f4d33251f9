"""WebAnno TSV 3, which INCEpTION writes too: coreference as a chain layer, or as relations."""

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from spanlink.document import Cluster, Document, Span
from spanlink.errors import FileError
from spanlink.files import numbered_lines
from spanlink.formats.draft import Draft
from spanlink.formats.reading import Reading
from spanlink.formats.standoff import Relation, clusters_from
from spanlink.limits import MAX_DOCUMENT_SIZE, require_within

MARK = "#FORMAT=WebAnno TSV"
_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_TOKEN = re.compile(r"(\d+)-\d+(\.\d+)?")
_STACKED = re.compile(r"(?<!\\)\|")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)(?:_(\d+))?\])?")
_LINK = re.compile(r"->(\d+)-(\d+)$")


class _Layer(NamedTuple):
    kind: str
    name: str
    features: list[str]
    columns: range


class _Row(NamedTuple):
    token: str  # like 3-1, or 3-1.1 for a part of that word
    word: int
    cells: list[str]


def read(path: Path, reading: Reading) -> Iterator[Document]:
    draft, layers, rows = Draft(path, reading.name_of(path)), list[_Layer](), list[_Row]()
    sentence, size = "", 0
    for number, line in numbered_lines(path, reading.encoding):
        require_within(size := size + len(line), MAX_DOCUMENT_SIZE, str(path), "characters")
        if line.startswith(MARK) and not line.removeprefix(MARK).strip().startswith("3"):
            raise FileError(path, "only version 3 of WebAnno TSV is read", number)
        if declared := _LAYER.fullmatch(line.strip()):
            features = declared[3].split("|")
            first = layers[-1].columns.stop if layers else 3
            layers.append(
                _Layer(declared[1], declared[2], features, range(first, first + len(features)))
            )
        elif line.strip() and not line.startswith("#"):
            cells, n_columns = line.split("\t"), layers[-1].columns.stop if layers else 3
            if not (token := _TOKEN.fullmatch(cells[0].strip())) or len(cells) < n_columns:
                raise FileError(
                    path, f"expected a token's {n_columns} columns, found {line!r:.60}", number
                )
            if token[1] != sentence:
                sentence = token[1]
                draft.end_sentence()
            if not token[2]:
                draft.add_word(re.sub(r"\\(->|[][|_;*\\])", r"\1", cells[2].strip(" ")), "")
            rows.append(_Row(token[0], len(draft.words) - 1, [cell.strip() for cell in cells]))
    if draft.words:
        yield draft.finish(_clusters(layers, rows, path))


def _clusters(layers: list[_Layer], rows: list[_Row], path: Path) -> tuple[Cluster, ...]:
    chains = [layer for layer in layers if layer.kind == "CH"]
    relations = [layer for layer in layers if layer.kind == "RL"]
    named = [layer for layer in chains + relations if "coref" in layer.name.lower()]
    others = [layer for layer in relations if not layer.name.endswith(".Dependency")]
    if not (chosen := named or chains or others):
        raise FileError(path, "has no layer of coreference chains or relations")
    clusters: list[Cluster] = []
    for layer in chosen:
        read = (
            _of_chains(layer, rows)
            if layer.kind == "CH"
            else _of_relations(layer, layers, rows, path)
        )
        clusters += clusters_from(*read, path)
    return tuple(clusters)


def _values(cell: str) -> list[str]:
    return [] if cell in ("_", "") else _STACKED.split(cell)


def _extend(mentions: dict[Hashable, Span], name: Hashable, word: int) -> None:
    mentions[name] = Span(mentions.get(name, (word,))[0], word + 1)


def _of_chains(layer: _Layer, rows: list[_Row]) -> tuple[dict[Hashable, Span], list[Relation]]:
    """Read a chain layer, in which each mention's words carry `relation->CHAIN-LINK`."""
    mentions: dict[Hashable, Span] = {}
    chains: dict[str, list[Hashable]] = {}
    for row in rows:
        values = (value for column in layer.columns for value in _values(row.cells[column]))
        for link in filter(None, map(_LINK.search, values)):
            _extend(mentions, link[0], row.word)
            chains.setdefault(link[1], []).append(link[0])
    return mentions, [("coref", *pair) for links in chains.values() for pair in pairwise(links)]


def _of_relations(
    layer: _Layer, layers: list[_Layer], rows: list[_Row], path: Path
) -> tuple[dict[Hashable, Span], list[Relation]]:
    """Read a layer of relations between mentions.

    A mention goes by its number, or by its token if it is alone there.

    A relation stands at its target, and names its source as TOKEN[SOURCE_TARGET].
    """
    base = next((other for other in layers if f"BT_{other.name}" == layer.features[-1]), None)
    if base is None:
        raise FileError(path, f"{layer.name} joins spans of a layer that the file lacks")
    mentions: dict[Hashable, Span] = {}
    relations: list[Relation] = []
    for row in rows:
        for value in _values(row.cells[base.columns[0]]):
            _extend(mentions, _numbers(value)[1] or row.token, row.word)
        sources = _values(row.cells[layer.columns[-1]])
        kinds = _values(row.cells[layer.columns[0]]) if len(layer.columns) > 1 else []
        for source, kind in zip(sources, kinds + [""] * len(sources), strict=False):
            token, its_number, our_number = _numbers(source)
            relations.append((kind, its_number or token, our_number or row.token))
    return mentions, relations


def _numbers(value: str) -> tuple[str, int, int]:
    found = _NUMBERED.fullmatch(value)
    assert found
    return found[1], int(found[2] or 0), int(found[3] or 0)
