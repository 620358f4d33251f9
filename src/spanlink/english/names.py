"""Names, titles, and the nouns that tell a gender."""

from collections.abc import Sequence
from typing import NamedTuple

from spanlink.document import Document, Span
from spanlink.text.lexicon import (
    CLITICS,
    FEMININE,
    FUNCTION_WORDS,
    MASCULINE,
    PARTICLES,
    listed,
    mention_type,
)

_PAIRS = """
    mr:mrs mister:miss master:miss sir:dame lord:lady monsieur:madame signor:signora herr:frau
    king:queen prince:princess duke:duchess count:countess baron:baroness emperor:empress
    father:mother dad:mom papa:mamma son:daughter brother:sister uncle:aunt nephew:niece
    husband:wife widower:widow grandfather:grandmother grandson:granddaughter boyfriend:girlfriend
    man:woman boy:girl gentleman:lady spokesman:spokeswoman businessman:businesswoman
"""
_FEMININE_OF = dict(pair.split(":") for pair in _PAIRS.split())
COUNTERPARTS = {her: his for his, her in reversed(_FEMININE_OF.items())} | _FEMININE_OF
COUNTERPARTS |= {"ms": "mr", "miss": "mr", "madam": "sir", "mme": "mr", "mlle": "mr"}

_TITLES = COUNTERPARTS.keys() | listed(
    "mx dr doctor prof professor rev reverend st saint judge justice president senator governor "
    "mayor minister prime chancellor secretary chief officer detective inspector coach cousin old "
    "young little poor dear private sergeant lieutenant captain major colonel general admiral"
)
_IN_FULL = dict(
    pair.split(":")
    for pair in listed("mister:mr capt:captain col:colonel gen:general lt:lieutenant sgt:sergeant")
)
_MAX_SPELLED_WORDS = 9  # of what an acronym stands for


class Name(NamedTuple):
    """In lower case, and without full stops."""

    titles: tuple[str, ...]
    parts: tuple[str, ...]

    @property
    def words(self) -> frozenset[str]:
        return frozenset(self.titles + self.parts)

    def abbreviates(self, other: "Name") -> bool:
        """Whether it is the other's acronym, with or without the initials of its small words."""
        letters = "".join(self.parts).replace(".", "") if len(self.parts) == 1 else ""
        words = other.titles + other.parts
        large = [word for word in words if word not in FUNCTION_WORDS and word[0].isalnum()]
        acronyms = ("".join(word[0] for word in some) for some in (words, large))
        return len(letters) > 1 and letters in acronyms


def read_name(words: Sequence[str]) -> Name | None:
    """The name that the words are, if they are one and nothing more."""
    own = [word for word in words if word.lower() not in ("the", ".", "-", *CLITICS)]
    if mention_type(own) != "name" or any(w[0].islower() and w not in PARTICLES for w in own):
        return None
    if any(word in CLITICS for word in words[:-1]) or not all(word[0].isalnum() for word in own):
        return None
    return name_of(own)


def name_of(words: Sequence[str]) -> Name:
    """The titles and the parts of words that are known to be a name."""
    folded = [word.casefold().rstrip(".") for word in words]
    folded = [word for word in folded if word not in ("", "the", "-", *CLITICS)]
    n_titles = next((n for n, word in enumerate(folded) if word not in _TITLES), len(folded))
    titles = tuple(_IN_FULL.get(title, title) for title in folded[:n_titles])
    return Name(titles, tuple(folded[n_titles:]))


def spelled_out(document: Document, acronym: Span) -> Span | None:
    """The words that an acronym in brackets stands for, as in "Nordic Rail (NR)"."""
    words, end = document.words, acronym.start - 1
    if end < 1 or (words[end], *words[acronym.end : acronym.end + 1]) != ("(", ")"):
        return None
    first = max(document.sentence_around(end).start, end - _MAX_SPELLED_WORDS)
    short = name_of(words[slice(*acronym)])
    for start in reversed(range(first, end)):
        if words[start][:1].isupper() and short.abbreviates(name_of(words[start:end])):
            return Span(start - (start > first and words[start - 1].lower() == "the"), end)
    return None


def gender_of_word(word: str) -> str:
    """`masculine`, `feminine` or "", of a pronoun, a title or a noun."""
    word = word.lower().rstrip(".")
    if word in MASCULINE or word in _FEMININE_OF:
        return "masculine"
    return "feminine" if word in FEMININE or word in COUNTERPARTS else ""
