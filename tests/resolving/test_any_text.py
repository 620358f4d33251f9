"""What holds for any text, and for text in another language."""

from html import unescape
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlink.text.prose import read_prose
from support import result_of

MARKS = [
    *("Lena", "her", "She", "it", "I", "D.", "Ana:", "HAMLET.", "0:02", "(Guest)", "-", ".", '"'),
    *(" ", "  ", "    ", "\t", "\n", "\n\n", "\r\n", "\r", "\u00ad", "\ufeff", "\u0301", "\x1a"),
    *("```", "~~~", "`", "---", "+++", "# ", "> ", "*", "|", "[", "]", "](", ")", "a: b", "a@b.c"),
    *("<html>", "<p>", "</p>", "<br>", "<script>", "</script>", "<!--", "-->", "<", ">", "<!["),
    *("&amp;", "&nbsp;", "&shy;", "&#10;", "&#1;", "&", "-\n", "https://a.b/c"),
]
TEXTS = st.lists(st.sampled_from(MARKS) | st.text(max_size=3), max_size=40).map("".join)


def letters(text):
    return "".join(filter(str.isalnum, text))


@given(TEXTS)
@settings(max_examples=1500)
def test_offsets_point_at_their_words(text):
    found = read_prose("d", text)
    ends = [0, *chain(*found.offsets), len(text)]
    assert ends == sorted(ends)
    for word, (start, end) in zip(found.words, found.offsets, strict=True):
        written = text[start:end]
        assert word.strip()
        if word != written:
            assert {"&", "\u00ad", "\u2060", "\n", "\r"} & set(written)
            assert letters(word) == letters(unescape(written))


@given(text=TEXTS)
def test_resolved_text_is_the_input_but_for_its_edits(tiny, text):
    result = tiny(text)
    assert all(text[m.start : m.end] == m.text for cluster in result.clusters for m in cluster)
    for edit in reversed(result.edits):
        text = text[: edit.start] + edit.text + text[edit.end :]
    assert result.resolved_text == text


@given(TEXTS.filter(lambda text: not {*"[]"} & {*text}))
def test_a_text_without_edits_comes_back_as_it_was(text):
    assert result_of(text).resolved_text.encode() == text.encode()


@pytest.mark.parametrize(
    ("marked", "language"),
    [
        ("[1 Jan] woont in Gent. Jan is [1 her] en der bekend.", "nl"),
        ("[1 Ana] perdió su mapa en la ciudad, y yo no lo [1 he] visto todavía.", "es"),
        ("[1 Marco] ha perso la mappa, e i suoi amici cercano [1 it] in tutta la città.", "it"),
    ],
)
def test_text_in_another_language_gets_no_edits(marked, language):
    result = result_of(marked)
    assert result.find_edits(min_score=0) == []
    assert [chunk.text for chunk in result.chunks(3)][-1] in result.text
    assert result.to_dict()["language"] == result.language == language


@pytest.mark.parametrize("name", ["Lena", "Wojciech Szczęsny", "José Núñez"])
def test_foreign_names_leave_a_text_english(name):
    result = result_of(f"[1 {name}] lost [1 her] map.")
    assert result.language == "en"
    assert len(result.edits) == 1


def test_each_foreign_text_gets_its_warning(tiny, caplog):
    text = "Ana perdió su mapa en la ciudad, y nadie lo ha visto todavía."
    assert [result.language for result in tiny.pipe([text, "", text])] == ["es", "en", "es"]
    assert caplog.text.count("in another language (es)") == 2
