import math
from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spanlink.export.exporter import export_graph
from spanlink.networks.spans import (
    Pooling,
    Spans,
    SpanScorer,
    best_cells,
    best_uncrossed_cells,
    uncrossed,
)
from spanlink.networks.tensors import bucket
from spanlink.runtime.sessions import open_session


def plain_representation(scorer, words, head, tail):
    """Eq. 5, for one span."""
    inside = words[head : tail + 1]
    pooled = (scorer.importance(inside).softmax(dim=0) * inside).sum(dim=0)
    return torch.cat([words[head], words[tail], pooled, scorer.widths[tail - head]])


def plain_score(scorer, words, head, tail):
    weight = torch.cat([*scorer.from_words.weight.chunk(3), scorer.from_width.weight], dim=1)
    hidden = weight @ plain_representation(scorer, words, head, tail) + scorer.from_width.bias
    return scorer.output(hidden.relu())[0]


@pytest.mark.parametrize("training", [True, False])
def test_eq_5_for_every_span(training):
    scorer = SpanScorer(size=6, hidden_size=5, feature_size=3, max_width=4).train(training)
    words, sentences = torch.randn(9, 6), [0, 0, 0, 0, 0, 1, 1, 2, 2]
    expected = torch.full((9, 4), -math.inf)
    for head, end in combinations(range(10), 2):
        if end - head <= 4 and sentences[head] == sentences[end - 1]:
            expected[head, end - head - 1] = plain_score(scorer, words, head, end - 1)
    torch.testing.assert_close(scorer(words, torch.tensor(sentences)), expected)


@torch.no_grad()
def test_pooling_is_exact_on_a_long_document_with_extreme_logits():
    scorer = SpanScorer(size=6, hidden_size=16, feature_size=3, max_width=30).eval()
    scorer.importance.weight *= 300
    words = torch.randn(20_000, 6)
    grid = scorer(words, torch.zeros(20_000, dtype=torch.long))
    spans = Spans.from_cells(torch.randint(19_900 * 30, (300,)), 30)
    ends = list(zip(*spans, strict=True))
    tolerance = {"atol": 1e-3, "rtol": 0}

    scores = torch.stack([plain_score(scorer, words, *span) for span in ends])
    torch.testing.assert_close(spans.look_up(grid), scores, **tolerance)
    vectors = torch.stack([plain_representation(scorer, words, *span) for span in ends])
    torch.testing.assert_close(scorer.represent(words, spans), vectors, **tolerance)


def test_exported_pooling_is_exact_on_a_long_document_with_extreme_logits(tmp_path):
    class Pool(torch.nn.Module):
        def forward(self, words, importance, cells):
            return Pooling.over(Spans.at(cells, 30), importance, 30).apply(words)

    cells = torch.randint(4_400 * 30, (1_500,))
    given = {"words": 1 + torch.randn(4_500, 6), "importance": 300 * torch.randn(4_500)}
    given["importance"][:2_000] /= 300
    export_graph(Pool(), (*given.values(), cells), [{}] * 3, path := tmp_path / "pool.onnx")
    arrays = {name: tensor.numpy() for name, tensor in (given | {"cells": cells}).items()}
    (pooled,) = open_session(path, threads=1).run(None, arrays)
    torch.testing.assert_close(
        torch.tensor(pooled), Pool()(**given, cells=cells), atol=1e-3, rtol=0
    )


def test_pruning_never_keeps_a_cell_that_is_no_span():
    grid = torch.tensor([[1.0, 3.0], [2.0, 2.5], [0.0, -math.inf]])
    assert best_cells(grid, 9).tolist() == [1, 3, 2, 0, 4]
    assert best_uncrossed_cells(grid, 3).tolist() == [1, 2, 0]  # words 1-2 cross words 0-1


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted).map(tuple)))
def test_the_crossing_filter_equals_a_plain_loop(ranked):
    accepted = []
    for a, b in ranked:
        if not any(a < c <= b < d or c < a <= d < b for c, d in accepted):
            accepted.append((a, b))
    assert [ranked[rank] for rank in uncrossed(ranked)] == accepted


def test_distance_buckets():
    distances = torch.tensor([0, 1, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64, 999])
    assert bucket(distances).tolist() == [0, 1, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9]
