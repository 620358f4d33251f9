"""Windows and the names that anchor entities, on links that the tests dictate."""

import math

import torch

from spanlink.document import Span
from spanlink.encoding.inputs import Segment, make_inputs
from spanlink.inference.names import NameAnchors
from spanlink.inference.windows import link_windows
from spanlink.networks.decoding import Choice
from spanlink.networks.linker import Links
from spanlink.networks.pairs import earlier_only
from spanlink.networks.spans import Spans
from support import document


def entities_of(*windows):
    """Each window is like `Ann she>0 Bo`: every word is a mention, and >n links it to word n."""
    marked = [[word.partition(">") for word in window.split()] for window in windows]
    text = document(" ".join(word for window in marked for word, _, _ in window))
    anchors, start = NameAnchors(text, threshold=0), 0
    for window in marked:
        spans = [Span(start + n, start + n + 1) for n in range(len(window))]
        links = [spans[int(target)] if target else None for _, _, target in window]
        choices = [Choice(span, 1, link, 0.9) for span, link in zip(spans, links, strict=True)]
        anchors.add_window(Span(start, start + len(window)), choices)
        start += len(window)
    return [" ".join(map(text.phrase, entity)) for entity in anchors.entities(singletons=False)]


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
    inputs = make_inputs(text, [Segment(words=Span(0, 202), subword_ids=0, subword_words=0)], [])
    vectors = torch.tensor([word == "mill" for word in text.words]).float()[:, None, None]
    sizes = []

    def link_mills(words, _):
        sizes.append(n := len(words))
        scores = earlier_only(torch.where(words @ words.T > 0, 5, -math.inf))
        every = torch.arange(n)
        spans, antecedents = Spans(every, every), every.expand(n, n)
        return Links(mention_grid=words, spans=spans, antecedents=antecedents, scores=scores)

    windows = list(link_windows(text, inputs, vectors.split(7), link_mills, 32))
    assert [word for new, _ in windows for word in range(*new)] == list(range(202))
    assert (windows[-1][1][-1].span, windows[-1][1][-1].antecedent) == (Span(201, 202), Span(0, 1))
    assert max(sizes) <= 32
