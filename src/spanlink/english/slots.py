"""What the words around a pronoun ask of a phrase that takes its place."""

from typing import NamedTuple

from spanlink.document import Document
from spanlink.text import lexicon
from spanlink.text.lexicon import listed

_SPELLED_OUT = {"'re": " are", "'ve": " have", "'ll": " will"}
_ADVERBS = listed(
    "again away alone also already always anyway anymore once soon still then now too twice "
    "yet well enough today yesterday tomorrow tonight together aside "
    "anything something nothing everything"
)
_AFTER_OBJECT = (lexicon.FUNCTION_WORDS | _ADVERBS) - listed("two three four five many few will")
_EITHER_AFTER = listed("back home will right more less much most very one being")
_NOT_ADVERBS = listed("family reply belly ally assembly early daily elderly lovely only")
# After these, "her flowers" may be two objects, and "her leave" a clause.
_TAKE_TWO = listed(
    "give gives gave given giving tell tells told telling show shows showed shown offer offers "
    "offered send sends sent bring brings brought teach teaches taught hand handed buy bought ask "
    "asks asked pay paid owe owed promise promised deny denied wish wished grant granted cost lend "
    "lent award awarded earned make makes made making let lets letting help helps helped see sees "
    "saw seen hear heard watch watched call calls called consider considered think thought found"
)
_HONOURS = listed("majesty highness lordship ladyship excellency holiness eminence")
_DOING = listed("do does did doing done")  # "do it" stands for a verb
_ANY_NUMBER = listed("will would can could should may might must shall had did")


class Slot(NamedTuple):
    is_owner: bool = False  # the phrase takes "'s"
    needs_plural: bool = False  # its verb is plural
    n_words: int = 1  # that give way: 2 with a contraction
    ending: str = ""  # that contraction, spelled out


def slot_of(document: Document, position: int) -> Slot | None:
    """The grammatical place of the pronoun at `position`, or None if it must stay."""

    def word(offset: int) -> str:
        is_inside = 0 <= position + offset < len(document.words)
        return document.words[position + offset].lower().replace("’", "'") if is_inside else ""

    pronoun, following = word(0), word(1)
    if pronoun not in lexicon.REPLACEABLE or document.words[position] == "IT":
        return None
    if following in ("'d", "who", "/") or word(-1) == "/":
        return None
    for side in (-1, 1):  # "his or her"
        if word(side) == "or" and word(2 * side) in lexicon.REPLACEABLE:
            return None
    if following in _HONOURS or (pronoun == "it" and word(-1) in _DOING):
        return None
    if following == "-" and not document.space_before(position + 1):  # "she-wolf"
        return None
    if pronoun == "her":
        is_last = position + 1 == document.sentence_around(position).end
        is_owner = False if is_last else _her_owns(word(-1), following, word(2))
        return None if is_owner is None else Slot(is_owner)
    is_past = following.endswith("ed") or following in _ANY_NUMBER
    needs_plural = pronoun == "they" and not is_past
    if following in _SPELLED_OUT:
        return Slot(False, needs_plural, 2, _SPELLED_OUT[following])
    return Slot(pronoun in lexicon.POSSESSIVES, needs_plural)


def _her_owns(before: str, following: str, after_that: str) -> bool | None:
    """Whether "her" is possessive. None if it could be either."""
    if following in _EITHER_AFTER or following in ('"', "“"):
        return None
    if not following[:1].isalnum() or following in _AFTER_OBJECT:
        return False
    if following.endswith("ly") and following not in _NOT_ADVERBS:
        return None if after_that.isalpha() and after_that not in _AFTER_OBJECT else False
    return None if before in _TAKE_TWO and following != "own" else True
