"""What surrounds each quotation: the features by which a speaker head chooses among entities.

A stored speaker head has learned these very features, so a change to them needs a new `RankerSpec`.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spanlink.document import Document, Span
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.decoding import Choice, best_links, components
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.voices import quoted_pronouns
from spanlink.text.lexicon import FIRST_PERSON

_WORDS_BEFORE, _WORDS_AFTER = 120, 50  # around a quotation, in which a mention is a candidate
_NEIGHBOURS = (0, -1, 1, -2, 2)  # the quotations whose clauses tell who says this one
_WORDS_TO_SUBJECT = 4  # within which the clause after a quotation has its subject
_LEAST_PERSON = 0.1  # the probability from which a mention may speak without being a subject
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
N_MENTION_FEATURES = 2 * len(_NEIGHBOURS) + 26


class _Mention(NamedTuple):
    span: Span
    head: int
    parent: int
    relation: str
    person: float  # the probability that it is one
    plural: float


class Candidate(NamedTuple):
    mention: Span  # that of the entity which most plainly speaks
    features: Floats  # the greatest value of each, over the entity's mentions nearby


class Scene:
    def __init__(
        self,
        document: Document,
        quotations: Sequence[Span],
        choices: Sequence[Choice],
        words: ScoredWords,
    ) -> None:
        assert words.tags is not None
        assert words.parents is not None
        assert words.relations is not None
        self._document, self._quotations, self._words = document, quotations, words
        self._parents: list[int] = words.parents.tolist()
        names = [relation.partition(":")[0] for relation in words.spec.relations]
        self._relations = [names[number] for number in words.relations.tolist()]
        self._inside = [-1] * len(document.words)  # the quotation that each word is in
        for number, (start, end) in enumerate(quotations):
            self._inside[start:end] = [number] * (end - start)
        self._tags = [words.spec.tags[number] for number in words.tags.tolist()]
        # The verbs that follow a quotation directly, as in `"Yes," said Ann`.
        after = (end + 1 for _, end in quotations if end + 1 < len(document.words))
        self._inverted = {word for word in after if self._tags[word] in ("VBD", "VBZ")}
        self._options = {choice.span: choice.options for choice in choices}

        # A quoted "I" or "you" is yet to be placed, so it must join no two entities.
        self._spoken = quoted_pronouns(document, words)
        self._first_of = components(filter(self._spoken.isdisjoint, best_links(choices).items()))
        lone = (span for entity in words.lone_mentions([self._first_of]) for span in entity)
        spans = sorted({*self._first_of, *lone} - self._spoken)
        self._mentions = list(self._may_speak(spans))
        self._verbs = list(map(self._verbs_of, quotations))

    def entity_of(self, mention: Span) -> Span:
        """The first mention of its entity."""
        return self._first_of.get(mention, mention)

    def candidates(self, number: int) -> dict[Span, Candidate]:
        """The entities that are mentioned near a quotation, by their first mention."""
        start, end = self._quotations[number]
        first, last = (
            bisect_left(self._mentions, place, key=lambda mention: mention.span.start)
            for place in (start - _WORDS_BEFORE, end + _WORDS_AFTER)
        )
        near = self._mentions[first:last]
        subjects = [m.head for m in near if m.relation == "nsubj" and self._inside[m.head] < 0]
        nearest = (
            max((head for head in subjects if head < start), default=-1),
            min((head for head in subjects if head > start), default=-1),
        )
        rows = defaultdict(list)
        for mention in near:
            row = self._of_mention(mention, number, nearest)
            rows[self.entity_of(mention.span)].append((row, mention.span))
        return {
            entity: Candidate(max(own)[1], np.max([row for row, _ in own], axis=0))
            for entity, own in rows.items()
        }

    def pulls(self, number: int, forms: frozenset[str]) -> Mapping[Span, float]:
        """The linker's probability that a quotation's pronouns of some forms are each entity."""
        pronouns = self.pronouns(number, forms)
        pulls: dict[Span, float] = defaultdict(float)
        for pronoun in pronouns:
            for antecedent, probability in self._options.get(pronoun, {}).items():
                pulls[self.entity_of(antecedent)] += probability
        return pulls

    def pronouns(self, number: int, forms: frozenset[str]) -> list[Span]:
        """The pronouns of some forms in a quotation."""
        words = self._document.words
        found = (word for word in range(*self._quotations[number]) if words[word].lower() in forms)
        return [span for word in found if (span := Span(word, word + 1)) in self._spoken]

    def of_quotation(self, number: int) -> list[float]:
        """The features of a quotation itself, and of the gaps on both sides."""
        words = self._document.words[slice(*self._quotations[number])] or ("",)
        features = [math.log(len(words)) / 2, words[0][:1].isupper(), not words[-1].isalnum()]
        features += [words[-1] == ",", words[-1] == "?"]
        for later in (number - 1, number, number + 1):
            features += self._gap_before(later)
        return features

    def answers_the_last(self, number: int) -> bool:
        """Whether a quotation names no speaker, and opens the paragraph after that of the last."""
        document, (start, _) = self._document, self._quotations[number]
        if self._has_verb(self._verbs[number]) or not (number and document.offsets):
            return False
        between = Span(self._quotations[number - 1].end, start)
        n_breaks = len(_BLANK_LINE.findall(document.text[slice(*document.characters_of(between))]))
        return n_breaks == 1 and bool(_BLANK_LINE.search(document.space_before(start - 1)))

    def _gap_before(self, number: int) -> list[float]:
        if not 0 < number < len(self._quotations):
            return [0] * 6
        document, (earlier, later) = self._document, self._quotations[number - 1 : number + 1]
        n_words = later.start - earlier.end - 2
        n_sentences = document.sentence_of(later.start) - document.sentence_of(earlier.end - 1)
        goes_on = not n_sentences or self._share_a_paragraph(earlier, later)
        asks = document.words[earlier.end - 1] == "?"
        return [
            goes_on,
            n_words <= 0,
            math.exp(-n_words / 10),
            math.exp(-n_words / 60),
            asks,
            n_sentences == 1 and not goes_on,
        ]

    def _share_a_paragraph(self, earlier: Span, later: Span) -> bool:
        """Whether they do, in a text that shows its paragraphs."""
        if not (document := self._document).offsets or not self._paragraph_break:
            return False
        between = document.text[
            document.offsets[earlier.end].end : document.offsets[later.start - 1].start
        ]
        return not self._paragraph_break.search(between)

    @cached_property
    def _paragraph_break(self) -> re.Pattern[str] | None:
        text = self._document.text.strip()
        return next((p for p in (_BLANK_LINE, re.compile("\n")) if p.search(text)), None)

    def _of_mention(self, mention: _Mention, number: int, nearest: tuple[int, int]) -> list[float]:
        """A mention's features. `nearest` are the heads of the subjects next to the quotation."""
        document, (start, end), head = self._document, self._quotations[number], mention.head
        is_told, is_before = self._inside[head] < 0, head < start
        is_subject = is_told and mention.relation == "nsubj"
        is_object = is_told and mention.relation in ("obj", "iobj", "obl")
        features: list[float] = []
        for other in (number + offset for offset in _NEIGHBOURS):
            is_its_verb = 0 <= other < len(self._verbs) and mention.parent in self._verbs[other]
            features += [is_subject and is_its_verb, is_object and is_its_verb]

        distance = max(0, start - mention.span.end if is_before else mention.span.start - end)
        edge = start - 1 if is_before else end
        is_in_sentence = document.sentence_of(head) == document.sentence_of(edge)
        is_beside = is_told and bisect_left(self._quotations, (head,)) == number + (not is_before)
        close, near = math.exp(-distance / 4), math.exp(-distance / 30)
        placed = [is_told * close, is_told * near, is_subject * close, is_subject * near]
        placed += [is_subject and is_in_sentence, is_subject and is_beside, is_object and is_beside]
        features += [value * side for side in (is_before, not is_before) for value in placed]
        features += [head == subject for subject in nearest]

        for other in (number, number - 1, number + 1):
            is_there = self._inside[head] == other >= 0
            features += [is_there and mention.relation == "vocative", is_there]
        is_narrator = document.words[head].lower() in FIRST_PERSON
        return [*features, mention.person, mention.plural, is_narrator, is_subject]

    def _may_speak(self, spans: Sequence[Span]) -> Iterator[_Mention]:
        words, types = self._words, self._words.spec.types
        assert words.types is not None
        heads = np.array(list(map(words.head_of, spans)), int)
        persons = words.types[heads, types.index("person")].tolist()
        plurals = words.genders_of(np.array([span.start for span in spans], int), heads)[:, -1]
        for span, head, person, plural in zip(
            spans, heads.tolist(), persons, plurals.tolist(), strict=True
        ):
            parent, relation = self._parents[head], self._relations[head]
            is_owner = self._tags[span.end - 1] in ("PRP$", "POS")
            if span.start - 1 in self._inverted and not is_owner:  # often parsed as an object
                parent, relation = span.start - 1, "nsubj"
            if person >= _LEAST_PERSON or (relation == "nsubj" and self._inside[head] < 0):
                yield _Mention(span, head, parent, relation, person, plural)

    def _verbs_of(self, quotation: Span) -> set[int]:
        """The words outside all quotations that govern one, or that hang on it as a clause."""
        first, last = map(self._document.sentence_around, (quotation.start, quotation.end))
        governing = {self._parents[word] for word in range(*quotation)}
        governing |= self._inverted & {quotation.end + 1}
        hanging = {
            word
            for word in range(first.start, last.end)
            if quotation.start <= self._parents[word] < quotation.end
        }
        told = {word for word in governing | hanging if self._inside[word] < 0}
        return told if self._has_verb(told) else told | self._verb_after(quotation)

    def _verb_after(self, quotation: Span) -> set[int]:
        """The verb of a clause that goes on with a quotation's sentence, as in `"Why?" he asked`.

        No tree shows it if the two were split into sentences.
        """
        words, first = self._document.words, quotation.end + 1
        if first >= len(words) or not (words[first].islower() or words[quotation.end - 1] == ","):
            return set()
        for word in range(first, min(first + _WORDS_TO_SUBJECT, len(words))):
            if self._inside[word] < 0 and self._relations[word] == "nsubj":
                return {self._parents[word]}
        return set()

    def _has_verb(self, words: Iterable[int]) -> bool:
        return any(self._tags[word].startswith("V") for word in words)
