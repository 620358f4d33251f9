"""The words that one mention lends to another's place, if the sentence stays sound."""

import re
from functools import cached_property
from html import escape
from itertools import pairwise

from spanlink.document import Document, Span
from spanlink.english.names import gender_of_word, read_name
from spanlink.english.phrases import is_noun, is_plural, short_length
from spanlink.english.slots import Slot, slot_of
from spanlink.text import lexicon

_DEFINITE = dict.fromkeys(("a", "an", "one", "some", "several", "many"), "the")
_DEFINITE |= {"another": "the other", "both": "both"}
_DEFINITE |= {n: f"the {n}" for n in lexicon.listed("two three four five six seven eight nine ten")}
_SPEAKERS_OWN = lexicon.listed("my our your")
_OTHERS_OWN = lexicon.listed("his her its their")
_QUOTATION_MARKS = frozenset('"“”‘')
_REFERENCE = re.compile(r"&#?\w+;")
_MAX_VOICE_WORDS = 500  # over which "my" is taken to mean one person


class Rewriter:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._words = document.words
        self._apostrophe = "’" if document.text.count("’") > document.text.count("'") else "'"
        self._is_name: dict[Span, bool] = {}

    def slot(self, target: Span) -> Slot | None:
        """The grammatical place that a mention's replacement must fit.

        It is None for a mention that always stays: all but pronouns, names and "the" with one noun.
        """
        words, document = self._words[slice(*target)], self._document
        if lexicon.mention_type(words) == "pronoun":
            return slot_of(document, target.start)
        bare = lexicon.without_clitic(words)
        is_plain_noun = len(bare) == 2 and bare[0].lower() == "the" and bare[1].islower()
        if not (is_plain_noun or read_name(bare)) or document.label_at(target.start):
            return None
        start, end = document.sentence_around(target.start)
        before = self._words[target.start - 1] if target.start > start else ""
        after = self._words[target.end] if target.end < end else ""
        is_part = any(
            w == "-" or (w.istitle() and w.lower() not in lexicon.FUNCTION_WORDS)
            for w in (before, after)
        )
        is_quoted = before in ("as", "called", "named") or {before, after} <= _QUOTATION_MARKS
        has_markup = any(document.space_before(w).strip() for w in range(*target)[1:])
        return (
            None if is_part or is_quoted or has_markup else Slot(bare != words, n_words=len(words))
        )

    def phrase(self, source: Span, target: Span, slot: Slot, owner: str | None) -> str | None:
        """What takes the target's place. `owner` stands for the "his" of a source."""
        core = self._core(source, target, slot)
        if not core or target.overlaps(source) or not self._fits(core, target, slot):
            return None
        if not (text := self._second_mention(core, target, owner)):
            return None
        if self._opens_sentence(target.start):
            text = text[:1].upper() + text[1:]
        if slot.is_owner:
            is_many = self._words[target.start].lower() in lexicon.PLURAL
            text += self._apostrophe + ("" if is_many and text.endswith("s") else "s")
        return text + slot.ending

    def is_name(self, span: Span) -> bool:
        """Whether the span is a proper name.

        A lone word that is capitalised only because it opens a sentence is not.
        """
        if span not in self._is_name:
            words = self._words[slice(*span)]
            is_common = len(words) == 1 and words[0].lower() in self._lower_case_words
            self._is_name[span] = lexicon.mention_type(words) == "name" and not (
                is_common and self._opens_sentence(span.start)
            )
        return self._is_name[span]

    def _escaped_like(self, source: Span, text: str) -> str:
        """The text with its "&", "<" and ">" as character references, if the source has some."""
        document = self._document
        written = document.text[slice(*document.characters_of(source))] if document.offsets else ""
        return escape(text, quote=False) if _REFERENCE.search(written) else text

    def _core(self, source: Span, target: Span, slot: Slot) -> Span | None:
        words = lexicon.without_clitic(self._words[slice(*source)])
        if lexicon.mention_type(words) == "pronoun":
            return None
        is_many = self._words[target.start].lower() in lexicon.PLURAL
        if not (length := short_length(words, is_owner=slot.is_owner, is_many=is_many)):
            return None
        # Of a person like "Reyk's brother Pavel Reyk", the name alone.
        name = length
        while name and words[name - 1][:1].isupper():
            name -= 1
        follows_noun = 0 < name < length and words[name - 1].isalpha() and len(words[name - 1]) > 3
        is_introduced = follows_noun and lexicon.PREPOSITIONS.isdisjoint(words[:name])
        is_person = bool(gender_of_word(self._words[target.start]))
        return Span(source.start + name * (is_introduced and is_person), source.start + length)

    def _fits(self, core: Span, target: Span, slot: Slot) -> bool:
        words, old = self._words[slice(*core)], self._words[slice(*target)]
        if lexicon.mention_type(old) != "pronoun":
            return self._is_fuller(core, target)
        pronoun, is_name = old[0].lower(), self.is_name(core)
        if slot.needs_plural and not is_plural(words):
            return False
        if pronoun not in lexicon.PLURAL and is_plural(words) and not is_name:
            return False
        if gender_of_word(pronoun) and "and" in words:
            return False
        if len(words) > 1 or is_name or is_plural(words):
            return True
        return bool(gender_of_word(words[0])) or is_noun(words[0].lower(), self._nouns)

    def _is_fuller(self, core: Span, target: Span) -> bool:
        """Whether the source says more than the target that it would replace.

        A noun gives way only to an earlier name, and a name to a fuller form of itself.
        """
        words, old = self._words[slice(*core)], lexicon.without_clitic(self._words[slice(*target)])
        is_earlier = self._document.sentence_of(core.start) < self._document.sentence_of(
            target.start
        )
        if not (is_earlier and self.is_name(core) and (name := read_name(words))):
            return False
        if old_name := read_name(old):
            return old_name.words < name.words and 0 < len(old_name.parts) < len(name.parts)
        return is_plural(words) == is_plural(old)

    def _second_mention(self, core: Span, target: Span, owner: str | None) -> str | None:
        """The source's words as a later mention would put them, or None if there is no such form.

        They are definite, free of pronouns that would point elsewhere, and cased as in a sentence.
        """
        first, *others = self._words[slice(*core)]
        first, text = (
            self._escaped_like(core, own) for own in (first, self._document.spelled(core))
        )
        lower = first.lower()
        if not lexicon.PRONOUNS.isdisjoint(others):
            return None
        if not (first.islower() or (self._opens_sentence(core.start) and first.istitle())):
            return text
        rest = text[len(first) :]
        if not rest.startswith(" ") or lower not in lexicon.FUNCTION_WORDS | _DEFINITE.keys():
            is_common = not self.is_name(core) and lower in self._lower_case_words
            return lower + rest if is_common else text

        if lower in lexicon.DETERMINERS - _DEFINITE.keys():
            return lower + rest
        if lower in _SPEAKERS_OWN and self._is_one_voice(core, target):
            return lower + rest
        if core.start > target.start or others[0] in ("of", "own", "lot", "few", "number", "such"):
            return None
        if lower in _OTHERS_OWN and owner:
            is_article = owner.startswith("The ") and self._opens_sentence(core.start)
            return (f"t{owner[1:]}" if is_article else owner) + rest
        if lower in _OTHERS_OWN | _SPEAKERS_OWN:
            return f"the{rest}"
        if lower in _DEFINITE:
            return _DEFINITE[lower] + rest
        return text if self.is_name(core) and lower not in lexicon.PRONOUNS else None

    def _is_one_voice(self, one: Span, other: Span) -> bool:
        first, last = sorted([one.start, other.start])
        speakers = self._document.speakers
        if last - first > _MAX_VOICE_WORDS or (speakers and speakers[first] != speakers[last]):
            return False
        return _QUOTATION_MARKS.isdisjoint(self._words[first:last])

    def _opens_sentence(self, word: int) -> bool:
        own = self._words[word]
        if own.lower() in lexicon.PRONOUNS | lexicon.DETERMINERS:
            return own[:1].isupper()  # its own capital tells, also inside quotes
        before = self._words[max(self._document.sentence_around(word).start, word - 4) : word]
        is_quoted = bool(before) and before[-1] in _QUOTATION_MARKS and own[:1].isupper()
        return is_quoted or not any(other[:1].isalnum() for other in before)

    @cached_property
    def _lower_case_words(self) -> set[str]:
        return set(filter(str.islower, self._words))

    @cached_property
    def _nouns(self) -> set[str]:
        """The words that follow an article or a preposition somewhere in the text."""
        signs = (lexicon.PREPOSITIONS - {"to"}) | {"the", "a", "an"}
        return {word.lower() for before, word in pairwise(self._words) if before.lower() in signs}
