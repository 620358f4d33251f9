import json
from dataclasses import replace
from pathlib import Path

import pytest

from spanlink import Span, SpanlinkError
from spanlink.document import GapAnswer, GapQuestion
from spanlink.scoring import score_gap
from spanlink.scoring.bootstrap import gap_intervals
from spanlink.scoring.gap import answer_from_clusters
from spanlink.text.words import split_text, with_character_clusters
from support import config_for


def locate(text, phrase):
    return Span(text.rindex(phrase), text.rindex(phrase) + len(phrase))


def row(text, pronoun, a, b, answer=(True, False), row_id="r", predicted=()):
    spans = {"pronoun": locate(text, pronoun), "a": locate(text, a), "b": locate(text, b)}
    question = GapQuestion(**spans, answer=GapAnswer(*answer))
    clusters = [[locate(text, phrase) for phrase in cluster] for cluster in predicted]
    return with_character_clusters(replace(split_text(row_id, text), question=question), clusters)


KEY = [
    row("Al met Bo. He left.", "He", "Al", "Bo", (True, False), "m1"),
    row("Al met Bo. He left.", "He", "Al", "Bo", (False, True), "m2"),
    row("Ida met Una. She left.", "She", "Ida", "Una", (True, False), "f1"),
    row("Ida met Una. She left.", "She", "Ida", "Una", (False, False), "f2"),
]
ANSWERS = dict.fromkeys(("m1", "m2", "f1", "f2"), (True, False))


def test_a_worked_case():
    # Masculine: 1 right of 2 given and 2 expected. Feminine: 1 right of 2 given and 1 expected.
    expected = {"overall": 400 / 7, "masculine": 50, "feminine": 200 / 3, "bias": 4 / 3}
    assert score_gap(key=KEY, response=ANSWERS) == pytest.approx(expected)


def test_a_missing_label_is_a_false_negative_even_where_the_key_is_false():
    assert score_gap(key=KEY[2:], response={"f1": (True, False)})["overall"] == 50
    assert score_gap(key=KEY[2:3], response={"f1": (True, None)})["overall"] == pytest.approx(
        200 / 3
    )


def test_answers_for_another_file_are_refused():
    with pytest.raises(SpanlinkError, match="share no id"):
        score_gap(key=KEY, response={"other": (True, False)})


def test_other_clusters_cost_nothing():
    predicted = [["Ida", "She"], ["the mill", "it"]]
    response = row(
        "Ida met Una at the mill. She locked it.", "She", "Ida", "Una", predicted=predicted
    )
    assert answer_from_clusters(response) == (True, False)


@pytest.mark.parametrize(
    ("mention", "accepting_rules"),
    [
        ("Ann Lee", {"exact", "nested", "overlap", "alias"}),
        ("Dr Ann Lee", {"nested", "overlap", "alias"}),
        ("Dr Ann", {"overlap", "alias"}),
        ("Lee", {"alias"}),  # the later one
        ("An", set()),  # letters of the name, but no word of it
    ],
)
def test_each_rule(mention, accepting_rules):
    text = "Dr Ann Lee met Una. An hour on, Lee said she left."
    response = row(text, "she", "Ann Lee", "Una", predicted=[[mention, "she"]])
    rules = ("exact", "nested", "overlap", "alias")
    assert {rule for rule in rules if answer_from_clusters(response, rule).a} == accepting_rules


def test_the_interval_has_the_width_of_a_binomial_one():
    key = [replace(KEY[0], id=str(n)) for n in range(400)]
    response = {str(n): (n % 2 == 0, n % 2 == 1) for n in range(400)}
    low, high = gap_intervals(key=key, response=response)["overall"]
    assert (low, high) == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.6)


def test_by_default_a_namesake_is_no_right_answer(spanlink):
    text = "Ann Lee met Sue Ray. Bob Lee saw her. Lee said she won."
    question = {"pronoun": [47, 50], "a": [0, 7], "b": [12, 19], "answer": [True, False]}
    Path("key.jsonl").write_text(json.dumps({"id": "a", "text": text, "question": question}))
    clusters = [[[21, 28], [38, 41], [47, 50]]]
    Path("response.jsonl").write_text(json.dumps({"id": "a", "text": text, "clusters": clusters}))
    for options, rule, score in ([], "nested", 0), (["--gap-rule", "alias"], "alias", 100):
        found = json.loads(spanlink("score", "key.jsonl", "response.jsonl", "--json", *options).out)
        assert (found["overall"], found["rule"]) == (score, rule)
    compared = json.loads(spanlink("compare", "key.jsonl", "response.jsonl", "--json").out)
    assert compared["response.jsonl"]["scores"]["rule"] == "nested"
    assert config_for("model=mention_scorer")["scoring"]["gap_rule"] == "nested"
