import pytest

from spanlink import Span, SpanlinkError
from spanlink.document import words_covering
from support import document


def test_clusters_are_sorted_and_a_repeated_span_counts_once():
    built = document("a b c d", [(3, 4), (1, 2), (3, 4)], [(0, 1)])
    assert built.clusters == ((Span(0, 1),), (Span(1, 2), Span(3, 4)))


@pytest.mark.parametrize("span", [(0, 3), (1, 1), (-1, 1)])
def test_a_mention_must_lie_within_the_words(span):
    with pytest.raises(SpanlinkError, match="outside its 2 words"):
        document("a b", [span])


def test_speakers_must_match_the_words():
    with pytest.raises(SpanlinkError, match="1 speakers for 2 words"):
        document("a b", speakers=("Ann",))


def test_characters_map_to_the_words_that_they_touch():
    offsets = [Span(0, 3), Span(4, 7), Span(8, 9)]
    assert words_covering(offsets, Span(2, 5)) == (0, 2)
    assert words_covering(offsets, Span(3, 8)) == (1, 2)
