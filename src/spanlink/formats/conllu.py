"""Reading CoNLL-U with coreference in the `Entity=` attribute, as in GUM and CorefUD."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spanlink.document import Document, Span, span_of
from spanlink.errors import FileError
from spanlink.formats.analysis import Grammar, analysis_of
from spanlink.formats.brackets import parse_brackets
from spanlink.formats.draft import Draft, Lines, read_in_blocks
from spanlink.formats.reading import Reading
from spanlink.treebank import Mention, Node, Treebank

N_COLUMNS = 10
NEW_DOCUMENT = re.compile(r"#[#\s]*newdoc( id)?\s*(=|$)", re.IGNORECASE)
DECLARATION = re.compile(r"#\s*global\.Entity\s*=\s*(?P<fields>\S+)", re.IGNORECASE)
_ROW_ID = re.compile(r"(?P<word>[0-9]{1,9})(?:(?P<kind>[-.])(?P<rank>[0-9]{1,6}))?")
_PIECE = re.compile(r"(?P<entity>.+)\[(?P<number>\d{1,9})/(?P<count>\d{1,9})\]")
_SENTENCE_OPENING = 10**6  # an empty node 0.1 follows any that ends the sentence before it


def read(path: Path, reading: Reading) -> Iterator[Document]:
    fields = ["eid"]  # a declaration holds for the documents after it too
    read_block = partial(read_document, fields=fields)
    return read_in_blocks(path, NEW_DOCUMENT.match, read_block, reading)


def read_document(
    lines: Lines, path: Path, default_id: str, fields: list[str]
) -> Iterator[Document]:
    """The document of these lines, if they have words. A declaration there changes `fields`."""
    draft, speaker = _TreeDraft(path, default_id, "", fields), ""
    for number, line in lines:
        if not line.strip():
            draft.end_sentence()
            speaker = ""
        elif line.lstrip().startswith("#"):
            key, _, value = (piece.strip() for piece in line.lstrip("# \t").partition("="))
            key = key.lower()
            if NEW_DOCUMENT.match(line.strip(" \t")):
                draft = _TreeDraft(path, f"{default_id}-{number}", value, fields)
            elif declared := DECLARATION.match(line):
                fields[:] = declared["fields"].split("-")
            elif key == "meta::genre":
                draft.genre = value
            elif key == "meta::part" and value.isdecimal() and len(value) < 10:
                draft.part = int(value)
            elif key == "speaker":
                speaker = value
        else:
            draft.add_row(line, speaker, number)
    if draft.words:
        yield draft.finish_with([line for _, line in lines])


class _TreeDraft(Draft):
    """Its brackets count nodes, and not words."""

    def __init__(self, path: Path, default_id: str, own_id: str, fields: list[str]) -> None:
        super().__init__(path, default_id, own_id)
        self._path, self._fields = path, fields
        self._nodes: list[Node] = []
        self._parents: dict[Node, Node | None] = {}
        self._grammar: list[Grammar] = []
        self._types: dict[str, str] = {}  # of the entities
        self._heads: dict[str, list[str]] = defaultdict(list)  # of each label's open brackets
        self._pieces: dict[str, list[list[Node]]] = defaultdict(list)  # of unfinished mentions
        self._entities: dict[str, list[tuple[list[Node], int]]] = defaultdict(list)

    def add_row(self, line: str, speaker: str, number: int) -> None:
        columns = [column.strip(" ") for column in line.rstrip("\t ").split("\t")]
        if len(columns) != N_COLUMNS:
            cause = f"expected {N_COLUMNS} tab-separated columns, found {len(columns)}"
            raise FileError(self._path, cause, number)
        if (row := _ROW_ID.fullmatch(columns[0])) is None:
            raise FileError(self._path, f"expected a word number, found {columns[0]!r}", number)
        if row["kind"] == "-":  # a multi-word token: its words follow on rows of their own
            return
        pairs = (attribute.partition("=") for attribute in columns[-1].split("|"))
        attributes = {key.lower(): value for key, _, value in pairs}
        place, own = len(self.words), int(row["word"])
        if row["kind"]:  # an empty node, like 8.1
            self._nodes.append(Node(place, int(row["rank"]) + _SENTENCE_OPENING * (own == 0)))
        else:
            self._nodes.append(Node(place))
            self.add_word(columns[1], attributes.get("speaker", speaker))
            self._grammar.append(Grammar(columns[3 if columns[4] == "_" else 4], columns[7]))
            if columns[6].isdecimal() and len(columns[6]) < 10:
                parent = int(columns[6])
                self._parents[Node(place)] = Node(place + parent - own) if parent else None
        if "entity" in attributes:
            self._add_brackets(attributes["entity"], number)

    def _add_brackets(self, cell: str, number: int) -> None:
        here = Span(len(self._nodes) - 1, len(self._nodes))
        for bracket in parse_brackets(cell, self._path, number):
            values = dict(zip(self._fields, parts := bracket.label.split("-"), strict=False))
            label = (
                values.get("eid") or values.get("GRP") or parts[0] if bracket.opens else parts[0]
            )
            if bracket.opens:
                self._heads[label].append(values.get("head", ""))
                entity = label.partition("[")[0]
                self._entities.setdefault(entity, [])  # in the order of opening
                if kind := values.get("etype"):
                    self._types.setdefault(entity, kind)
            if span := self.mentions.add(bracket._replace(label=label), here, number):
                self._add_piece(label, self._nodes[slice(*span)], self._heads[label].pop(), number)

    def _add_piece(self, label: str, nodes: list[Node], head: str, number: int) -> None:
        if piece := _PIECE.fullmatch(label):
            label, unfinished = piece["entity"], self._pieces[piece["entity"]]
            if int(piece["number"]) > 1 and not unfinished:
                raise FileError(self._path, f"{piece[0]} has no piece before it", number)
            nodes = nodes if int(piece["number"]) == 1 else sorted({*unfinished.pop(), *nodes})
            if int(piece["number"]) < int(piece["count"]):
                unfinished.append(nodes)
                return
        if head and not (head.isdecimal() and len(head) < 10 and 0 < int(head) <= len(nodes)):
            cause = (
                f"the head {head!r} of a mention of {label} is not one of its {len(nodes)} nodes"
            )
            raise FileError(self._path, cause, number)
        self._entities[label].append((nodes, int(head or 0)))

    def finish_with(self, lines: list[str]) -> Document:
        self.mentions.clusters()  # checks that all brackets close
        for label, unfinished in self._pieces.items():
            self._entities[label] += [(nodes, 0) for nodes in unfinished]
        entities = [
            [Mention(tuple(nodes), nodes[head - 1] if head else None) for nodes, head in found]
            for found in self._entities.values()
        ]
        treebank = Treebank(
            lines=lines,
            fields=tuple(self._fields),
            n_words=len(self.words),
            nodes=self._nodes,
            parents=self._parents,
            entities=entities,
        )
        clusters = (tuple(filter(None, map(span_of, entity))) for entity in entities)
        types = [self._types.get(label, "") for label in self._entities]
        analysis = analysis_of(self.words, self._grammar, treebank, types)
        return self.finish(tuple(clusters), treebank=treebank, analysis=analysis)
