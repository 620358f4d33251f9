"""Head and partial matching, and BLANC."""

import csv
import json
from pathlib import Path

import pytest

from spanlink.formats import read_documents
from spanlink.scoring import score_clusters
from spanlink.text.prose import read_prose
from support import COREFUD_CASES, document, needs


@needs(COREFUD_CASES)
def test_every_score_of_the_corefud_scorer():
    with (COREFUD_CASES / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    for row in rows:
        sides = {side: read_documents(COREFUD_CASES / row[side]) for side in ("key", "response")}
        scores = score_clusters(**sides, singletons=row["singletons"] == "keep", match=row["match"])
        for column in list(row)[4:]:
            metric, part = column.split("_")
            assert scores[metric][part] == pytest.approx(float(row[column]), abs=1e-3), row


def write(name, *cells):
    """Of "the mill there shut it": the tree makes "mill" the head of the first three."""
    words = zip(["the", "mill", "there", "shut", "it"], "24204", cells, strict=True)
    rows = (
        f"{n}\t{word}\t_\t_\t_\t_\t{parent}\t_\t_\t{f'Entity={cell}' if cell else '_'}"
        for n, (word, parent, cell) in enumerate(words, start=1)
    )
    Path(name).write_text("\n".join(["# global.Entity = eid-head", *rows]))


@pytest.mark.parametrize(
    ("cells", "matches"),
    [
        (["(a-2", "", "a)", ""], ["exact", "partial", "head"]),
        (["(a-1", "", "a)", ""], ["exact", "partial"]),  # another head
        (["", "(a)", "", ""], ["partial", "head"]),
        (["(a-2", "", "", "a)"], ["head"]),  # longer than the key's
        (["(a)", "", "", ""], []),
    ],
)
def test_which_mentions_match(spanlink, cells, matches):
    write("key.conllu", "(a", "", "a)", "", "(a)")
    write("response.conllu", *cells, "(a)")

    def muc(match):
        result = spanlink("score", "key.conllu", "response.conllu", "--match", match, "--json")
        return json.loads(result.out)["muc"]["f1"]

    assert [match for match in ("exact", "partial", "head") if muc(match) == 100] == matches


def test_blanc_of_a_worked_case():
    a, b, c, d = ((n, n + 1) for n in range(4))
    key, response = document("a b c d", [a, b, c], [d]), document("a b c d", [a, b], [c, d])
    # Links: 1 of the key's 3 and the response's 2. Non-links: 2 of its 3 and of its 4.
    expected = {"recall": (1 / 3 + 2 / 3) / 2, "precision": 1 / 2, "f1": (2 / 5 + 4 / 7) / 2}
    found = score_clusters(key=[key], response=[response])["blanc"]
    assert found == pytest.approx({part: 100 * value for part, value in expected.items()})


def test_a_response_on_raw_text_is_scored_on_the_keys_words():
    key = document("Jo-Ann 's cat saw her", [(0, 1), (4, 5)])
    response = read_prose("d", "Jo-Ann's cat saw her")
    for name, expected in (((0, 3), 100), ((2, 3), 0)):
        scores = score_clusters(key=[key], response=[response.with_clusters([[name, (6, 7)]])])
        assert scores["muc"]["f1"] == expected


def test_a_span_twice_in_one_entity_is_named(caplog):
    key, response = document("a b", [(0, 1), (1, 2)]), document("a b", [(0, 1), (1, 2), (1, 2)])
    assert score_clusters(key=[key], response=[response])["conll"] == 100
    assert "'b' (words 2 to 2) twice in one entity" in caplog.text
