"""Names that the user knows: those of one list are one entity, and two lists never join."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import normalize

from spanlink.document import Document, Span
from spanlink.english.names import read_name
from spanlink.errors import SpanlinkError
from spanlink.pipeline.constraints import Constraints, trait
from spanlink.pipeline.decoding import KNOWN, Choice
from spanlink.text.lexicon import CLITICS, FUNCTION_WORDS, mention_type

_LIKELY_SCORE = -2.0


def spelling_of(name: str) -> str:
    """What counts in a name: neither its spaces and full stops, nor its kind of apostrophe."""
    return "".join(normalize("NFC", name).split()).replace(".", "").replace("’", "'")


class KnownEntities:
    def __init__(self, entities: Sequence[Sequence[str]] = ()) -> None:
        is_nested = isinstance(entities, list | tuple) and all(
            isinstance(names, list | tuple) for names in entities
        )
        if not is_nested or not all(
            names and all(isinstance(name, str) and spelling_of(name) for name in names)
            for names in entities
        ):
            raise SpanlinkError('entities must be lists of names, like [["Bill", "Mr. Harlow"]]')
        self.names = [list(names) for names in entities]
        self._entity_of: dict[str, int] = {}
        for number, names in enumerate(entities):
            for name in names:
                if self._entity_of.setdefault(spelling_of(name), number) != number:
                    raise SpanlinkError(f"entities: {name!r} is in two lists")
        self._beginnings = {name[:end] for name in self._entity_of for end in range(len(name) + 1)}

    def entity_of(self, words: Sequence[str]) -> int | None:
        """The list that has this name, which may come with "the" before it and "'s" after."""
        starts = (0, 1) if words[0].lower() == "the" else (0,)
        ends = (None, -1) if words[-1] in CLITICS else (None,)
        found = (
            self._entity_of.get(spelling_of("".join(words[s:e]))) for s in starts for e in ends
        )
        return next((number for number in found if number is not None), None)

    def names_of(self, document: Document, cluster: Sequence[Span]) -> list[str]:
        """The list, if any, that names one of these mentions."""
        found = (self.entity_of(document.words[slice(*span)]) for span in cluster if self.names)
        return next((self.names[number] for number in found if number is not None), [])

    def constrain(
        self, constraints: Constraints, document: Document, choices: Sequence[Choice]
    ) -> None:
        """Each occurrence of a name becomes a mention, whether the network proposed it or not."""
        if not self.names:
            return
        scores = {choice.span: choice.mention_score for choice in choices}
        mentions = defaultdict(list)
        for span in scores:
            if (number := self.entity_of(document.words[slice(*span)])) is not None:
                constraints.traits[span].append(trait(KNOWN, number))
        for name in self._occurrences(document):
            number = self.entity_of(document.words[slice(*name)])
            if mention := _mention_for(document, name, scores):
                constraints.traits[mention].append(trait(KNOWN, number))
                mentions[number].append(mention)
                constraints.named.add(mention)
        constraints.ties += [tie for spans in mentions.values() for tie in pairwise(spans)]

    def spellings_in(self, document: Document) -> set[str]:
        """The names that a document holds, also within longer ones."""
        words = list(map(spelling_of, document.words)) if self.names else []
        found = (span for start in range(len(words)) for span in self._names_from(words, start))
        return {"".join(words[slice(*span)]) for span in found}

    def _occurrences(self, document: Document) -> Iterator[Span]:
        """From left to right, and each time the longest."""
        words, start = list(map(spelling_of, document.words)), 0
        while start < len(words):
            if longest := max(self._names_from(words, start), default=None):
                yield longest
            start = longest.end if longest else start + 1

    def _names_from(self, words: Sequence[str], start: int) -> Iterator[Span]:
        spelled = ""
        for end in range(start + 1, len(words) + 1):
            if not words[start] or (spelled := spelled + words[end - 1]) not in self._beginnings:
                return
            if spelled in self._entity_of and words[end - 1]:
                yield Span(start, end)


def _mention_for(document: Document, name: Span, scores: dict[Span, float]) -> Span | None:
    """The name with any "the" or "'s", unless it is part of a longer one, or a common word."""
    words, (start, end) = document.words, name
    sentence = document.sentence_around(start)
    for before in words[max(sentence.start, start - 1) : start]:
        is_first_word = start - 1 == sentence.start and Span(start - 1, end) not in scores
        if before.istitle() and before.lower() not in FUNCTION_WORDS and not is_first_word:
            return None
    if end < sentence.end and words[end] != "I" and read_name(words[end : end + 1]):
        return None
    starts = (start, start - 1) if start and words[start - 1].lower() == "the" else (start,)
    ends = (end, end + 1) if words[end : end + 1] and words[end] in CLITICS else (end,)
    proposed = [Span(s, e) for s in starts for e in ends if Span(s, e) in scores]
    best = max(proposed, key=scores.__getitem__, default=None)
    if words[start].lower() in FUNCTION_WORDS and mention_type(words[start:end]) == "name":
        opens_sentence = not any(map(str.isalnum, words[sentence.start : start]))
        if opens_sentence and end - start == 1 and (not best or scores[best] < _LIKELY_SCORE):
            return None  # "Will you come?"
    return best or name
