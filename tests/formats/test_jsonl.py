import json

import pytest

from spanlink.errors import FileError
from spanlink.formats import read_documents


def read(tmp_path, record):
    (tmp_path / "x.jsonl").write_text("\n" + json.dumps(record))
    return read_documents(tmp_path / "x.jsonl")[0]


def test_the_e2e_coref_layout_counts_words_inclusively(tmp_path):
    record = {
        "doc_key": "nw/wsj_0",
        "sentences": [["Old", "Tom", "left"], ["He", "ran"]],
        "speakers": [["-", "-", "-"], ["Al", "Al"]],
        "clusters": [[[0, 1], [3.0, 3.0]]],
    }
    found = read(tmp_path, record)
    assert found.clusters == (((0, 2), (3, 4)),)
    assert (found.genre, found.speakers) == ("nw", ("", "", "", "Al", "Al"))


@pytest.mark.parametrize("mention", [lambda s, e: [s, e], lambda s, e: {"start": s, "end": e}])
def test_raw_text_counts_characters(tmp_path, mention):
    found = read(
        tmp_path,
        {"text": "🙂 Mira waved.  She left.", "clusters": [[mention(2, 6), mention(15, 18)]]},
    )
    assert [found.phrase(span) for span in found.clusters[0]] == ["Mira", "She"]
    assert found.characters_of(found.clusters[0][1]) == (15, 18)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([1], "expected a JSON object"),
        ({"id": "a"}, 'expected "text", "tokens", "sentences" or "turns"'),
        ({"tokens": ["a"], "Clusters": []}, "must be written 'clusters'"),
        ({"tokens": "a b"}, "tokens must be a list"),
        ({"tokens": ["a"], "clusters": [[[0, 1]]]}, "outside its 1 words"),
        ({"tokens": ["a"], "clusters": [[0, 0]]}, "two whole numbers"),
        ({"text": "a", "clusters": [[[0, 9]]]}, "outside the text"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, record, message):
    with pytest.raises(FileError, match=f"x.jsonl:2: .*{message}"):
        read(tmp_path, record)
