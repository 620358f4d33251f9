import json
from pathlib import Path

import pytest

from spanlink.corpora import load_split
from spanlink.formats import write_documents
from spanlink.formats.gap import format_answers
from support import marked

KEY = "[1 Ann] saw [2 the old mill]. [1 She] liked [2 it], so [3 Bo] and [3 his] <b> left [2 it]."
RESPONSE = (
    "[1 Ann] saw the [2 old mill]. [1 She] [4 liked] [2 it], so [1 Bo] and his <b> left [4 it]."
)


def test_errors_are_counted_by_kind_and_type(spanlink):
    for name, text in (("key.jsonl", KEY), ("good.conll", KEY), ("bad.jsonl", RESPONSE)):
        write_documents([marked(text)], name)
    found = json.loads(spanlink("compare", "key.jsonl", "good.conll", "bad.jsonl", "--json").out)
    bad = found["bad.jsonl"]
    assert {kind: [t for t in counts if counts[t]] for kind, counts in bad["errors"].items()} == {
        "missed": ["pronoun"],
        "spurious": ["nominal"],
        "wrong boundary": ["nominal"],
        "merged": ["name"],
        "split": ["pronoun"],
    }
    assert bad["scores"] == json.loads(spanlink("score", "key.jsonl", "bad.jsonl", "--json").out)
    assert bad["difference"] == {"conll": bad["scores"]["conll"] - 100, "low": None, "high": None}
    assert "no interval" in spanlink("compare", "key.jsonl", "good.conll", "bad.jsonl").out

    for responses in (["good.conll", "bad.jsonl"], ["bad.jsonl", "--match", "head"]):
        assert "Errors by kind" in spanlink("compare", "key.jsonl", *responses, "--output", "r").out
        page = Path("r/report.html").read_text()
        assert ("<mark" in page, "<b>" in page) == (True, False)


def test_errors_are_listed_with_what_was_expected(spanlink):
    for name, text in (("key.jsonl", KEY), ("bad.jsonl", RESPONSE)):
        write_documents([marked(text)], name)
    for _ in range(2):  # an earlier list may be replaced
        assert spanlink("compare", "key.jsonl", "bad.jsonl", "--errors", "e.jsonl").status == 0
    errors = list(map(json.loads, Path("e.jsonl").read_text().splitlines()))
    assert [(e["kind"], e["text"], e["expected"] and e["expected"]["text"]) for e in errors] == [
        ("wrong boundary", "old mill", "the old mill"),
        ("extra", "liked", None),
        ("wrongly merged", "Bo", "his"),
        ("missed", "his", "Bo"),
        ("split off", "it", "it"),
    ]
    assert (errors[0]["start"], errors[0]["end"], errors[2]["found"]["text"]) == (3, 5, "She")
    assert (
        "is also an input"
        in spanlink("compare", "key.jsonl", "bad.jsonl", "--errors", "key.jsonl").err
    )
    Path("mine.jsonl").write_text("{}")
    assert (
        "not spanlink's"
        in spanlink("compare", "key.jsonl", "bad.jsonl", "--errors", "mine.jsonl").err
    )


@pytest.mark.parametrize(
    ("kind", "response"),
    [
        ("missed", "[1 Ann] saw [2 the mill]. She liked [2 it]. [1 She] left [2 it]."),
        ("missed", "Ann saw [2 the mill]. She liked [2 it]. She left [2 it]."),
        (
            "spurious",
            "[1 Ann] [3 saw] [2 the mill]. [1 She] [3 liked] [2 it]. [1 She] [1 left] [2 it].",
        ),
        ("wrong boundary", "[1 Ann] saw the [2 mill]. [1 She] liked [2 it]. [1 She] left [2 it]."),
        ("merged", "[1 Ann] saw [1 the mill]. [1 She] liked [1 it]. [1 She] left [1 it]."),
        ("split", "[1 Ann] saw [2 the mill]. [1 She] liked [2 it]. [3 She] left [4 it]."),
    ],
)
def test_mending_the_only_kind_of_error_gives_all_the_missing_points(spanlink, kind, response):
    key = "[1 Ann] saw [2 the mill]. [1 She] liked [2 it]. [1 She] left [2 it]."
    for name, text in (("key.jsonl", key), ("a.jsonl", response)):
        write_documents([marked(text)], name)
    (found,) = json.loads(spanlink("compare", "key.jsonl", "a.jsonl", "--json").out).values()
    expected = dict.fromkeys(found["gains"], 0) | {kind: 100 - found["scores"]["conll"]}
    assert found["gains"] == pytest.approx(expected)
    assert found["gains"][kind] > 0


def test_gap_answers_are_compared_with_clusters(spanlink):
    write_documents(rows := load_split("sample", "dev", task="pronouns"), "key.tsv")
    write_documents(rows, "clusters.jsonl")
    Path("a.tsv").write_text(format_answers({row.id: (True, False) for row in rows}))
    found = json.loads(spanlink("compare", "key.tsv", "clusters.jsonl", "a.tsv", "--json").out)
    assert found["a.tsv"]["scores"] == json.loads(
        spanlink("score", "key.tsv", "a.tsv", "--json").out
    )
    assert found["a.tsv"]["difference"]["low"] < found["a.tsv"]["difference"]["overall"] < 0
