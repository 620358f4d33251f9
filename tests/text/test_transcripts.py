from itertools import groupby

import pytest

from spanlink.text.prose import read_prose


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Ana: I won.\nBen Ott: You did.\nNote: it rained", ["Ana", "Ben Ott", ""]),
        ("[10:02] **Ana**: I won.\n[10:03] **Ben:** Yes", ["Ana", "Ben"]),
        ("Ana: I won.\nRolf Aas (Guest): I lost.", ["Ana", "Rolf Aas"]),
        ("Ann (Sales): I won.\nAnn (Legal): I lost.", ["Ann (Sales)", "Ann (Legal)"]),
        ("Lund, Ida: I won.\nJan van Dam: I lost.", ["Lund, Ida", "Jan van Dam"]),
        ("[SPEAKER_00]: I won.\n[SPEAKER_01]: No", ["SPEAKER_00", "SPEAKER_01"]),
        ("[Ana] I won.\n[Ben] I lost.", ["Ana", "Ben"]),
        ("Ida Lund  0:02\nI won.\n\nSpeaker 2  1:00:05\nI lost.", ["Ida Lund", "Speaker 2"]),
        ("00:00:02 Ida Lund\nI won.\n00:00:05 Bo\nI lost.", ["Ida Lund", "Bo"]),
        ("[12/03/24, 10:02] Ana: I won\nDr. J. Bo (00:12): ok", ["Ana", "Dr. J. Bo"]),
        ("Algernon.  I ate.\n\nMrs. Hale.  [Aside.]  So did I.", ["Algernon", "Mrs. Hale"]),
        ("Jack.  I met\nMiss Prism.  She ran.\n\nLane.  I saw.", ["Jack", "Lane"]),
        ("HAMLET.\nI go.\nGood Horatio.\nFIRST CLOWN.\nI dig.", ["HAMLET", "FIRST CLOWN"]),
        ("NORA\nI go.\n\nTOM\nI stay.\n\nNORA\nWhy?\n\nTOM\nTired.", ["NORA", "TOM"] * 2),
        ("Note: I won.\nWarning: you lost.", []),
        ("Colour: red\nSize: large", []),
        ("Ana: I am the only one.", []),
        ("Yes.  I did.\n\nWell.  You did not.", []),
        ("CHAPTER I.\nI was born.\n\nCHAPTER II.\nI died.", []),
        ("Mr. Smith came. I saw.\n\nDr. Jones came. I left.", []),
        ("INSTALL\nYou run it.\n\nUSAGE\nYou call it.", []),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_labels_give_speakers(text, speakers, line_end):
    found = read_prose("d", text.replace("\n", line_end))
    assert [name for name, _ in groupby(found.speakers)] == speakers
    labels = filter(None, map(found.label_at, range(len(found.words))))
    assert [found.spelled(label) for label in labels] == list(filter(None, speakers))
