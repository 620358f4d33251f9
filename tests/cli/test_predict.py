import io
import json
from pathlib import Path

import pytest

from spanlink.corpora import load_split
from spanlink.formats import read_documents, write_documents

STORY = load_split("sample", "train")[0]
TEXT = " ".join(STORY.words)


@pytest.fixture
def predict(spanlink, tiny_model, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        return spanlink("predict", "--model", tiny_model, "--precision", "float32", *arguments)

    return run


@pytest.mark.parametrize("ending", ["jsonl", "conll", "conllu"])
def test_predictions_read_back_as_documents(predict, ending):
    write_documents([STORY], "story.jsonl")
    assert predict("story.jsonl", "--format", ending, "--output", f"out.{ending}").status == 0
    assert read_documents(f"out.{ending}")[0].clusters == STORY.clusters


def test_offsets_count_the_files_own_line_ends(predict):
    text = TEXT.replace(" . ", " .\r\n")
    Path("story.txt").write_bytes(text.encode("utf-16"))
    line = json.loads(predict("--format", "jsonl", "story.txt").out)
    assert (line["id"], line["text"]) == ("story.txt", text)
    assert all(text[m["start"] : m["end"]] == m["text"] for c in line["clusters"] for m in c)
    assert {sum(m["representative"] for m in cluster) for cluster in line["clusters"]} == {1}


def test_standard_input_and_the_formats_for_reading(predict):
    hostile = f"{TEXT} \x1b[2J [bold]<b>".encode()
    shown = predict(stdin=hostile).out
    assert ("]1" in shown, "\x1b" in shown, "[bold]" in shown) == (True, False, True)
    page = predict("-", "--format", "html", stdin=hostile).out
    assert ("<mark" in page, "<b>" in page) == (True, False)
    resolved = predict("--format", "resolved", "--pronouns-only", stdin=TEXT.encode()).out
    assert resolved.startswith(STORY.words[0])
    assert resolved.strip() != TEXT


def test_a_bad_record_or_file_stops_no_other(predict):
    Path("texts/deep").mkdir(parents=True)
    Path("texts/a.jsonl").write_bytes(
        '{"text": "é"}\n{"text": 2\n'.encode() + b'\xff\n{"tokens": []}'
    )
    Path("texts/b.txt").write_bytes(b"\x00\x00\x00\x01")
    Path("texts/deep/c.md").write_text("")
    result = predict("texts", "absent.txt", "--format", "jsonl")
    ids = [json.loads(line)["id"] for line in result.out.splitlines()]
    assert (result.status, ids) == (1, ["a-1", "a-4", "texts/deep/c.md"])
    for place in ("a.jsonl:2: not valid JSON", "a.jsonl:3: not valid utf-8", "b.txt", "absent.txt"):
        assert place in result.err


def test_json_lines_on_standard_input(predict):
    lines = b'{"id": "x", "turns": [{"speaker": "A", "text": "Hi"}]}\n{"tokens": ["Yes"]}\n'
    out = predict("--input-format", "jsonl", "--format", "jsonl", stdin=lines).out
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["Hi", "Yes"]


def test_an_input_is_never_overwritten(predict):
    Path("a.txt").write_text("Mine.")
    assert "also an input" in predict("a.txt", "--output", "./a.txt").err
