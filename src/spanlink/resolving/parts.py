"""The parts of a result."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Mention:
    """Words that refer to an entity."""

    text: str
    start: int  # characters: `result.text[start:end] == text`
    end: int
    word_start: int  # `result.words[word_start:word_end]`
    word_end: int
    score: float  # from 0 to 1: of its link, or of its being a mention if it links to nothing
    head: int | None = None  # its place in `result.words`, if the model reads mentions


class Cluster(list[Mention]):
    """The mentions of one entity, in text order."""

    representative: Mention
    name: str
    aliases: list[str]  # its other names
    is_named: bool  # whether `name` is a proper name, and not a description
    type: str | None = None  # such as "person", if the model reads mentions

    def describe(self) -> dict[str, Any]:
        """Its name, aliases and type, and whether it is named, as plain values."""
        return {key: getattr(self, key) for key in ("name", "aliases", "type", "is_named")}


@dataclass(frozen=True)
class Edit:
    """A replacement of one mention by the words of another."""

    start: int  # the characters that give way to `text`
    end: int
    text: str
    mention: Mention  # the one that is replaced
    source: Mention  # the one whose words replace it, or whose name does in its fullest form
    score: float  # the model's probability that the two corefer


@dataclass(frozen=True)
class Quotation:
    """Words between quotation marks, and who says them."""

    start: int  # its characters in `result.text`, with the marks
    end: int
    speaker: Cluster | None  # None if no one says them, or if the model has not learned who does
    score: float  # the model's probability of that speaker, or 0


@dataclass(frozen=True)
class Chunk:
    """A part of a text that can be read alone."""

    start: int  # its characters in `result.text`
    end: int
    text: str  # with each entity named at its first mention
    entities: list[str]  # the names of the named entities that it mentions
    types: list[str | None]  # of each of those
    headings: list[str]  # those that it stands under, the outermost first
    speakers: list[str]  # of its turns and quotations
    edits: list[Edit]  # those that `text` has. They count the characters of `result.text`
    index_text: str  # for a search index: its words twice, then its headings, speakers and names
