import pytest
import torch

from spanlink import Span
from spanlink.corpora.sample import read_row
from spanlink.networks.mention_scorer import MentionScorer, Snippet, position_features

ROW = read_row("x", "[A Al Lee] met [b Bo] . Then [p he] saw Cy")
NAMES = [Span(0, 2), Span(3, 4), Span(8, 9)]


def make():
    settings = {"hidden_sizes": [7, 5], "context": True, "product_term": False, "dropout": 0}
    return MentionScorer(word_size=2, n_attention_heads=0, **settings)


def test_a_mentions_vectors_are_those_of_clark_and_manning():
    words, nothing = torch.randn(9, 2), torch.zeros(2)
    _, candidates, _ = make().features(Snippet(document=ROW, candidates=NAMES, words=words))
    own = [words[0], words[1], words[:2].mean(0)]
    neighbours = [nothing, nothing, words[2], words[3]]
    averages = [nothing, words[2:7].mean(0), words[:5].mean(0)]
    torch.testing.assert_close(candidates[0], torch.cat(own + neighbours + averages))


def test_lengths_distances_and_places():
    features = position_features(ROW, NAMES)
    # Length - 1, sentences apart, mentions in between, words apart
    assert (64 * features[:, 40:44]).tolist() == [[1, 1, 1, 6], [0, 1, 0, 3], [0, 0, 0, 2]]
    assert features[0, :40].nonzero().flatten().tolist() == [1, 11, 21, 35]
    assert features[2, 44:].tolist() == [1, 0.75, 0.5]


@pytest.mark.parametrize("batch_mate", [[], NAMES[:1]])
def test_scores_equal_one_network_over_each_pairs_concatenation(batch_mate):
    network = make()
    snippet, other = (
        Snippet(document=ROW, candidates=c, words=torch.randn(9, 2)) for c in (NAMES, batch_mate)
    )
    pronoun, candidates, pairs = network.features(snippet)
    parts = (network.from_pronoun, network.from_candidate, network.from_pair)
    joined = torch.cat([pronoun.expand(3, -1), candidates, pairs], dim=1)
    hidden = (
        joined @ torch.cat([part.weight for part in parts], dim=1).T + network.from_pronoun.bias
    )
    expected = network.layers[1](network.layers[0](hidden.relu()).relu()).squeeze(1)
    torch.testing.assert_close(network([other, snippet])[1], expected)
