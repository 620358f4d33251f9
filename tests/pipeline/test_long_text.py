"""Windows and the names that anchor entities, on links that the tests dictate."""

from itertools import accumulate, chain, pairwise, starmap

import numpy as np

from spanlink.document import Span
from spanlink.pipeline.anchors import anchor_names
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import Choice, join
from spanlink.pipeline.windows import link_windows
from spanlink.store.spec import Decoding
from support import document, passage_of


def entities_of(text):
    """`text` is like `Ann she>0 Bo_Ek`: each item is a mention, and >n links it to item n."""
    marked = [item.partition(">") for item in text.split()]
    phrases = [phrase.split("_") for phrase, _, _ in marked]
    found = document(" ".join(chain(*phrases)))
    spans = list(starmap(Span, pairwise(accumulate(map(len, phrases), initial=0))))
    choices = [
        Choice(span, 1, {spans[int(target)]: 0.9} if target else {})
        for span, (_, _, target) in zip(spans, marked, strict=True)
    ]
    anchor_names(constraints := Constraints(), found, choices)
    entities = join(choices, Decoding(), singletons=False, constraints=constraints)
    return [" ".join(map(found.phrase, entity)) for entity in entities]


def test_a_name_is_one_entity_however_far_apart():
    assert entities_of("woman Ann>0 she>1 rain Ann her>4") == ["woman Ann she Ann her"]


def test_one_wrong_link_does_not_fuse_two_people():
    assert entities_of("Ann Bo>0 he>1 Ann she>3") == ["Ann Ann she", "Bo he"]


def test_a_shared_surname_joins_only_one_of_its_bearers():
    assert entities_of("Ann_Ek Ek>0 Bo_Ek>1 he>2") == ["Ann Ek Ek", "Bo Ek he"]


def test_a_capital_that_opens_a_sentence_makes_no_name():
    assert entities_of("People people People") == []


def test_a_window_remembers_a_distant_mention_and_stays_small():
    text = document("mill " + "it " * 200 + "mill", sentence_starts=range(0, 202, 4))
    vectors = np.array([word == "mill" for word in text.words], np.float32)
    sizes = []

    def link_mills(is_mill, _):
        sizes.append(n := len(is_mill))
        return ScoredSpans(
            spans=[Span(word, word + 1) for word in range(n)],
            mention_scores=is_mill,
            antecedents=np.tile(np.arange(n), (n, 1)),
            scores=np.where(np.tril(np.outer(is_mill, is_mill), -1), 5, -np.inf),
        )

    windows = list(link_windows(passage_of(text), np.array_split(vectors, 29), link_mills, 32))
    assert [word for window in windows for word in range(*window.new_words)] == list(range(202))
    last = windows[-1].choices[-1]
    assert (last.span, last.preferred) == (Span(201, 202), [Span(0, 1)])
    assert max(sizes) <= 32
