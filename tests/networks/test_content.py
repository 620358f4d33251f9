import pytest
import torch
from torch.nn.functional import cosine_similarity

from spanlink.networks.content import ContentScorer
from spanlink.networks.spans import Spans
from support import document, inputs_for

TEXT = document("the old mill of Ely burned and the Mill fell")
ENDS = [(0, 4), (4, 4), (7, 8), (9, 9)]


@torch.no_grad()
def test_likeness_and_vectors_equal_a_loop_over_spans():
    scorer = ContentScorer(word_size=6, size=4, features_size=3, hidden_size=5, max_width=5)
    scorer.importance.normal_()
    words, folded = torch.randn(10, 6), [word.lower() for word in TEXT.words]
    contents = scorer(words, words, inputs_for(TEXT), Spans(*torch.tensor(ENDS).T))

    inner = [list(range(head, tail + 1)) for head, tail in ENDS]
    weights = [(words[span] @ scorer.importance).softmax(0) for span in inner]
    pooled = torch.stack([w @ words[span] for w, span in zip(weights, inner, strict=True)])

    def shared(k, g):
        theirs = {folded[i] for i in inner[g]}
        return sum(
            w.item() for w, i in zip(weights[k], inner[k], strict=True) if folded[i] in theirs
        )

    assert (shared(2, 0), shared(3, 0)) == pytest.approx((1, 0))
    assert 0 < shared(0, 2) < 1
    torch.testing.assert_close(contents.vectors, scorer.project(pooled))
    for k in range(4):
        for g in range(4):
            pairs = [(words[ENDS[k][side]], words[ENDS[g][side]]) for side in (0, 1)]
            cosines = [cosine_similarity(*pair, dim=0) for pair in (*pairs, pooled[[k, g]])]
            expected = torch.tensor([shared(k, g), shared(g, k), *cosines])
            torch.testing.assert_close(contents.likeness[:, k, g], expected)
