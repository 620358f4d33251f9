"""s2e, LingMess, Maverick and the word-level model, against loops over their equations."""

import ast
import math
from dataclasses import replace

import pytest
import torch

from spanlink import networks
from spanlink.document import Span
from spanlink.networks import PairKind, Spans, pair_kinds
from spanlink.networks.boundaries import BiaffineSpanScorer
from spanlink.networks.lingmess import LingMess, experts_loss
from spanlink.networks.linker import entity_grid
from spanlink.networks.maverick import Maverick, extraction_loss
from spanlink.networks.s2e import S2E
from spanlink.networks.word_level import WordLevel, gold_heads
from support import ROOT, document, inputs_for

TEXT = document(
    "Kai Ek and the mayor of Ely sailed . He saw him . She saw KAI EK , Ek .",
    sentence_starts=(0, 9, 13),
)
N_WORDS = len(TEXT.words)
SHARED = {
    "word_size": 6,
    "n_genres": 1,
    "hidden_size": 5,
    "max_width": 4,
    "span_ratio": 0.4,
    "dropout": 0,
}
MAKERS = {
    "s2e": lambda: S2E(**SHARED, features=[]),
    "lingmess": lambda: LingMess(**SHARED, features=[]),
    "maverick": lambda: Maverick(**SHARED, features=[], least_mention_score=0),
    "word_level": lambda: WordLevel(
        **SHARED,
        pair_size=None,
        feature_size=3,
        max_antecedents=5,
        distance_prior=False,
        features=["distance"],
    ),
}


def make(name):
    network = MAKERS[name]().eval()
    for weight in network.parameters():
        torch.nn.init.normal_(weight)
    return network.requires_grad_(False)


def spans_of(*pairs):
    return Spans(*torch.tensor([(start, end - 1) for start, end in pairs]).T)


def plain_pair_score(scorer, words, later, earlier):
    """The four bilinear forms, one by one."""
    ours, theirs = (
        [scorer.starts(words[s.start]), scorer.ends(words[s.end - 1])] for s in (later, earlier)
    )
    weight, bias = scorer.bilinear.weight.view(2, 5, 2, 5), scorer.bilinear.bias.view(2, 5)
    forms = sum(theirs[a] @ weight[a, :, b] @ ours[b] for a in (0, 1) for b in (0, 1))
    return float(forms + theirs[0] @ bias[0] + theirs[1] @ bias[1]) / math.sqrt(10)


@pytest.mark.parametrize("name", MAKERS)
def test_it_is_written_against_the_public_names_alone(name):
    tree = ast.parse((ROOT / "src" / "spanlink" / "networks" / f"{name}.py").read_text("utf-8"))
    ours = [n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and "spanlink" in n.module]
    assert {node.module for node in ours} == {"spanlink.networks"}
    assert {alias.name for node in ours for alias in node.names} <= set(networks.__all__)


@pytest.mark.parametrize("n_words", [1, 3, 4, 5, 11])
def test_biaffine_spans_score_alike_within_a_block_and_across_two(n_words):
    scorer, words = (
        BiaffineSpanScorer(size=6, hidden_size=4, max_width=4, dropout=0),
        torch.randn(n_words, 6),
    )
    starts, ends = scorer.starts(words), scorer.ends(words)
    pairs = scorer.bilinear(starts) @ ends.T / 2 + scorer.of_start(starts) + scorer.of_end(ends).T
    padded = torch.nn.functional.pad(pairs, (0, 3), value=-math.inf)
    expected = torch.stack([padded[word, word : word + 4] for word in range(n_words)])
    torch.testing.assert_close(scorer(words, torch.zeros(n_words).long()), expected)


def test_s2e_adds_two_biaffine_mention_scores_and_four_bilinear_forms():
    network, words = make("s2e"), torch.randn(N_WORDS, 6)
    links, scorer = network(words, inputs_for(TEXT)), network.mentions

    def f_m(span):
        start, end = scorer.starts(words[span.start]), scorer.ends(words[span.end - 1])
        return float(
            scorer.of_start(start)
            + scorer.of_end(end)
            + scorer.bilinear(start) @ end / math.sqrt(5)
        )

    spans = links.spans.as_list()
    assert len(spans) == 8
    for k, later in enumerate(spans):
        expected = [
            f_m(later) + f_m(s) + plain_pair_score(network.pairs, words, later, s)
            for s in spans[:k]
        ]
        assert links.scores[k].tolist() == pytest.approx(expected + [-math.inf] * (8 - k), abs=1e-3)


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ((9, 10), (11, 12), PairKind.COMPATIBLE_PRONOUNS),
        ((9, 10), (13, 14), PairKind.INCOMPATIBLE_PRONOUNS),
        ((0, 2), (9, 10), PairKind.PRONOUN_AND_PHRASE),
        ((0, 2), (15, 17), PairKind.SAME_WORDS),
        ((3, 5), (4, 5), PairKind.SAME_WORDS),
        ((0, 2), (18, 19), PairKind.CONTAINED_WORDS),
        ((0, 2), (3, 7), PairKind.OTHER),
        ((2, 4), (0, 2), PairKind.OTHER),
    ],
)
def test_the_kinds_of_pair(one, other, kind):
    kinds = pair_kinds(inputs_for(TEXT), spans_of(one, other))
    assert (kinds[0, 1], kinds[1, 0]) == (kind, kind)


@pytest.mark.parametrize("name", ["lingmess", "maverick"])
def test_each_pair_is_scored_by_the_expert_of_its_kind(name):
    network, words = make(name), torch.randn(N_WORDS, 6)
    given = (
        entity_grid([[Span(0, 2), Span(9, 10), Span(11, 12), Span(15, 17)]], Span(0, N_WORDS), 4)
        > 0
    )
    links = network(words, inputs := replace(inputs_for(TEXT), given=given))
    spans, kinds = links.spans.as_list(), pair_kinds(inputs, links.spans)
    for k, g in torch.tril_indices(4, 4, -1).T.tolist():
        expected = plain_pair_score(network.experts[kinds[k, g]], words, spans[k], spans[g])
        if name == "lingmess":
            expected += plain_pair_score(network.shared, words, spans[k], spans[g])
            expected += float(links.spans.look_up(links.mention_grid)[[k, g]].sum())
        assert links.scores[k, g].item() == pytest.approx(expected, abs=1e-3)


def test_an_expert_learns_from_its_own_kind_alone():
    network = make("lingmess").requires_grad_()
    gold = entity_grid([[Span(9, 10), Span(11, 12)]], Span(0, N_WORDS), 4)
    links = network(0.01 * torch.randn(N_WORDS, 6), replace(inputs_for(TEXT), given=gold > 0))
    experts_loss(links, gold).backward()
    learns = [bool(expert.bilinear.weight.grad.any()) for expert in network.experts]
    assert learns == [kind == PairKind.COMPATIBLE_PRONOUNS for kind in PairKind]


def test_maverick_keeps_a_span_if_both_its_start_and_its_end_pass_and_learns_ends_of_gold_starts():
    network = make("maverick")
    network.span_ratio = 4
    links = network(torch.randn(N_WORDS, 6), inputs_for(TEXT))
    passes = (links.start_scores[:, None] > 0) & (links.end_scores > 0)
    assert links.spans.cells(4).tolist() == passes.flatten().nonzero().flatten().tolist() != []

    gold = entity_grid([[Span(0, 2)]], Span(0, N_WORDS), 4)
    before = extraction_loss(links, gold)
    links.end_scores[1:] += 1
    assert extraction_loss(links, gold) == before
    links.end_scores[0, 0] += 1
    assert extraction_loss(links, gold) > before


def test_a_gold_mention_is_headed_by_its_root_or_else_by_its_last_free_word():
    gold = entity_grid([[Span(3, 7)], [Span(6, 7)], [Span(0, 2)]], Span(0, N_WORDS), 4)
    parents = torch.tensor([7, 0, 4, 4, 0, 6, 4, 7] + [7] * (N_WORDS - 8))
    for tree, expected in ((parents, [0, 4, 6]), (None, [1, 5, 6])):
        spans, heads = gold_heads(gold, tree)
        assert sorted(zip(spans.as_list(), heads.tolist(), strict=True)) == list(
            zip([(0, 2), (3, 7), (6, 7)], expected, strict=True)
        )


def test_the_word_level_model_gives_distinct_spans_within_sentences_or_the_given_ones():
    network, words, inputs = make("word_level"), torch.randn(N_WORDS, 6), inputs_for(TEXT)
    spans = network(words, inputs).spans.as_list()
    assert spans == sorted(set(spans)) != []
    assert all(TEXT.sentence_around(span.start).contains(span) for span in spans)

    wanted = [Span(0, 1), Span(0, 2), Span(1, 2), Span(9, 10)]
    given = entity_grid([wanted], Span(0, N_WORDS), 4) > 0
    assert network(words, replace(inputs, given=given)).spans.as_list() == wanted
