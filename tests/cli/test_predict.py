import csv
import gzip
import io
import json
import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from pyarrow import Table, parquet

from spanlink.corpora import load_split
from spanlink.formats import read_documents, write_documents
from spanlink.formats.reading import Reading
from spanlink.formats.sources import read_sources
from spanlink.writing import write_text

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
    for stem, options in (("given", ["--format", ending]), ("by-name", [])):
        assert predict("story.jsonl", *options, "--output", f"{stem}.{ending}").status == 0
        assert read_documents(f"{stem}.{ending}")[0].clusters == STORY.clusters


@pytest.mark.parametrize(
    ("arguments", "sign"),
    [(["out.HTML"], "<mark"), (["out.txt"], "]1"), (["out.html", "--format", "text"], "]1")],
)
def test_the_outputs_name_chooses_a_format_unless_one_is_given(predict, arguments, sign):
    assert predict("--output", *arguments, stdin=TEXT.encode()).status == 0
    assert sign in Path(arguments[0]).read_text()


@pytest.mark.parametrize("name", ["out.jsonl.gz", "out.ndjson", "out.v4_conll", "out.conllu.GZ"])
def test_an_output_is_read_back_as_what_its_name_says(predict, name):
    for _ in range(2):  # the second replaces the first
        assert predict("--output", name, stdin=TEXT.encode()).status == 0
    assert predict("--output", "plain.jsonl", stdin=TEXT.encode()).status == 0
    ((written,), (plain,)) = read_documents(name), read_documents("plain.jsonl")
    assert written.clusters == plain.clusters != ()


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
    Path("texts/a.jsonl").write_bytes(b'{"text": "a"}\n{"text": 2\n[]\n{"tokens": []}')
    Path("texts/b.txt").write_bytes(b"\x00\x00\x00\x01")
    Path("texts/deep/c.md").write_text("")
    result = predict("texts", "absent.txt", "--format", "jsonl")
    ids = [json.loads(line)["id"] for line in result.out.splitlines()]
    assert (result.status, ids) == (1, ["a-1", "a-4", "texts/deep/c.md"])
    for place in ("a.jsonl:2: not valid JSON", "a.jsonl:3: expected a JSON", "b.txt", "absent.txt"):
        assert place in result.err


def test_json_lines_on_standard_input(predict):
    lines = b'{"id": "x", "turns": [{"speaker": "A", "text": "Hi"}]}\n{"tokens": ["Yes"]}\n'
    out = predict("--input-format", "jsonl", "--format", "jsonl", stdin=lines).out
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["Hi", "Yes"]


def test_an_input_is_never_overwritten_and_an_old_output_outlives_a_failure(predict, monkeypatch):
    write_text(mine := Path("notes/a.txt"), "Mine.")
    for arguments in (["notes/a.txt"], ["notes"]):
        assert "also an input" in predict(*arguments, "--output", "./notes/a.txt").err
    assert "is a folder" in predict("notes", "--output", ".").err
    Path("b.docx").write_text("PK")
    assert "word processor" in predict("b.docx", "--output", mine).err
    assert mine.read_text() == "Mine."


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_the_shells_redirections(tiny, tiny_model, shared_cache):
    Path("a.txt").write_text(TEXT)
    command = f"{sys.executable} -m spanlink predict --model {tiny_model}"
    for ending, message in (
        ("--output a.txt < a.txt", "also an input"),
        ("a.txt >> a.txt", "also an input"),
        ("a.txt > /dev/full", "No space left"),
    ):
        done = subprocess.run(f"{command} {ending}", shell=True, capture_output=True, text=True)
        assert (done.returncode, message in done.stderr, done.stderr.count("\n")) == (1, True, 1)
    assert Path("a.txt").read_text() == TEXT


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.jsonl", "t.json", "t.parquet"])
def test_the_other_fields_of_a_table_pass_through(predict, name):
    body = TEXT.replace(" . ", ' , "so" .\n', 1)
    rows = [
        {"key": "a", "Body": body, "question": "Who?"},
        {"key": "b", "Body": None, "question": ""},
    ]
    if ".csv" in name or ".tsv" in name:
        with (gzip.open if ".gz" in name else open)(name, "wt", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter="\t" if ".tsv" in name else ",")
            writer.writeheader()
            writer.writerows(rows)
        assert "--text-field" in predict(name).err
    elif name == "t.parquet":
        parquet.write_table(
            Table.from_pylist([row | {"day": date(2020, 1, 2)} for row in rows]), name
        )
    else:
        lines = [json.dumps(row).replace("null", "NaN") for row in rows]
        Path(name).write_text("\n".join(lines) if name == "t.jsonl" else f"[{','.join(lines)}]")
    result = predict(name, "--text-field", "Body", "--id-field", "key", "--format", "jsonl")
    first, second = map(json.loads, result.out.splitlines())
    assert (first["id"], first["text"], first["fields"]["question"]) == ("a", body, "Who?")
    assert len(first["entities"]) == len(first["clusters"]) > 0
    assert (result.status, second["text"], second["clusters"]) == (0, "", [])
    assert "Missing" in predict(name, "--text-field", "Missing").err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana>I <i>won</i>.\n\n"
            "00:02.000 --> 00:03.000\n<v Ben>I saw.",
        ),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nAna: I won.\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\n- Ben: I saw.\n",
        ),
    ],
)
def test_subtitles_are_read_as_turns(name, content):
    Path(name).write_text(content, newline="\r\n")
    (found,) = read_sources([Path(name)], None, Reading(language="en"))
    assert (found.text, found.speakers[::5]) == ("Ana: I won.\nBen: I saw.", ("Ana", "Ben"))


def test_chunks_with_known_names(predict):
    Path("names.txt").write_text(f"The Keeper, {STORY.words[0]}\n\nZed\n")
    Path("a.jsonl").write_text(json.dumps({"text": TEXT, "question": "Who?"}))
    out = predict(
        "a.jsonl", "--format", "chunks", "--max-words", "30", "--entities", "names.txt"
    ).out
    chunks = list(map(json.loads, out.splitlines()))
    assert [chunk["chunk"] for chunk in chunks][:2] == [0, 1]
    assert (chunks[0]["entities"][0], chunks[1]["fields"]) == ("The Keeper", {"question": "Who?"})


def test_json_lines_of_tokenised_input_are_scored_against_it(predict, spanlink):
    write_documents([replace(STORY, words=(*STORY.words[:-1], "well-worn"), part=2)], "key.conll")
    predict("key.conll", "--format", "jsonl", "--output", "out.jsonl")
    assert json.loads(spanlink("score", "key.conll", "out.jsonl", "--json").out)["conll"] > 90


def test_an_escape_code_in_a_message_is_text(predict):
    result = predict("absent\x1b[2J.txt")
    assert ("absent" in result.err, "\x1b" in result.err) == (True, False)
