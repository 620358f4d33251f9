"""A mention's form, and the clues by which it may be known again: its words, name and speaker."""

from collections.abc import Hashable, Iterator

import numpy as np

from spanlink.document import Document, Span
from spanlink.pipeline.reading import GENDERS, ScoredWords
from spanlink.text import lexicon
from spanlink.text.quotations import quoted_words

# The kinds of clue. These are plain numbers, since an enum is slow to hash.
N_CLUES = 12
PHRASE, HEAD, STEM, NAME, NAME_WORD, ACRONYM, SPEAKER = range(7)  # sharing one pairs two groups
MODIFIER, FIRST_NAME_WORD, LAST_NAME_WORD, NUMBER, SENTENCE = range(7, N_CLUES)
Clue = tuple[int, Hashable]

# The forms of mention. Those below the first are the classes of pronoun.
N_FORMS = 14
OTHER_PRONOUN, PROPER_NOUN, _NOUN, _PLURAL_NOUN, _LIST, _VERB, _OTHER = range(7, N_FORMS)
_PRONOUN_CLASSES = (
    *GENDERS,
    lexicon.FIRST_PERSON,
    lexicon.listed("we us our ours ourselves"),
    lexicon.SECOND_PERSON,
)
_CLASS_OF = {word: number for number, words in enumerate(_PRONOUN_CLASSES) for word in words}
_FORM_OF_TAG = {"NNP": PROPER_NOUN, "NNPS": PROPER_NOUN, "NN": _NOUN, "NNS": _PLURAL_NOUN}
_STEM_LETTERS = 5
_MODIFYING_WORDS = 8  # the first ones of a mention


class ClueFinder:
    """Reads mentions by a model's tags, which are the Penn Treebank's, and by its trees."""

    def __init__(self, document: Document, words: ScoredWords) -> None:
        assert words.tags is not None
        assert words.parents is not None
        assert words.relations is not None
        self._document = document
        self._spelled = [word.casefold().rstrip(".") for word in document.words]
        self.tags = [words.spec.tags[number] for number in words.tags.tolist()]
        self.quotations = [0] * len(document.words)  # the one that each word is in, from 1
        for number, (start, end) in enumerate(quoted_words(document), start=1):
            self.quotations[start:end] = [number] * (end - start)
        # Each word's first conjunct, as "Tom" is of "Ann" in "Ann and Tom".
        is_conjunct = np.array([name == "conj" for name in words.spec.relations])[words.relations]
        conjuncts = np.flatnonzero(is_conjunct)[::-1]
        pairs = zip(words.parents[conjuncts].tolist(), conjuncts.tolist(), strict=True)
        self._conjuncts: dict[int, int] = dict(pairs)

    def form_of(self, span: Span, head: int) -> int:
        tag, word = self.tags[head], self._spelled[head]
        form = _VERB if tag[0] == "V" else _FORM_OF_TAG.get(tag, _OTHER)
        if span.end - span.start == 1 and word in lexicon.PRONOUNS and form != PROPER_NOUN:
            return _CLASS_OF.get(word, OTHER_PRONOUN)
        return _LIST if self._conjunct_in(span, head) else form

    def _conjunct_in(self, span: Span, head: int) -> int | None:
        """The word that heads a mention's second member, if it has one."""
        if head < (conjunct := self._conjuncts.get(head, 0)) < span.end:
            return conjunct
        # A tree often misses that of "Mr and Mrs Hale".
        return span.end - 1 if head + 2 < span.end and self.tags[head + 1] == "CC" else None

    def name_in(self, span: Span, head: int) -> Span:
        """The run of proper nouns that holds a mention's head."""
        start, end = head, head + 1
        while start > span.start and self.tags[start - 1].startswith("NNP"):
            start -= 1
        while end < span.end and self.tags[end].startswith("NNP"):
            end += 1
        return Span(start, end)

    def clues_of(self, span: Span, head: int, form: int) -> list[Clue]:
        if form <= OTHER_PRONOUN:
            speaker = self._document.speakers[head] if self._document.speakers else ""
            is_spoken = len(GENDERS) <= form < OTHER_PRONOUN
            return [(SPEAKER, (form, speaker, self.quotations[head]))] if is_spoken else []
        spelled, tags, noun = self._spelled, self.tags, self._spelled[head]
        if conjunct := self._conjunct_in(span, head):
            noun += f" {spelled[conjunct]}"
        clues: list[Clue] = [
            (PHRASE, tuple(spelled[n] for n in range(*span) if tags[n] not in ("DT", "POS"))),
            (HEAD, noun),
            (STEM, noun.removesuffix("s")[:_STEM_LETTERS]),
            (SENTENCE, self._document.sentence_of(head)),
        ]
        name = self.name_in(span, head) if form == PROPER_NOUN else Span(head, head + 1)
        for word in range(span.start, min(span.end, span.start + _MODIFYING_WORDS)):
            if tags[word] == "CD":
                clues.append((NUMBER, spelled[word]))
            elif tags[word][0] in "NJ" and not name.start <= word < name.end:
                clues.append((MODIFIER, spelled[word]))
        return [*clues, *self._name_clues(span, name, head)] if form == PROPER_NOUN else clues

    def _name_clues(self, span: Span, name: Span, head: int) -> Iterator[Clue]:
        parts, words = tuple(self._spelled[slice(*name)]), self._document.words
        yield NAME, parts
        yield from ((NAME_WORD, part) for part in parts)
        if len(parts) > 1:
            yield from ((FIRST_NAME_WORD, parts[0]), (LAST_NAME_WORD, parts[-1]))
        initials = [
            words[n][0] for n in range(*span) if words[n].istitle() and self.tags[n] != "DT"
        ]
        if words[head].isupper():
            yield ACRONYM, self._spelled[head].replace(".", "")
        elif len(initials) > 1:
            yield ACRONYM, "".join(initials).casefold()
