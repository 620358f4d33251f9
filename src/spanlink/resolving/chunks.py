"""Chunks that can be read alone, and found by a search."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from spanlink.document import Span
from spanlink.resolving.cutting import Cutter, Part, Section, sections_of
from spanlink.resolving.edits import Proposal
from spanlink.resolving.entities import Entities
from spanlink.resolving.parts import Chunk, Edit
from spanlink.text.lexicon import FUNCTION_WORDS

Wanted = Callable[[Proposal], bool]

_TERM = re.compile(r"\w+")


class Chunker:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._document = entities, entities.document

    def cut(
        self, limit: int, overlap: int, length: Callable[[str], float] | None, is_wanted: Wanted
    ) -> list[Chunk]:
        """The whole text in chunks. Without a `length`, their size is their number of words."""

        def size_of(part: Part) -> float:
            if length is None:
                return part.words.end - part.words.start
            edits = list(self._naming_edits(part.words, is_wanted))
            return length(self._entities.edited(edits, part.characters))

        parts = Cutter(self._document, self._sections).parts(size_of, limit, overlap)
        return [self._chunk(part, is_wanted) for part in parts]

    def between(self, characters: Span, is_wanted: Wanted) -> Chunk:
        """The chunk of any characters. A word that they cut through stays as it is."""
        offsets = self._document.offsets
        first = bisect_left(offsets, characters.start, key=lambda word: word.start)
        end = bisect_right(offsets, characters.end, key=lambda word: word.end)
        return self._chunk(Part(Span(first, max(first, end)), characters), is_wanted)

    @cached_property
    def _sections(self) -> list[Section]:
        return sections_of(self._document)

    def _chunk(self, part: Part, is_wanted: Wanted) -> Chunk:
        edits = list(self._naming_edits(part.words, is_wanted))
        mentions = filter(part.words.contains, self._entities.mentions_within(part.words))
        clusters = list({id(c): c for c in map(self._entities.cluster_at, mentions) if c}.values())
        types = {cluster.name: cluster.type for cluster in clusters if cluster.is_named}
        headings, speakers = self._headings_over(part.words), self._speakers_in(part)
        names = (name for cluster in clusters for name in (cluster.name, *cluster.aliases))
        return Chunk(
            *part.characters,
            text=self._entities.edited(edits, part.characters),
            entities=list(types),
            types=list(types.values()),
            headings=headings,
            speakers=speakers,
            edits=edits,
            index_text=_index_text(
                self._document.text[slice(*part.characters)], [*headings, *speakers, *names]
            ),
        )

    def _naming_edits(self, words: Span, is_wanted: Wanted) -> Iterator[Edit]:
        """Yield an edit of each entity's first mention, or of its first pronoun with a sure one."""
        entities, named, end = self._entities, set(), 0
        for span in filter(entities.is_linked, entities.mentions_within(words)):
            if (entity := id(entities.cluster_at(span))) in named or span.start < end:
                continue
            found = (entities.best_for(span, names_only=only) for only in (True, False))
            sure = next((p for p in found if p and words.contains(p.words) and is_wanted(p)), None)
            if sure:
                yield entities.edit_of(sure)
                end = sure.words.end
            if sure or not entities.is_pronoun(span):
                named.add(entity)

    def _headings_over(self, words: Span) -> list[str]:
        """The headings over the first of some words that is in none itself."""
        sections, word = self._sections, words.start
        number = bisect_right(sections, word, key=lambda section: section.heading.start) - 1
        while 0 <= number < len(sections) - 1:
            following = sections[number + 1].heading.start
            if sections[number].heading.end != following or following >= words.end:
                break
            number += 1
        return list(sections[number].path) if number >= 0 else []

    def _speakers_in(self, part: Part) -> list[str]:
        quotations = self._entities.quotations
        first = bisect_right(quotations, part.characters.start, key=lambda q: q.end)
        end = bisect_left(quotations, part.characters.end, key=lambda q: q.start)
        quoted = (
            quotation.speaker.name for quotation in quotations[first:end] if quotation.speaker
        )
        turns = filter(None, self._document.speakers[slice(*part.words)])
        return list(dict.fromkeys([*turns, *quoted]))


def _index_text(text: str, phrases: Iterable[str]) -> str:
    """A text twice, and then a line for each phrase that adds a word to search by.

    So a chunk that says a word ranks above one that only refers to it.
    """
    lines, known = [text, text], {*FUNCTION_WORDS, *_TERM.findall(text.casefold())}
    for phrase in phrases:
        if not known.issuperset(terms := _TERM.findall(phrase.casefold())):
            lines.append(phrase)
            known.update(terms)
    return "\n".join(lines)
