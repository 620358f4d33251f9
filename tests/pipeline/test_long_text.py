"""Windows and the names that anchor entities, on links that the tests dictate."""

import numpy as np

from spanlink.document import Span
from spanlink.pipeline.anchors import NameAnchors
from spanlink.pipeline.backend import ScoredSpans
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import Choice, join
from spanlink.pipeline.windows import link_windows
from spanlink.store.spec import Decoding
from support import document, passage_of


def entities_of(*windows):
    """Each window is like `Ann she>0 Bo`: every word is a mention, and >n links it to word n."""
    marked = [[word.partition(">") for word in window.split()] for window in windows]
    text = document(" ".join(word for window in marked for word, _, _ in window))
    anchors, start, of_text = NameAnchors(text), 0, []
    for window in marked:
        spans = [Span(start + n, start + n + 1) for n in range(len(window))]
        links = [spans[int(target)] if target else None for _, _, target in window]
        choices = [
            Choice(span, 1, {link: 0.9} if link else {})
            for span, link in zip(spans, links, strict=True)
        ]
        anchors.add_window(Span(start, start + len(window)), choices)
        start += len(window)
        of_text += choices
    anchors.constrain(constraints := Constraints(), of_text)
    entities = join(of_text, Decoding(), singletons=False, constraints=constraints)
    return [" ".join(map(text.phrase, entity)) for entity in entities]


def test_a_name_is_one_entity_however_far_apart():
    windows = ["woman Ann>0 she>1", *["rain"] * 20, "Ann her>0"]
    assert entities_of(*windows) == ["woman Ann she Ann her"]


def test_one_wrong_link_does_not_fuse_two_people():
    assert entities_of("Ann Bo>0 he>1", "Ann Bo", "Ann she>0 Bo") == [
        "Ann Ann Ann she",
        "Bo he Bo Bo",
    ]
    assert len(entities_of("Ann Bo>0", "Ann", "Bo", "Ann", "Bo")) == 2


def test_names_that_windows_agree_on_are_one_entity():
    assert entities_of("Robert Bob>0", "Bob", "Robert Bob>0") == ["Robert Bob Bob Robert Bob"]


def test_a_capital_that_opens_a_sentence_makes_no_name():
    assert entities_of("People people", "People") == []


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
