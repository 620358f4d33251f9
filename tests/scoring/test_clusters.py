import pytest

from spanlink import SpanlinkError
from spanlink.scoring import score_clusters
from support import document

A, B, C = (0, 1), (1, 2), (2, 3)


def test_singletons_are_dropped_on_both_sides_or_on_neither():
    sides = {"key": [document("a b c", [A, B], [C])], "response": [document("a b c", [A, B])]}
    assert score_clusters(**sides)["ceafe"]["recall"] == 50
    assert score_clusters(**sides, singletons=False)["conll"] == 100


def test_counts_are_summed_before_dividing():
    key = [document("a b c", [A, B, C]), document("a b", [A, B], id="e")]
    response = [document("a b c", [A, B, C]), document("a b", id="e")]
    assert score_clusters(key=key, response=response)["muc"]["recall"] == pytest.approx(200 / 3)


def test_a_missing_part_costs_recall_and_is_named(caplog):
    key = [document("a b", [A, B], part=part) for part in (0, 1)]
    assert score_clusters(key=key, response=key[:1])["muc"] == pytest.approx(
        {"precision": 100, "recall": 50, "f1": 200 / 3}
    )
    assert "d part 1" in caplog.text


def test_a_repeated_span_stays_in_its_earliest_entity_however_often(caplog):
    key = [document("a b c", [A, B], [C], id=str(n)) for n in range(12)]
    response = [document("a b c", [A, B], [B, C], id=str(n)) for n in range(12)]
    assert score_clusters(key=key, response=response)["conll"] == 100
    assert "document 11: the response has 'b'" in caplog.text


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ([document("a x c")], "document d: word 2 is 'b' in the key but 'x'"),
        ([document("a b")], "word 3 is 'c' in the key but missing"),
        ([document("a b c")] * 2, "holds document d twice"),
        ([document("a", id="x"), document("a", id="y")], "share no document"),
    ],
)
def test_sides_that_do_not_match_are_refused(response, message):
    with pytest.raises(SpanlinkError, match=message):
        score_clusters(key=[document("a b c")], response=response)
