"""The words and sentences of English prose, as the OntoNotes scheme has them, without spaCy.

Importing spaCy imports torch, and the light libraries split contractions and hyphens otherwise.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap

from spanlink.document import Span
from spanlink.text.lexicon import DETERMINERS, FUNCTION_WORDS, PRONOUNS

_TITLES = "Mr|Mrs|Ms|Mx|Messrs|Mme|Mlle|Dr|Prof|Rev|Hon|Gen|Col|Capt|Lt|Sgt|Adm|Gov|Sen|Rep|St|Mt"
_ABBREVIATIONS = (
    "Jr|Sr|Esq|Inc|Ltd|Corp|Co|Bros|Ave|Ph\\.D|Jan|Feb|Apr|Aug|Sept?|Oct|Nov|Dec|"
    "etc|vs?|al|cf|ca|approx|eds|[A-HJ-Z]"
)
_BEFORE_NUMBERS = "[Nn]os?|[Ff]igs?|[Vv]ol|[Aa]rt|[Ss]ec|[Cc]h|pp?|[bcd]"
_PREFIXES = "e|co|de|ex|re|un|anti|inter|mid|multi|non|post|pre|pro|semi|sub|cross|vice"
_CLITIC = r"(?i:n't|'(?:s|m|d|re|ve|ll))\b"
_WORD = re.compile(
    rf"""
      {_CLITIC}
    | (?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))
    | (?:{_TITLES}|{_ABBREVIATIONS})\.(?![\w.]) | (?:{_BEFORE_NUMBERS})\.(?=\ ?\d)
    | (?:[A-Za-z]\.){{2,8}}(?!\w)                  # U.S., e.g.
    | \d+(?:[.,:/]\d+)+(?:s\b)? | (?<![\w.])\.\d+ # 1,024.5 and 10:30
    | (?i:(?:{_PREFIXES})-(?=[a-z]))?
      \w(?:(?!{_CLITIC})(?:\w|['&](?=\w)|\.(?=[a-z]{{2,4}}\b)|(?<=\d)\.(?=\d)|\*(?=[a-z])))*
    | \.{{2,}} | -{{2,}} | [?!]+ | ''(?!\w) | \S
    """,
    re.VERBOSE,
)
_LETTER_BEFORE_CAPITAL = re.compile(
    r"(?<![\w.])[A-Z]\.(?=[\"')]?\s++[\"'(]?(?P<following>[A-Z][a-z]*+)(?![\w]|(?<![a-z])\.))"
)
_NAME_BEFORE = re.compile(r"(?:^|[A-Z]\w*\.?|[.?!])\s*\Z")  # as in "Ann B. Long"
_TITLE = re.compile(rf"(?:{_TITLES}|vs?|[A-Z])\.")
_CLOSERS = frozenset([*"\"')]»", "''"])


def is_title(word: str) -> bool:
    """Whether a word is a title like "Dr." or an initial, whose full stop ends no sentence."""
    return bool(_TITLE.fullmatch(word))


def find_words(text: str) -> list[Span]:
    """Split a text into words, as spans of characters.

    Every character that is not blank lies in one word. Quotation marks must be straight.
    """
    words = [Span(*word.span()) for word in _WORD.finditer(text)]
    letters = list(_LETTER_BEFORE_CAPITAL.finditer(text))
    in_lower_case = {text[start:end] for start, end in words} if letters else set()
    # A lone capital is no initial if a common word follows it, and so its full stop is a word.
    ends = [
        found.end()
        for found in letters
        if (word := found["following"].lower()) in FUNCTION_WORDS or word in in_lower_case
        if not _NAME_BEFORE.search(text, max(0, found.start() - 30), found.start())
        or word in PRONOUNS | DETERMINERS
    ]
    return cut_words(words, (Span(end - 1, end) for end in ends)) if ends else words


def cut_words(words: Sequence[Span], whole: Iterable[Span]) -> list[Span]:
    """Break the words at both ends of each span."""
    cuts = sorted({end for span in whole for end in span})
    if not cuts:
        return list(words)
    offsets: list[Span] = []
    for start, end in words:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        offsets += starmap(Span, pairwise([start, *inner, end])) if inner else [Span(start, end)]
    return offsets


def find_sentences(text: str, offsets: Sequence[Span]) -> Iterator[int]:
    """The words at which punctuation starts a new sentence."""
    last = ""  # the latest word that is no closing mark
    previous_end = 0
    for number, (start, end) in enumerate(offsets):
        word = text[start:end]
        if word not in _CLOSERS or (start > previous_end and word not in ")]"):
            if _ends_sentence(last, word):
                yield number
            last = word
        previous_end = end


def _ends_sentence(last: str, following: str) -> bool:
    if not last.endswith((".", "?", "!", "…")) or following[0] in ",;:.?!":
        return False
    if last == ".":
        return True
    if last[0].isalpha():  # an abbreviation
        return following.istitle() and following.lower() in FUNCTION_WORDS and not is_title(last)
    return not following[0].islower() and following[0] not in "-—"
