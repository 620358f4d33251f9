"""Records, tables and folders, as `predict` reads them: nothing vanishes without a message."""

import json
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from spanlink.formats import read_documents
from spanlink.formats.reading import Reading
from spanlink.formats.sources import read_sources

NAMES = ["Zoë", "Ren\udce9", "José", "Søren"]  # the second ends in the lone byte 0xE9


@pytest.fixture
def predict(spanlink, tiny, tiny_model, shared_cache):
    def run(*arguments):
        result = spanlink("predict", "--model", tiny_model, "--format", "jsonl", *arguments)
        result.records = list(map(json.loads, result.out.splitlines()))
        result.texts = [record["text"] for record in result.records]
        return result

    return run


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode(errors="surrogateescape"))


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", "".join(f'{{"text": "{name}"}}\n' for name in NAMES), 2),
        ("a.json", "[\n" + ",\n".join(f'{{"text": "{name}"}}' for name in NAMES) + "]", 3),
        ("a.csv", "n,text\n" + "".join(f"1,{name}\n" for name in NAMES), 3),
        ("a.conll", "".join(f"#begin document\n{name}\t-\n#end document\n" for name in NAMES), 5),
        ("a.conllu", "".join(f"# newdoc\n1\t{n}" + "\t_" * 8 + "\n\n" for n in NAMES), 5),
    ],
)
def test_a_stray_byte_costs_only_its_record(predict, name, content, line):
    write(name, content)
    result = predict(name, *(["--text-field", "text"] if name == "a.csv" else []))
    assert result.texts == ["Zoë", "José", "Søren"]
    assert f"{name}:{line}: not valid UTF-8" in result.err
    assert result.status == 1


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'n\ttext\n1\t"Go, he said\n2\tNo\n3\tStay"\n', ['"Go, he said', "No", 'Stay"']),
        ("a.tsv", 'text\tn\n"Go\t1\nNo\t2\nStay"\t3\n', ['"Go', "No", 'Stay"']),
        ("a.tsv", 'n\ttext\n1\t"Go\nnow"\n2\tNo\n', ["Go\nnow", "No"]),
        ("a.csv", "text\nHi\ntext\nBye\n", ["Hi", "text", "Bye"]),
        ("a.csv", "Export of May\nn,text\n1,Hi\n", ["Hi"]),
    ],
)
def test_no_row_vanishes(predict, name, content, texts):
    write(name, content)
    assert predict(name, "--text-field", "text").texts == texts


def test_a_repeated_column_keeps_its_cells(predict):
    write("a.csv", "note,text,note,,Note\na,Hi,b,c,d\n")
    (record,) = predict("a.csv", "--text-field", "text").records
    assert list(record["fields"].values()) == ["a", "b", "c", "d"]


def test_a_repeated_header_is_named(predict):
    write("a.csv", "n,text\n1,Hi\nn,text\n2,Bye\n")
    assert "a.csv:3: this row repeats the header" in predict("a.csv", "--text-field", "text").err


@pytest.mark.parametrize("content", ["n,text\n1,Hi\n2,body\n3,Bye\n", "text\nHi\nbody\nBye\n"])
def test_a_later_rows_cell_is_no_header(predict, content):
    write("a.csv", content)
    assert "a.csv:1: expected a header with body" in predict("a.csv", "--text-field", "body").err


def test_nanosecond_times_pass_through_as_text(predict):
    kind = pyarrow.timestamp("ns")
    columns = {"text": ["Hi"], "at": pyarrow.array([1], kind)}
    columns["log"] = pyarrow.array([[{"at": 1}]], pyarrow.list_(pyarrow.struct([("at", kind)])))
    parquet.write_table(pyarrow.table(columns), "a.parquet")
    (record,) = predict("a.parquet", "--text-field", "text").records
    time = "1970-01-01 00:00:00.000000001"
    assert record["fields"] == {"at": time, "log": [{"at": time}]}


@pytest.mark.parametrize("given", [["all"], ["all/feb/rows.csv", "all/jan"]])
def test_ids_hold_the_relative_path(predict, given):
    for name in ("all/jan/rows.csv", "all/feb/rows.csv"):
        write(name, "text\nHi\n")
    records = predict(*given, "--text-field", "text").records
    assert [record["id"] for record in records] == ["feb/rows-2", "jan/rows-2"]


def test_files_that_differ_in_their_ending_alone_keep_it():
    write("all/a.conll", "Hi\t-\n")
    write("all/a.key", "Hi\t-\n")
    write("all/nw/a.jsonl", '{"tokens": ["Hi"]}')
    found = [(document.id, document.genre) for document in read_documents("all")]
    assert found == [("a.conll", ""), ("a.key", ""), ("nw/a-1", "")]


def test_a_folders_pages_are_read_and_its_other_files_counted(predict):
    for name in ("a.html", "b.rst", "c.eml", "d.eml"):
        write(f"all/{name}", "<x-card>Hi</x-card>")
    result = predict("all")
    assert [record["id"] for record in result.records] == ["all/a.html"]
    assert "3 files are not read: 2 with .eml, 1 with .rst" in result.err


def test_a_json_list_of_turns_is_one_conversation():
    write("a.json", json.dumps([{"speaker": "A", "text": "Hi"}, {"speaker": "B", "text": "Yes"}]))
    found = read_sources([Path("a.json")], None, Reading(language="en"))
    assert [document.speakers for document in found] == [("A", "B")]


@pytest.mark.parametrize("cell", ["(LOC*)", "(LOC*", "*)", "(PERSON)", "(ARG0(V*))"])
def test_a_column_of_brackets_holds_no_speakers(cell):
    write("a.conll", f"d 0 0 Lima NNP * - - - {cell} (1)\n")
    assert read_documents("a.conll")[0].speakers == ()


@pytest.mark.parametrize("more", [[], ["--output-dir", "out", "--shard-size", "1"]])
def test_one_warning_names_the_known_names_that_occur_nowhere(predict, more):
    write("a.jsonl", '{"text": "Ann Lee left."}\n{"text": "Bo stayed."}\n')
    write("names.txt", "Ann Lee, Lee, Annie\nBo\nZed\n")
    errors = predict("a.jsonl", "--entities", "names.txt", *more).err
    assert errors.count("occur in no text") == 1
    assert "2 names occur in no text: 'Annie', 'Zed'" in errors
