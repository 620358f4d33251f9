"""What a mention says of its entity, so that things which cannot be one stay apart."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from spanlink.document import Document, Span
from spanlink.english.names import RANKS, STYLES, Name, gender_of_word, read_name, without_aside
from spanlink.text import lexicon

_MONTHS = lexicon.listed(
    "January February March April May June July August September October November December"
)
_WEEKDAYS = lexicon.listed("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_SINGULAR = lexicon.MASCULINE | lexicon.FEMININE | lexicon.FIRST_PERSON
_PLURAL = lexicon.PLURAL | lexicon.listed("we us our ours ourselves")
_WOMENS_STYLES = lexicon.listed("mrs miss lady")
_MAX_WORDS = 6  # of a phrase whose every word describes its entity


class Trait(NamedTuple):
    """Two traits conflict if they are of one kind, and have no value in common."""

    kind: Hashable
    values: frozenset[Hashable]


def trait(kind: Hashable, *values: Hashable) -> Trait:
    return Trait(kind, frozenset(values))


def traits_of(document: Document, spans: Collection[Span]) -> dict[Span, list[Trait]]:
    """Each span's gender, title, given name, surname, number and date, as far as it tells them."""
    phrases = {span: without_aside(document.words[slice(*span)]) for span in spans}
    names = {words: read_name(words) for words in set(phrases.values())}
    given_names: dict[tuple[str, ...], set[str]] = defaultdict(set)  # by surname
    for name in filter(None, names.values()):
        given_names[name.parts[-1:]].update(name.parts[:-1])
    by_phrase = {
        words: [*_of_words(words), *(_of_name(name, given_names[name.parts[-1:]]) if name else ())]
        for words, name in names.items()
    }
    return {span: list(by_phrase[words]) for span, words in phrases.items()}


def _of_words(words: Sequence[str]) -> Iterator[Trait]:
    is_simple = not any(
        word.lower() in lexicon.FUNCTION_WORDS and word != "May" for word in words[1:]
    )
    if len(words) > _MAX_WORDS or not is_simple:
        return
    if (len(words) == 1 or words[-1].islower()) and (gender := gender_of_word(words[-1])):
        yield trait("gender", gender)
    if len(words) == 1 and words[0].lower() in _SINGULAR | _PLURAL and words[0] != "US":
        yield trait("plural", words[0].lower() in _PLURAL)
    numbers = [word for word in words if word[:1].isdecimal()]
    for kind, values in (
        ("year", [number for number in numbers if len(number) == 4]),
        ("number", [number.rstrip("stndrh") for number in numbers if len(number) != 4]),
        ("month", _MONTHS.intersection(words) if numbers else ()),
        ("weekday", _WEEKDAYS.intersection(words)),
    ):
        if values:
            yield trait(kind, *values)


def _of_name(name: Name, family: Collection[str]) -> Iterator[Trait]:
    """Yield the traits that a name tells.

    `family` are the given names that the text has with this surname.
    """
    if ranks := RANKS.intersection(name.titles):
        yield trait("rank", *ranks)
    if not name.parts:
        return
    if gender := next(filter(None, map(gender_of_word, name.titles)), ""):
        yield trait("gender", gender)
    if styles := STYLES.intersection(name.titles):
        yield trait("style", *styles)
    if styles & _WOMENS_STYLES and not ranks:
        yield trait("rank", None)  # Mrs Hale is not Captain Hale
    if styles or ranks:
        # "Mr" and a rank both come before a surname.
        yield trait(("titled", *sorted(styles or {"mr"})), *name.parts)
    *given, surname = name.parts
    if given and "mrs" not in name.titles:  # which may come with her husband's given name
        # "J." and "Jo" may be short for "Joan".
        yield trait(("given name", surname), *(g for g in family if g.startswith(tuple(given))))
        if len(given) == 1:
            yield trait(("surname", given[0]), surname)
