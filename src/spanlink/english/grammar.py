"""What naming and rewriting ask about a text's grammar."""

from abc import ABC, abstractmethod
from functools import cached_property

from spanlink.document import Document, Span
from spanlink.text import lexicon

MAX_WORDS = 9  # of a short noun phrase
# After these, "her flowers" may be two objects, and no tag is to be trusted.
TAKE_TWO = lexicon.listed(
    "give gives gave given giving tell tells told telling show shows showed shown offer offers "
    "offered send sends sent bring brings brought teach teaches taught hand handed buy bought ask "
    "asks asked pay paid owe owed promise promised deny denied wish wished grant granted cost lend "
    "lent award awarded earned"
)
QUOTATION_MARKS = frozenset('"“”‘')
# These speak of no one in particular, or of a part that a second mention would lose.
QUANTIFIERS = lexicon.listed(
    "each every any no none all most few either neither half whoever whatever what which who how "
    "someone somebody something anyone anybody anything everyone everybody everything "
    "nobody nothing"
)


class Grammar(ABC):
    """Answers from a model's tags and trees, or from spelling where the model has none."""

    def __init__(self, document: Document) -> None:
        self.document, self.words = document, document.words

    @abstractmethod
    def short_phrase(self, mention: Span, *, is_owner: bool, is_many: bool) -> Span | None:
        """The words of a mention that make a short noun phrase, without any clause or "'s".

        One that is to take "'s", or is long, loses its prepositional phrases too, but for "of".
        One that stands for many must lose no member of a list.
        """

    @abstractmethod
    def name_in(self, mention: Span, *, is_person: bool) -> Span | None:
        """The words of the proper name by which a mention calls its entity, if it has one."""

    @abstractmethod
    def is_proper(self, word: int) -> bool:
        """Whether a word is part of a name."""

    @abstractmethod
    def is_number(self, word: int) -> bool: ...

    @abstractmethod
    def is_plural(self, phrase: Span) -> bool: ...

    @abstractmethod
    def keeps_capital(self, phrase: Span) -> bool:
        """Whether a phrase that opens a sentence would have its capital elsewhere too."""

    @abstractmethod
    def is_empty(self, pronoun: int) -> bool:
        """Whether a pronoun is an "it" that stands for nothing."""

    @abstractmethod
    def is_owner(self, pronoun: int) -> bool | None:
        """Whether a pronoun is possessive. None if it could be either."""

    @abstractmethod
    def verb_shows_number(self, pronoun: int) -> bool:
        """Whether the verb after a subject would differ for one and for many."""

    def is_code(self, word: int) -> bool:
        """Whether a word is inline code, which serves as a noun and is never respelled."""
        return self.words[word].startswith("`") and bool(self.words[word].strip("`"))

    def opens_sentence(self, word: int) -> bool:
        """Whether a word is the first of its sentence, or of a quoted one."""
        own = self.words[word]
        if own.lower() in lexicon.PRONOUNS | lexicon.DETERMINERS:
            return own[:1].isupper()  # its own capital tells, also inside quotes
        before = self.words[max(self.document.sentence_around(word).start, word - 4) : word]
        is_quoted = bool(before) and before[-1] in QUOTATION_MARKS and own[:1].isupper()
        return is_quoted or not any(map(str.isalnum, "".join(before)))

    def without_clitic(self, mention: Span) -> Span:
        length = len(lexicon.without_clitic(self.words[slice(*mention)]))
        return Span(mention.start, mention.start + length)

    @cached_property
    def lower_case_words(self) -> set[str]:
        return set(filter(str.islower, self.words))
