"""Words as a reader sees them: character references decoded, and broken words rejoined."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from spanlink.document import Span
from spanlink.text.words import PLAIN

_REFERENCE = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(?P<name>[A-Za-z]\w{1,31}));"
_LINE_BREAK = r"[ \t]*+\r{0,2}\n[ \t]*+"
_WRITTEN_OTHERWISE = re.compile(
    rf"(?P<reference>{_REFERENCE})"
    rf"|[\u00ad\u2060](?:{_LINE_BREAK}(?=\w))?"
    rf"|(?P<hyphen>[-\u2010])(?<=\w.){_LINE_BREAK}(?=\w)"
)
_COMPOUND = re.compile(r"\w+(?:-\w+)*")
_LONGEST_WORD = 60


class Spelling:
    """The changes that turn a text into what a reader sees, and the way back to its offsets."""

    def __init__(self, prose: str) -> None:
        """`prose` is the text with its markup and its code blanked."""
        self._changes = list(_changes_in(prose))
        self._places: list[int] = []  # of each change's character as seen, or of the one before it
        self._shifts = [0]  # how much shorter the text is after each
        for (start, end), new in self._changes:
            self._places.append(start - self._shifts[-1] + len(new) - 1)
            self._shifts.append(self._shifts[-1] + end - start - len(new))

    def applied_to(self, text: str, *, plainly: bool = False) -> str:
        """The text as a reader sees it. `plainly` decodes into the splitter's own characters."""
        parts, position = [], 0
        for (start, end), new in self._changes:
            parts += [text[position:start], new.translate(PLAIN) if plainly else new]
            position = end
        return "".join([*parts, text[position:]])

    def as_written(self, words: list[Span]) -> list[Span]:
        """For each word that a reader sees, the characters of the text that give it."""
        return list(map(self._written, words)) if self._changes else words

    def _written(self, seen: Span) -> Span:
        start = seen.start + self._shifts[bisect_left(self._places, seen.start)]
        last = bisect_right(self._places, seen.end - 1)
        # What is dropped after the last character belongs to no word.
        while last and self._places[last - 1] == seen.end - 1 and not self._changes[last - 1][1]:
            last -= 1
        return Span(start, seen.end + self._shifts[last])

    def as_seen(self, position: int) -> int:
        """Where a place in the text lies after the changes."""
        n_before = bisect_right(self._changes, position, key=lambda change: change[0].end)
        return position - self._shifts[n_before]


def _changes_in(prose: str) -> Iterator[tuple[Span, str]]:
    """Each run of characters that a reader sees as one character, or not at all."""
    counts = Counter[str]()
    for found in _WRITTEN_OTHERWISE.finditer(prose):
        start, end = found.span()
        if found["reference"]:
            if not found["name"] or f"{found['name']};" in html5:
                yield Span(start, end), unescape(found[0])[:1].strip("\u00ad\u2060")
        elif found["hyphen"]:
            counts = counts or Counter(_COMPOUND.findall(prose.lower()))
            left = _COMPOUND.findall(prose[max(0, start - _LONGEST_WORD) : start])[-1]
            right = _COMPOUND.findall(prose[end : end + _LONGEST_WORD])[0]
            if right not in ("and", "or"):  # "pre- and post-war"
                yield Span(start + 1 if _is_compound(left, right, counts) else start, end), ""
        else:
            yield Span(start, end), ""


def _is_compound(left: str, right: str, counts: Counter[str]) -> bool:
    """Whether the hyphen at a line's end is the word's own. The text's other words may tell."""
    if not (left.isalpha() and right.isalpha() and (right.islower() or (left + right).isupper())):
        return True  # "mother-in-law", "COVID-19", "Lloyd-Webber"
    left, right = left.lower(), right.lower()
    if counts[left + right]:
        return False
    return bool(counts[f"{left}-{right}"]) or min(counts[left], counts[right]) > 1
