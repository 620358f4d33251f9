"""The forward passes of MBA and C2F-Coref, against loops over their equations."""

import math
from functools import partial

import pytest
import torch

from spanlink.document import Span
from spanlink.networks import pairs
from spanlink.networks.c2f import C2F
from spanlink.networks.features import PairFeatures
from spanlink.networks.linker import cluster_loss, detection_loss, entity_grid
from spanlink.networks.mba import MBA, alignment_loss, boundary_loss
from spanlink.networks.spans import Spans
from spanlink.networks.tensors import bucket
from support import document, inputs_for

TEXT = document("Kai and Ren sailed . They sank . KAI swam .", sentence_starts=(0, 5, 8))
SHARED = {
    **{"word_size": 6, "n_genres": 1, "hidden_size": 5, "feature_size": 3, "max_width": 3},
    **{"span_ratio": 0.6, "max_antecedents": 3, "features": ["distance"], "dropout": 0},
}
MBA_SETTINGS = {
    **{"boundary_size": 4, "refinement_layers": 1, "neighbours": 2, "singleton_weight": 0.3},
    **{"recovery_ratio": 0, "rescoring": True, "product_term": True, "distance_prior": False},
}


def make_mba(**changes):
    return MBA(**SHARED, **MBA_SETTINGS | changes).eval()


def make_c2f(depth=2):
    network = C2F(**SHARED, span_size=None, max_spans=99, depth=depth).eval()
    torch.nn.init.normal_(network.bilinear.weight, std=0.1)
    return network


def ends_of(spans):
    return list(zip(spans.heads.tolist(), spans.tails.tolist(), strict=True))


def scores_by_pair(links):
    return {
        (k, g): score.item()
        for k, row in enumerate(links.scores)
        for g, score in zip(links.antecedents[k].tolist(), row, strict=True)
        if score != -math.inf
    }


def plain_pair_score(network, scorer, vectors, k, g):
    """One network over the concatenation."""
    distance = network.features.tables["distance"][bucket(torch.tensor(k - g))]
    layers = (scorer.from_span, scorer.from_antecedent, scorer.from_product, scorer.from_features)
    joined = torch.cat([vectors[k], vectors[g], vectors[k] * vectors[g], distance])
    hidden = torch.cat([layer.weight for layer in layers], dim=1) @ joined + scorer.from_span.bias
    return scorer.output(hidden.relu()).item()


def best_earlier(coarse, n_spans):
    for k in range(n_spans):
        for g in sorted(range(k), key=lambda g: -coarse(k, g))[:3]:
            yield k, g


@torch.no_grad()
@pytest.mark.parametrize("block_floats", [pairs.BLOCK_FLOATS, 1])
def test_mba_eq_6_and_8_to_10(monkeypatch, block_floats):
    monkeypatch.setattr(pairs, "BLOCK_FLOATS", block_floats)
    network, words, inputs = make_mba(), torch.randn(11, 6), inputs_for(TEXT)
    heads, tails = network.head_aligner(words), network.tail_aligner(words)
    h, t = heads.among(torch.arange(11)), tails.among(torch.arange(11))
    s_d = network.span_scorer(words, inputs.sentence_ids)

    def best(matrix, i):
        return max(matrix[i, j] for j in range(11) if j != i)

    s_m = {
        (i, i + w): (s_d[i, w] + 0.3 * (best(h, i) + best(t, i + w))).item()
        for i, w in s_d.isfinite().nonzero().tolist()
    }
    kept = sorted(sorted(s_m, key=s_m.get, reverse=True)[:7])

    def s_c(k, g):
        (hd_k, tl_k), (hd_g, tl_g) = kept[k], kept[g]
        s_a = h[hd_k, hd_g] + t[tl_k, tl_g] + h[hd_g, hd_k] + t[tl_g, tl_k]
        return s_m[kept[k]] + s_m[kept[g]] + s_a.item()

    head_states, tail_states = (
        [heads.states[i] for i, _ in kept],
        [tails.states[j] for _, j in kept],
    )
    expected = {
        (k, g): s_c(k, g)
        + plain_pair_score(network, network.head_rescorer, head_states, k, g)
        + plain_pair_score(network, network.tail_rescorer, tail_states, k, g)
        for k, g in best_earlier(s_c, 7)
    }
    links = network(words, inputs)
    assert ends_of(links.spans) == kept
    assert scores_by_pair(links) == pytest.approx(expected, abs=1e-4)


def test_a_short_text_keeps_min_spans_or_all_that_it_has():
    words, inputs = torch.randn(11, 6), inputs_for(TEXT)
    kept = [len(make_mba(min_spans=n)(words, inputs).spans.heads) for n in (3, 9, 99)]
    assert kept == [7, 9, 24]


def test_recovered_spans_join_the_kept_ones():
    words, inputs, network = torch.randn(11, 6), inputs_for(TEXT), make_mba(neighbours=5)
    kept = ends_of(network(words, inputs).spans)
    network.recovery_ratio = 0.15
    links = network(words, inputs)
    assert len(links.recovered.heads) == 2
    assert ends_of(links.spans) == sorted({*kept, *ends_of(links.recovered)})


@torch.no_grad()
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_c2f_prunes_scores_and_refines(depth):
    network, words = make_c2f(depth), torch.randn(11, 6)
    links = network(words, inputs_for(TEXT))
    m = links.spans.look_up(links.mention_grid)
    first = list(network.span_scorer.represent(words, links.spans))
    prior = network.distance_prior

    def c(i, j):
        far = bucket(torch.tensor(i - j))
        distance = prior.slope[far] + prior.output(prior.buckets[far])
        return (
            m[i] + m[j] + network.bilinear(first[i]) @ first[j] / math.sqrt(21) + distance
        ).item()

    g = first
    for _ in range(depth):
        s = {
            (i, j): c(i, j) + plain_pair_score(network, network.pair_scorer, g, i, j)
            for i, j in best_earlier(c, len(g))
        }
        refined = []
        for i in range(len(g)):
            odds = {i: 1} | {j: math.exp(score) for (row, j), score in s.items() if row == i}
            r = sum(odds[j] * g[j] for j in odds) / sum(odds.values())
            f = network.gate(torch.cat([g[i], r])).sigmoid()
            refined.append(f * r + (1 - f) * g[i])
        g = refined
    assert scores_by_pair(links) == pytest.approx(s, abs=1e-4)


@torch.no_grad()
def test_the_losses_of_eq_4_7_and_11():
    links = make_mba()(torch.randn(11, 6), inputs_for(TEXT))
    kept = ends_of(links.spans)
    entity = {0: 1, 2: 1, 6: 1, 1: 2, 5: 2}  # by position among the kept spans
    clusters = [
        [Span(kept[k][0], kept[k][1] + 1) for k in entity if entity[k] == e] for e in (1, 2)
    ]
    entities = entity_grid(clusters, Span(0, 11), 3)

    def corefer(k, g):
        return k in entity and entity[k] == entity.get(g)

    def cross_entropy(probability, is_true):
        return -math.log(probability if is_true else 1 - probability)

    y_hat = (links.head_scores.sigmoid() + links.tail_scores.sigmoid()) / 2
    eq_4 = sum(
        cross_entropy(y_hat[k, g], corefer(k, g)) for k in range(7) for g in range(7) if k != g
    )
    assert alignment_loss(links, entities).item() == pytest.approx(eq_4 / 6, rel=1e-4)

    eq_7 = sum(
        cross_entropy(links.mention_grid[i, w].sigmoid(), (i, i + w) in [kept[k] for k in entity])
        for i, w in links.mention_grid.isfinite().nonzero().tolist()
    )
    assert detection_loss(links, entities).item() == pytest.approx(eq_7, rel=1e-4)

    eq_11 = 0
    for k in range(7):
        odds = {g: math.exp(s) for (row, g), s in scores_by_pair(links).items() if row == k}
        gold = sum(odds[g] for g in odds if corefer(k, g)) or 1  # else the dummy
        eq_11 -= math.log(gold / (1 + sum(odds.values())))
    assert cluster_loss(links, entities).item() == pytest.approx(eq_11, rel=1e-4)


@torch.no_grad()
def test_the_boundary_loss_equals_a_plain_loop():
    links = make_mba()(torch.randn(11, 6), inputs_for(TEXT))
    # "Kai" opens mentions of two entities, and "sank" stands alone.
    clusters = [[Span(0, 1), Span(8, 9)], [Span(0, 3), Span(5, 6)], [Span(6, 7)]]
    sides = [
        (links.heads, links.spans.heads, [{0, 8}, {0, 5}, {6}]),
        (links.tails, links.spans.tails, [{0, 8}, {2, 5}, {6}]),
    ]
    expected = 0
    for alignment, candidates, entities in sides:
        odds = (alignment.among(torch.arange(11)) + 1).exp().fill_diagonal_(0) / 11
        for i in set(candidates.tolist()).union(*entities):
            partners = {j for entity in entities if i in entity for j in entity} - {i}
            gold = sum(odds[i, j] for j in partners) if partners else 1  # else the dummy
            expected -= math.log(gold / (1 + odds[i].sum()))
    found = boundary_loss(links, entity_grid(clusters, Span(0, 11), 3))
    assert found.item() == pytest.approx(expected, rel=1e-4)


@torch.no_grad()
def test_eq_8_weighs_each_side():
    network = make_mba(alignment_scale=0.5)
    network.scales[1] = 2
    links = network(torch.randn(11, 6), inputs_for(TEXT))
    h, t, m = links.head_scores, links.tail_scores, links.spans.look_up(links.mention_grid)
    expected = m[4] + m[1] + 0.5 * (h[4, 1] + h[1, 4]) + 2 * (t[4, 1] + t[1, 4])
    torch.testing.assert_close(links.coarse_scores[4, 1], expected)


@pytest.mark.parametrize(
    "make",
    [
        make_mba,
        partial(make_mba, content_scoring=True),
        partial(make_mba, biaffine_spans=True),
        make_c2f,
    ],
)
def test_one_word_gives_finite_losses_and_gradients(make):
    network, words = make().train(), torch.randn(1, 6, requires_grad=True)
    links = network(words, inputs_for(document("Yes")))
    entities = entity_grid([[Span(0, 1)]], Span(0, 1), 3)
    sum(loss(links, entities) for loss in network.losses().values()).backward()
    assert words.grad.isfinite().all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("speaker", [0, 0, 1]),
        ("genre", [1, 1, 1]),
        ("distance", [3, 2, 1]),
        ("sentence_distance", [2, 2, 1]),
        ("same_words", [7, 1, 0]),
    ],
)
def test_what_each_feature_says_of_the_last_span(name, expected):
    found = document(
        " ".join(TEXT.words), sentence_starts=(0, 5, 8), speakers=tuple("aaaaabbbbbb"), genre="news"
    )
    spans = Spans(*torch.tensor([(0, 0), (0, 2), (5, 5), (8, 8)]).T)  # Kai, Kai and Ren, They, KAI
    features = PairFeatures([name], feature_size=1, n_genres=1)
    features.tables[name].data = torch.arange(10.0)[:, None]
    embedded = features(inputs_for(found), spans, torch.arange(3).expand(4, 3))
    assert embedded[3, :, 0].tolist() == expected
