"""Chunks, given the clusters."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlink import SpanlinkError
from support import result_of

STORY = "[1 Ann] had [2 a key].\n\n[1 She] lost [2 it]. [1 She] wept. A very long one ends."
MANUAL = """# Guide

## Install

Run the installer.

```
make install
```

## Uninstall ##

Delete the folder. Then restart.

Notes
=====

None yet.
"""


def texts_of(chunks):
    return [chunk.text for chunk in chunks]


def test_a_chunk_names_each_entity_once_and_lists_the_named_ones():
    chunks = result_of(STORY).chunks(max_words=7)
    assert texts_of(chunks) == [
        "Ann had a key.",
        "Ann lost the key. She wept.",
        "A very long one ends.",
    ]
    assert [chunk.entities for chunk in chunks] == [["Ann"], ["Ann"], []]
    assert [(edit.start, edit.text) for edit in chunks[1].edits] == [(16, "Ann"), (25, "the key")]


def test_the_index_text_adds_even_unsure_names_to_the_chunks_own_words():
    _, chunk, _ = result_of(STORY, probability=0.6).chunks(max_words=7)
    assert chunk.text == "She lost it. She wept."
    assert chunk.index_text == "She lost it. She wept.\n" * 2 + "Ann\na key"


def test_the_index_text_has_an_entitys_other_names_too():
    result = result_of("[1 Mark Twain] wrote. [1 Samuel Clemens] sailed. [1 He] died.")
    assert result.chunks(max_words=1)[2].index_text.splitlines()[2:] == [
        "Mark Twain",
        "Samuel Clemens",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_heading_opens_its_own_section_and_code_stays_with_the_one_before(line_end):
    chunks = result_of(MANUAL.replace("\n", line_end)).chunks()
    assert [(" ".join(chunk.text.split()), chunk.headings) for chunk in chunks] == [
        ("# Guide ## Install Run the installer. ``` make install ```", ["Guide", "Install"]),
        ("## Uninstall ## Delete the folder. Then restart.", ["Guide", "Uninstall"]),
        ("Notes ===== None yet.", ["Notes"]),
    ]


def test_a_later_chunk_of_a_section_is_indexed_with_its_headings():
    chunk = result_of(MANUAL).chunks(max_words=1)[2]
    assert chunk.text == "Then restart."
    assert chunk.index_text == "Then restart.\n" * 2 + "Guide\nUninstall"


def test_a_web_page_has_headings_too():
    page = "<html><h1>Bees</h1><p>They fly.</p><h2>Hives <i>and</i> wax</h2><p>It melts.</p></html>"
    chunks = result_of(page).chunks()
    assert [chunk.headings for chunk in chunks] == [["Bees"], ["Bees", "Hives and wax"]]
    assert chunks[1].text.startswith("<h2>")


def test_a_chunk_has_the_speakers_of_its_turns():
    chunks = result_of("Ida: I wrote it. It is long.\nOmar: I read it.").chunks(max_words=6)
    assert [chunk.speakers for chunk in chunks] == [["Ida"], ["Ida"], ["Omar"]]
    assert chunks[1].index_text == "It is long.\n" * 2 + "Ida"


def test_chunks_overlap_by_whole_sentences_and_never_across_a_heading():
    result = result_of("One ran. Two sat. Six hid. Ten ate.\n\n# End\n\nAll left.")
    assert texts_of(result.chunks(max_words=6, overlap=3)) == [
        *("One ran. Two sat.", "Two sat. Six hid.", "Six hid. Ten ate."),
        "# End\n\nAll left.",
    ]


def test_a_users_length_measures_the_text_with_its_edits():
    result = result_of("[1 Maximiliane Oberhauser] came here. [1 She] sat. We ate. We left.")
    chunks = result.chunks(36, length=len)
    assert texts_of(chunks)[1:] == ["Maximiliane Oberhauser sat. We ate.", "We left."]


@given(st.lists(st.integers(1, 6), min_size=1, max_size=30), st.integers(1, 20), st.integers(0, 19))
def test_each_chunk_is_as_long_as_it_may_be(lengths, max_words, overlap):
    overlap %= max_words
    result = result_of(" ".join("Go" + " on" * (n - 1) + "!" for n in lengths))
    chunks = result.chunks(max_words, overlap=overlap)

    def size(start, end):
        return len(result.text[start:end].replace("!", " !").split())

    assert (chunks[0].start, chunks[-1].end) == (0, len(result.text))
    assert all(size(c.start, c.end) <= max_words or c.text.count("!") == 1 for c in chunks)
    for one, other in pairwise(chunks):
        assert one.start < other.start <= one.end + 1 < other.end
        assert size(other.start, one.end) <= overlap
        assert size(one.start, result.text.index("!", one.end) + 1) > max_words


def test_a_users_splitter_may_cut_anywhere():
    result = result_of(STORY)
    assert result.chunk(16, 28).text == "Ann lost the key."
    assert result.chunk(17, 26).text == "he lost i"
    assert (result.chunk(3, 3).text, result_of("").chunk(0, 0).entities) == ("", [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.chunk(5, 500), "within the text's"),
        (lambda result: result.chunk(1.5, 3), "not from 1.5"),
        (
            lambda result: result.chunks(10, overlap=10),
            "overlap must be a whole number from 0 to 9",
        ),
        (lambda result: result.chunks(length=512), "length must be a function"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(SpanlinkError, match=message):
        call(result_of(STORY))
