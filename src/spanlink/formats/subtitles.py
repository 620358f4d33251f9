"""WebVTT and SRT as a transcript: a line for each cue, with `Name:` where a voice begins."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spanlink.document import Document
from spanlink.errors import FileError
from spanlink.text.prose import read_prose

_TIME = r"(?:\d+:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
_TIMES = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?!\S).*")
_BAD_TIMES = re.compile(r"[\d:.,]*\d:\S* *-+ ?> *\d.*")
_OTHER_BLOCK = re.compile(r"WEBVTT\b.*|NOTE(?:\s.*)?|STYLE|REGION")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s+([^<>]+)>")
_TAG = re.compile(
    rf"</?(?:[cibuv]|ruby|rt)(?:\.[^\s<>]+)?>|</?(?:font|lang)\b[^<>]*>|<{_TIME}>|\{{\\[^{{}}]*\}}",
    re.IGNORECASE,
)
_SPEAKER_CHANGE = re.compile(r"^(?:-(?![\d.-])|>>)\s*")
_LABEL = re.compile(r"([^:]{1,60}):\s")


class _Line(NamedTuple):
    voice: str
    text: str


def read_subtitles(name: str, content: str, language: str) -> Document:
    cues = [lines for payload in _payloads(name, content) if (lines := list(_lines_of(payload)))]
    transcript, voice = [], ""
    for cue in _without_rolling(cues):
        for line in cue:
            is_new = line.voice and line.voice != voice
            transcript.append(f"{line.voice}: {line.text}" if is_new else line.text)
            voice = line.voice or voice
    speakers = {line.voice for cue in cues for line in cue if line.voice}
    # Zoom has no voices, but opens each cue with its speaker's name, however that is spelled.
    labels = [found[1] for cue in cues if (found := _LABEL.match(cue[0].text))]
    if not speakers and len(labels) > max(1, 0.8 * len(cues)):
        speakers = set(labels)
    return read_prose(name, "\n".join(transcript), language=language, speakers=speakers)


def _payloads(name: str, content: str) -> list[list[str]]:
    """The lines of each cue's text. A stray blank line within a cue loses none of them."""
    lines = [line.strip() for line in re.split(r"\r\r?\n|\r|\n", content)]
    is_vtt = content.lstrip().startswith("WEBVTT")
    payloads: list[list[str]] = [[]]
    is_other_block, filled = False, [n for n, line in enumerate(lines) if line]
    for number, following in zip(filled, [*filled[1:], None], strict=False):
        line, opens_block = lines[number], not number or not lines[number - 1]
        follows_times = number > 1 and bool(_TIMES.fullmatch(lines[number - 2]))
        if opens_block:
            is_other_block = is_vtt and not follows_times and bool(_OTHER_BLOCK.fullmatch(line))
        precedes_times = following == number + 1 and bool(_TIMES.fullmatch(lines[number + 1]))
        is_identifier = precedes_times and (opens_block or line.isdecimal())
        if _TIMES.fullmatch(line):
            payloads.append([])
            is_other_block = False
        elif _BAD_TIMES.fullmatch(line):
            cause = f"not valid WebVTT or SRT: expected a cue's times, found {line[:60]!r}"
            raise FileError(name, cause, number + 1)
        elif not (is_other_block or is_identifier):
            payloads[-1].append(line)
    if len(payloads) == 1 and payloads[0]:
        raise FileError(name, "not valid WebVTT or SRT: no line has a cue's times")
    return payloads


def _lines_of(payload: Sequence[str]) -> Iterator[_Line]:
    first, *voiced = _VOICE.split("\n".join(payload))
    for voice, text in zip(["", *voiced[::2]], [first, *voiced[1::2]], strict=True):
        for line in html.unescape(_TAG.sub("", text)).split("\n"):
            if line := _SPEAKER_CHANGE.sub("", line.strip()):
                yield _Line(" ".join(html.unescape(voice).split()), line)


def _without_rolling(cues: Sequence[list[_Line]]) -> list[list[_Line]]:
    """The cues without the lines that they carry over, if the captions roll up as YouTube's do.

    In other captions, a cue that repeats the one before it was said twice.
    """
    carried = [0, *(_n_carried(*pair) for pair in pairwise(cues))]
    n_rolling = sum(0 < n < len(cue) for n, cue in zip(carried, cues, strict=False))
    if not n_rolling or 5 * n_rolling < len(cues) - 1:
        return list(cues)
    return [cue[n:] for n, cue in zip(carried, cues, strict=True)]


def _n_carried(before: list[_Line], cue: list[_Line]) -> int:
    """How many of a cue's first lines are the last of the cue before it. A screen shows few."""
    return next((n for n in (4, 3, 2, 1) if n <= len(cue) and before[-n:] == cue[:n]), 0)
