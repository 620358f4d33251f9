"""Turns that a text marks itself, as transcripts, chat logs and plays do."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from spanlink.document import Span
from spanlink.text.lexicon import FIRST_PERSON, FUNCTION_WORDS, PARTICLES, SECOND_PERSON, listed
from spanlink.text.tokens import is_title

_CLOCK = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:[ \u202f]?[AaPp][Mm]\b)?"
_TIME = rf"[\[(]?(?:\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}},? )?{_CLOCK}(?: ?-+>? ?{_CLOCK})?[\])]?"
_WORD = r"[\w'#-]{1,30}+(?:\.(?=[ \w]\w|\w?\.?:))?"
_NAME = rf"(?P<name>KNOWN|(?=[^\W\d_]){_WORD}(?:,? ?(?<=[ .]){_WORD}){{0,3}}?)"
_LABELLED = rf"^[ \t]*+(?P<time>{_TIME}[ \t]++(?:- )?)?(?P<bracket>\[)?{_NAME}(?(bracket)\])"
_ASIDE = r"(?: ?(?P<aside>[(\[](?!\d+:)[^()\[\]\n]{1,60}[)\]]))?"
_LINE_END = r"(?=[ \t\r]*+\n)"
# What may follow the name, by the kind of label.
_ENDINGS = {
    "colon": rf"(?:[ \t]++{_TIME})? {{0,3}}(?P<mark>:)(?=\s)",  # "Ana: …", "[Ana]: …"
    "time": rf"(?(time)|[ \t]++{_TIME}){_LINE_END}",  # "Ana  0:02", "0:02 Ana"
    "full stop": r"(?P<mark>\.)(?=\s)",  # "Ana.  …", "ANA."
    "bare": rf"(?(bracket)(?=\s)|{_LINE_END})",  # "[Ana] …", "ANA"
}
_HEADINGS = listed(
    "note notes nb ps warning caution important tip hint example summary abstract title subject "
    "from to cc date time location source sources update edit reference references keywords "
    "background methods results conclusion conclusions step figure table topic agenda attendees "
    "introduction chapter part section book act scene enter exit exeunt"
)
_REPLIES = listed("yes well oh okay ok sure right fine maybe thanks please sorry hello hi")
_MAX_MEAN_LENGTH = 4000  # of a turn. In wrapped prose, a line here and there looks like a label


class Turn(NamedTuple):
    start: int  # in characters
    speaker: str


class Label(NamedTuple):
    """The opening of a turn, in characters."""

    start: int
    end: int
    name: Span  # empty after a heading such as `Note:`
    skipped: list[Span]  # its times and brackets, which are no words
    ends_sentence: bool


def find_labels(text: str, known: Collection[str] = ()) -> list[Label]:
    """The labels of a text's turns, in order.

    There are none unless two people speak and one says "I" or "you", or the speakers are `known`.
    """
    words = set(re.findall(r"\w+", text))
    if not (known or any(word.lower() in FIRST_PERSON | SECOND_PERSON for word in words)):
        return []
    # A text marks its turns in one way, so the kind of label that opens the most lines wins.
    readings = (_read(text, kind, known, words) for kind in (["colon"] if known else _ENDINGS))
    return max(readings, key=len)


def _read(text: str, kind: str, known: Collection[str], words: set[str]) -> list[Label]:
    spelled_out = "|".join(map(re.escape, sorted(known, key=len, reverse=True))) or "(?!)"
    pattern = (_LABELLED + _ASIDE + _ENDINGS[kind]).replace("KNOWN", spelled_out)
    found = [
        match
        for match in re.finditer(pattern, text, re.MULTILINE)
        if match["name"] in known or _may_be_name(match["name"])
    ]
    if len(found) * _MAX_MEAN_LENGTH < len(text) and not known:
        return []
    speakers = {
        name
        for name, count in Counter(match["name"] for match in found).items()
        # A role like "Doctor" is a common word too, but it speaks more than once.
        if name.split()[0].lower() not in _HEADINGS and (count > 1 or name.lower() not in words)
    }
    if kind in ("full stop", "bare"):
        found = _set_alike([m for m in found if m["name"] in speakers and _stands_out(m["name"])])
        speakers = {match["name"] for match in found} if _is_play(text, found) else set()
    labels = list(_labels(found, speakers.union(known), kind))
    names = {text[slice(*label.name)] for label in labels} - {""}
    return labels if known or len(names) > 1 else []


def _may_be_name(name: str) -> bool:
    first, *others = name.split()
    is_clause = first.endswith(",") and first[:-1].lower() in FUNCTION_WORDS
    others = [word for word in others if word not in PARTICLES]
    return not is_clause and not any(word[0].islower() for word in (first, *others))


def _stands_out(name: str) -> bool:
    """Whether a name without a colon is more than a short sentence, or the title of another."""
    is_sentence = "," in name or name.split()[-1].lower() in FUNCTION_WORDS | _REPLIES
    return not (is_sentence or is_title(f"{name}."))


def _set_alike(found: list[re.Match[str]]) -> list[re.Match[str]]:
    """The labels that are set as most are: in capitals, or after a blank line.

    The others are lines of a speech that happen to begin with a name.
    """

    def is_in_capitals(match: re.Match[str]) -> bool:
        return match["name"].isupper()

    def opens_paragraph(match: re.Match[str]) -> bool:
        before = match.string[max(0, match.start() - 100) : match.start()]
        return not before.removesuffix("\n").rpartition("\n")[2].strip()

    for is_usual in (is_in_capitals, opens_paragraph):
        if 2 * len(usual := list(filter(is_usual, found))) > len(found):
            found = usual
    return found


def _is_play(text: str, found: Sequence[re.Match[str]]) -> bool:
    """Whether labels without a colon open half of the paragraphs, and are no chance.

    They are none if speakers return, or if all are set off: by brackets, or by capitals or two
    spaces along with their full stop.
    """
    counts = Counter(match["name"] for match in found)
    n_returns = sum(count for count in counts.values() if count > 1)
    are_set_off = all(
        match["bracket"]
        or (match[0][-1] == "." and match["name"].isupper())
        or (match[0][-1] == "." and text.startswith(("  ", "\t"), match.end()))
        for match in found
    )
    n_paragraphs = len(re.findall(r"\n[ \t\r]*+\n\s*+(?=\S)", text)) + 1
    n_openings = n_paragraphs if n_paragraphs > 1 else text.count("\n") / 10
    return 2 * len(found) >= n_openings and (are_set_off or 2 * n_returns > len(found))


def _labels(found: Sequence[re.Match[str]], speakers: set[str], kind: str) -> Iterator[Label]:
    # An aside in capitals is part of a name only where it tells two people apart: "Ann (Sales)".
    asides = defaultdict(set)
    for match in found:
        if match["aside"] and match["aside"][1:-1].istitle():
            asides[match["name"]].add(match["aside"])
    for match in found:
        (start, end), name = match.span(), Span(*match.span("name"))
        last = match.end("aside") if match["aside"] else name.end
        skipped = [Span(start, name.start), Span(last, end - bool(match.groupdict().get("mark")))]
        if match["aside"] and len(own := asides[match["name"]]) > 1 and match["aside"] in own:
            name = Span(name.start, last)
        if match["name"] not in speakers:
            name, skipped = Span(start, start), []
        yield Label(start, end, name, skipped, ends_sentence=kind != "colon")
