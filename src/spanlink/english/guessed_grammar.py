"""A text's grammar as far as spelling tells it, for a model that reads no tags and trees."""

from functools import cached_property
from itertools import pairwise

from spanlink.document import Span
from spanlink.english.grammar import TAKE_TWO, Grammar
from spanlink.english.guessed_phrases import is_noun, is_plural, short_length
from spanlink.english.names import gender_of_word
from spanlink.text import lexicon
from spanlink.text.lexicon import listed

_ADVERBS = listed(
    "again away alone also already always anyway anymore once soon still then now too twice "
    "yet well enough today yesterday tomorrow tonight together aside "
    "anything something nothing everything"
)
_AFTER_OBJECT = (lexicon.FUNCTION_WORDS | _ADVERBS) - listed("two three four five many few will")
_EITHER_AFTER = listed("back home will right more less much most very one being")
_NOT_ADVERBS = listed("family reply belly ally assembly early daily elderly lovely only")
# After these, "her leave" may be a clause.
_TAKE_CLAUSES = listed(
    "make makes made making let lets letting help helps helped see sees saw seen hear heard watch "
    "watched call calls called consider considered think thought found"
)
_ANY_NUMBER = listed("will would can could should may might must shall had did")
_LARGE_NUMBERS = listed("dozen hundred thousand million billion")
_WITHIN_NAMES = lexicon.PARTICLES | listed("the of for - & .")
_INDEFINITE = listed("a an")


class GuessedGrammar(Grammar):
    def short_phrase(self, mention: Span, *, is_owner: bool, is_many: bool) -> Span | None:
        words = self.words[slice(*self.without_clitic(mention))]
        if lexicon.mention_type(words) == "pronoun":
            return None
        if len(words) == 1 and self.is_code(mention.start):
            return self.without_clitic(mention)
        length = short_length(words, is_owner=is_owner, is_many=is_many)
        phrase = Span(mention.start, mention.start + length)
        if length == 1 and not (self.is_proper(phrase.start) or self.is_plural(phrase)):
            is_known = gender_of_word(words[0]) or is_noun(words[0].lower(), self._nouns)
            return phrase if is_known else None
        return phrase if length else None

    def name_in(self, mention: Span, *, is_person: bool) -> Span | None:
        words = self.words[slice(*self.without_clitic(mention))]
        words = words[: short_length(words, is_many=True)]
        name = Span(mention.start, mention.start + len(words))
        if not words or lexicon.mention_type(words) == "pronoun":
            return None
        if all(word[:1].isupper() or word in _WITHIN_NAMES for word in words):
            is_common = len(words) == 1 and not self.is_proper(name.start)
            return name if lexicon.mention_type(words) == "name" and not is_common else None
        # Of a person like "Reyk's brother Pavel Reyk", the name alone.
        n_before = max(n for n, word in enumerate(words, start=1) if not word[:1].isupper())
        noun = words[n_before - 1]
        is_introduced = noun.isalpha() and noun not in lexicon.FUNCTION_WORDS | _WITHIN_NAMES
        is_introduced &= n_before < len(words) and lexicon.PREPOSITIONS.isdisjoint(words[:n_before])
        return Span(name.start + n_before, name.end) if is_person and is_introduced else None

    def is_proper(self, word: int) -> bool:
        """A word that is capitalised only because it opens a sentence is not."""
        own = self.words[word]
        if len(own) > 1 and own.isupper() and self.lower_case_words:  # such as "WHO"
            return True
        if not own[:1].isupper() or own.lower() in lexicon.FUNCTION_WORDS:
            return False
        return not (own.lower() in self._bare_words and self.opens_sentence(word))

    def is_number(self, word: int) -> bool:
        return self.words[word][:1].isdecimal() or self.words[word] in _LARGE_NUMBERS

    def is_plural(self, phrase: Span) -> bool:
        return is_plural(self.words[slice(*phrase)])

    def keeps_capital(self, phrase: Span) -> bool:
        return self.words[phrase.start].lower() not in self.lower_case_words

    def is_empty(self, pronoun: int) -> bool:
        return False

    def is_owner(self, pronoun: int) -> bool | None:
        word = self.words[pronoun].lower()
        if word != "her" or pronoun + 1 == self.document.sentence_around(pronoun).end:
            return word in lexicon.POSSESSIVES
        return _her_owns(*(self._near(pronoun, offset) for offset in (-1, 1, 2)))

    def verb_shows_number(self, pronoun: int) -> bool:
        following = self._near(pronoun, 1)
        return not (following.endswith("ed") or following in _ANY_NUMBER)

    def _near(self, word: int, offset: int) -> str:
        return self.words[word + offset].lower() if 0 <= word + offset < len(self.words) else ""

    @cached_property
    def _bare_words(self) -> set[str]:
        """The words in lower case, but for those after "a": "an apple" says nothing of "Apple"."""
        pairs = pairwise(self.words)
        return {
            word for before, word in pairs if word.islower() and before.lower() not in _INDEFINITE
        }

    @cached_property
    def _nouns(self) -> set[str]:
        """The words that follow an article or a preposition somewhere in the text."""
        signs = (lexicon.PREPOSITIONS - {"to"}) | _INDEFINITE | {"the"}
        return {word.lower() for before, word in pairwise(self.words) if before.lower() in signs}


def _her_owns(before: str, following: str, after_that: str) -> bool | None:
    """Whether "her" is possessive. None if it could be either."""
    if following in _EITHER_AFTER or following in ('"', "“"):
        return None
    if not following[:1].isalnum() or following in _AFTER_OBJECT:
        return False
    if following.endswith("ly") and following not in _NOT_ADVERBS:
        return None if after_that.isalpha() and after_that not in _AFTER_OBJECT else False
    return None if before in TAKE_TWO | _TAKE_CLAUSES and following != "own" else True
