"""C2F-Coref: coarse-to-fine pruning and higher-order refinement (Lee 2018; Joshi 2019)."""

import math
from collections.abc import Sequence

import torch
from pydantic import PositiveFloat, PositiveInt, validate_call
from torch import Tensor, nn

from spanlink.networks.features import PairFeatures
from spanlink.networks.inputs import Inputs
from spanlink.networks.linker import Linker, Links
from spanlink.networks.pairs import DistancePrior, PairScorer, best_antecedents, earlier_only
from spanlink.networks.spans import Spans, SpanScorer, prune
from spanlink.networks.tensors import rows, with_dummy
from spanlink.settings import DropoutRate


class C2F(Linker[Links]):
    """`conf/model/c2f.yaml` explains each setting."""

    @validate_call
    def __init__(
        self,
        *,
        word_size: int,
        n_genres: int,
        span_size: PositiveInt | None,
        hidden_size: PositiveInt,
        feature_size: PositiveInt,
        max_width: PositiveInt,
        span_ratio: PositiveFloat,
        max_spans: PositiveInt,
        max_antecedents: PositiveInt,
        depth: PositiveInt,
        features: Sequence[str],
        dropout: DropoutRate,
    ) -> None:
        super().__init__()
        self.max_width = max_width
        self.span_ratio = span_ratio
        self.max_spans = max_spans
        self.max_antecedents = max_antecedents
        self.depth = depth

        full_size = 3 * word_size + feature_size
        size = span_size or full_size
        self.dropout = nn.Dropout(dropout)
        self.span_scorer = SpanScorer(
            size=word_size,
            hidden_size=hidden_size,
            feature_size=feature_size,
            max_width=max_width,
            dropout=dropout,
        )
        self.width_prior = nn.Parameter(torch.zeros(max_width))
        self.shrink = nn.Linear(full_size, size) if span_size else nn.Identity()
        self.bilinear = nn.Linear(size, size)
        nn.init.zeros_(self.bilinear.weight)  # a random one swamps the mention scores
        self.distance_prior = DistancePrior(feature_size, nearest=-2)
        self.features = PairFeatures(features, feature_size=feature_size, n_genres=n_genres)
        self.pair_scorer = PairScorer(
            size=size,
            features_size=self.features.size,
            hidden_size=hidden_size,
            product=True,
            dropout=dropout,
        )
        self.gate = nn.Linear(2 * size, size)

    def forward(self, words: Tensor, inputs: Inputs) -> Links:
        mention_grid = self.span_scorer(words, inputs.sentence_ids, inputs.embeddings)
        mention_grid = mention_grid + self.width_prior
        n_spans = min(self.max_spans, math.ceil(self.span_ratio * inputs.n_words))
        spans = Spans.from_cells(
            prune(mention_grid, inputs, n_spans, may_cross=False), self.max_width
        )
        vectors = self.shrink(self.span_scorer.represent(words, spans, inputs.embeddings))  # g

        mention_scores = spans.look_up(mention_grid)
        # W is stored √size times too large, which steadies Adam's steps.
        queries = self.bilinear(vectors) / math.sqrt(vectors.shape[1])
        coarse_scores = self.dropout(queries) @ self.dropout(vectors).T
        coarse_scores = coarse_scores + mention_scores[:, None] + mention_scores
        coarse_scores = earlier_only(coarse_scores + self.distance_prior(len(vectors)))
        kept_scores, antecedents = best_antecedents(coarse_scores, self.max_antecedents)

        features = self.dropout(self.features(inputs, spans, antecedents))
        return Links(
            mention_grid=mention_grid,
            spans=spans,
            coarse_scores=coarse_scores,
            antecedents=antecedents,
            scores=self.score_pairs(vectors, antecedents, features, kept_scores),
        )

    def score_pairs(
        self, vectors: Tensor, antecedents: Tensor, features: Tensor, coarse_scores: Tensor
    ) -> Tensor:
        """Score the candidates in `depth` passes, [n_spans, n_antecedents]."""
        scores: Tensor = coarse_scores + self.pair_scorer(vectors, antecedents, features)
        for _ in range(self.depth - 1):
            vectors = self.refine(vectors, antecedents, scores)
            scores = coarse_scores + self.pair_scorer(vectors, antecedents, features)
        return scores

    def refine(self, vectors: Tensor, antecedents: Tensor, scores: Tensor) -> Tensor:
        """Mix each span with its expected antecedent; the dummy stands for the span itself."""
        probabilities = with_dummy(scores).softmax(dim=1)
        linked = torch.bmm(probabilities[:, None, 1:], rows(vectors, antecedents)).squeeze(1)
        return self.mix(vectors, probabilities[:, :1] * vectors + linked)

    def mix(self, vectors: Tensor, expected: Tensor) -> Tensor:
        gate: Tensor = self.gate(torch.cat([vectors, expected], dim=1)).sigmoid()
        return gate * expected + (1 - gate) * vectors
