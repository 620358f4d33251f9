"""Which texts of a stream run beside others."""

import pytest

from spanlink.resolving.side_by_side import side_by_side
from support import document

SHORT, LONG = document("Go ."), document("Go . " * 1001)


def ways_of(documents):
    return side_by_side(
        iter(documents), alone=lambda _: "alone", beside_others=lambda _: "beside", n_texts=2
    )


@pytest.mark.parametrize(
    ("documents", "ways"),
    [
        ([], []),
        ([SHORT], ["alone"]),
        ([SHORT] * 7, ["beside"] * 7),
        ([SHORT, SHORT, LONG, SHORT], ["beside", "beside", "alone", "alone"]),
    ],
)
def test_only_a_long_or_a_lone_text_runs_alone(documents, ways):
    assert list(ways_of(documents)) == ways


def test_the_text_before_a_bad_source_still_gets_its_result():
    def documents():
        yield SHORT
        raise ValueError("bad")

    ways = ways_of(documents())
    assert next(ways) == "alone"
    with pytest.raises(ValueError, match="bad"):
        next(ways)
