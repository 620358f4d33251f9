from pathlib import Path

import pytest

from spanlink.errors import FileError
from spanlink.formats.reading import Reading
from spanlink.formats.sources import read_sources


def read(content, name="a.vtt"):
    Path(name).write_text(content)
    (document,) = read_sources([Path(name)], None, Reading(language="en"))
    return document


def vtt(*cues):
    times = (f"00:00:0{n}.000 --> 00:00:0{n + 1}.000 align:start" for n in range(9))
    return "WEBVTT\nKind: captions\n\n" + "".join(map("{}\n{}\n\n".format, times, cues))


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        ([" \nthe<00:00:00.500><c> mayor</c>", "spoke"], "the mayor\nspoke"),
        (["the mayor spoke", "the mayor spoke\nand she left"], "the mayor spoke\nand she left"),
        ([" \nshe won", "she won\n ", "she won\nagain", "again\n "], "she won\nagain"),
        (["No.", "No."], "No.\nNo."),
        (["-5 degrees is cold.", "- Yes.\n-No."], "-5 degrees is cold.\nYes.\nNo."),
        (["It is x<y and y>z, a<b and b>c."], "It is x<y and y>z, a<b and b>c."),
        (["<i>AT&amp;T</i> won.\n\nIt grew."], "AT&T won.\nIt grew."),
        (["", "Hi\n\nNOTE for\nme"], "Hi"),
    ],
)
def test_a_cues_text_is_read_once_and_whole(cues, text):
    assert read(vtt(*cues)).text == text


def test_teams_cues_have_ids_and_short_times():
    cue = "3f-a/1{0}-0\n0:0:{0}.5 --> 0:0:{0}.90\n<v {1}>Done.</v>\n\n".format
    found = read("WEBVTT\n\n" + cue(1, "Lund, Ida (Guest)") + cue(2, "Bo"))
    assert found.text == "Lund, Ida (Guest): Done.\nBo: Done."
    assert set(found.speakers) == {"Lund, Ida (Guest)", "Bo"}


def test_zoom_names_each_cues_speaker():
    assert set(read(vtt("ida lund: Done.", "iPhone (2): Good.")).speakers) == {
        "ida lund",
        "iPhone (2)",
    }


def test_srt_needs_no_blank_line_between_cues():
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n".format
    assert read(cue(1, "{\\an8}Hi") + cue(2, "1984"), "a.srt").text == "Hi\n1984"


def test_bad_times_are_named():
    with pytest.raises(FileError, match=r"a\.vtt:4: .*expected a cue's times"):
        read(vtt("Hi").replace("00:00:00.000", "00:00:0x"))
