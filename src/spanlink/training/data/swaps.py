"""Copies of labelled documents in which people have other names, or the other gender.

Each word gives way to one word, so the labels still hold.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanlink.document import Cluster, Document, Span
from spanlink.english.guessed_grammar import GuessedGrammar
from spanlink.english.names import COUNTERPARTS, gender_of_word, read_name
from spanlink.english.slots import slot_of
from spanlink.text.lexicon import FEMININE, FUNCTION_WORDS, MASCULINE

_SURNAME = "surname"  # the other roles of a word are "masculine" and "feminine": given names
_OPPOSITE = {"masculine": "feminine", "feminine": "masculine", _SURNAME: _SURNAME}
_PRONOUNS = {"he": "she", "she": "he", "him": "her", "hers": "his"}
_PRONOUNS |= {"himself": "herself", "herself": "himself"}
_SAME_FAMILY = 0.3  # how often a surname is one that the document has already
_ALSO_OTHER_WORDS = ("count", "miss", "master", "lord")


class _NameWord(NamedTuple):
    word: str
    role: str


def each_swapped(documents: Sequence[Document], kind: str, seed: int) -> list[Document]:
    """A copy of every document. New names come from the other documents."""
    pools = defaultdict(set)
    for word, role in (found for document in documents for found in _name_words(document)):
        pools[role].add(word)
    ordered = {role: sorted(words) for role, words in pools.items()}
    return [_copy(d, ordered, kind, random.Random(f"{seed} {kind} {d.name}")) for d in documents]


def _copy(
    document: Document, pools: dict[str, list[str]], kind: str, generator: random.Random
) -> Document:
    new: dict[str, str] = {}
    surnames: list[str] = []
    for word, role in _name_words(document):
        if word not in new and (kind == "names" or role != _SURNAME):
            pool = pools.get(_OPPOSITE[role] if kind == "gender" else role, ())
            unused = sorted(set(pool).difference(document.words, new.values())) or [word]
            is_kin = role == _SURNAME and surnames and generator.random() < _SAME_FAMILY
            new[word] = generator.choice(surnames if is_kin else unused)
            surnames += [new[word]] * (role == _SURNAME)
    words = [new.get(word, word) for word in document.words]
    if kind == "gender":
        words = [_other_gender(document, place) or word for place, word in enumerate(words)]
    speakers = (" ".join(new.get(word, word) for word in s.split(" ")) for s in document.speakers)
    return Document(
        id=f"{document.id} with other {kind}",
        part=document.part,
        genre=document.genre,
        words=tuple(words),
        speakers=tuple(speakers),
        sentence_starts=document.sentence_starts,
        clusters=document.clusters,
        analysis=document.analysis,
    )


def _name_words(document: Document) -> Iterator[_NameWord]:
    """Yield the words in the names of the entities that are called "he" or "she"."""
    for cluster in document.clusters:
        if gender := gender_of_entity(document, cluster):
            phrases = (document.words[slice(*span)] for span in cluster)
            named = [(words, name) for words in phrases if (name := read_name(words))]
            for words, name in sorted(named, key=lambda pair: -len(pair[1].parts)):
                parts = [
                    w for w in words if w.casefold() in name.parts and w.istitle() and len(w) > 2
                ]
                is_surname_alone = name.titles and name.titles[-1] in ("mr", "mrs", "ms", "dr")
                if len(parts) > 1 or (parts and is_surname_alone):
                    yield _NameWord(parts[-1], _SURNAME)
                is_only_name = all(len(other.parts) < 2 for _, other in named)
                if len(parts) > 1 or (parts and is_only_name and not name.titles):
                    yield _NameWord(parts[0], gender)


def gender_of_entity(document: Document, cluster: Cluster) -> str:
    """`masculine` or `feminine` if its pronouns agree on one, and else ""."""
    phrases = (document.phrase(span).lower() for span in cluster)
    genders = Counter(gender_of_word(p) for p in phrases if p in MASCULINE | FEMININE)
    return next(iter(genders)) if len(genders) == 1 else ""


def _other_gender(document: Document, place: int) -> str | None:
    word = document.words[place]
    stem = word.lower().rstrip(".")
    following = "".join(document.words[place + 1 : place + 2]).lower()
    if stem == "her":
        slot = slot_of(GuessedGrammar(document), Span(place, place + 1), is_name=False)
        other = "his" if slot and slot.is_owner else "him"
    elif stem == "his":
        other = (
            "her"
            if following[:1].isalnum() and following not in FUNCTION_WORDS - {"two", "many"}
            else "hers"
        )
    elif (stem in _ALSO_OTHER_WORDS and not word.istitle()) or not (
        other := _PRONOUNS.get(stem) or COUNTERPARTS.get(stem, "")
    ):
        return None
    cased = other.upper() if word.isupper() else other.title() if word.istitle() else other
    return cased + word[len(stem) :]
