"""E2E-Coref (Lee 2017), and the biaffine variant with a detection loss (Zhang 2018)."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt, validate_call
from torch import Tensor, nn

from spanlink.errors import SpanlinkError
from spanlink.networks.features import PairFeatures
from spanlink.networks.inputs import Inputs
from spanlink.networks.linker import Linker, Links
from spanlink.networks.pairs import PairScorer, earlier_only, nearest_antecedents
from spanlink.networks.spans import Spans, SpanScorer, prune
from spanlink.networks.tensors import hidden_layers, rows
from spanlink.settings import DropoutRate


class E2E(Linker[Links]):
    """`conf/model/e2e.yaml` explains each setting."""

    @validate_call
    def __init__(
        self,
        *,
        word_size: int,
        n_genres: int,
        pair_scorer: Literal["feed_forward", "biaffine"],
        span_size: PositiveInt | None,
        hidden_size: PositiveInt,
        n_layers: PositiveInt,
        feature_size: PositiveInt,
        max_width: PositiveInt,
        span_ratio: PositiveFloat,
        max_antecedents: PositiveInt,
        features: Sequence[str],
        dropout: DropoutRate,
        weighted_features: bool = False,
    ) -> None:
        super().__init__()
        if weighted_features and pair_scorer != "biaffine":
            raise SpanlinkError("model.network.weighted_features needs the biaffine pair scorer")
        self.max_width = max_width
        self.span_ratio = span_ratio
        self.max_antecedents = max_antecedents

        full_size = 3 * word_size + feature_size
        layers = {"hidden_size": hidden_size, "n_layers": n_layers}
        self.dropout = nn.Dropout(dropout)
        self.span_scorer = SpanScorer(
            size=word_size,
            feature_size=feature_size,
            max_width=max_width,
            dropout=dropout,
            **layers,
        )
        self.shrink = nn.Linear(full_size, span_size) if span_size else nn.Identity()
        self.features = PairFeatures(features, feature_size=feature_size, n_genres=n_genres)
        scorer = WeightedBiaffineScorer if weighted_features else _PAIR_SCORERS[pair_scorer]
        self.pair_scorer = scorer(
            size=span_size or full_size, features_size=self.features.size, dropout=dropout, **layers
        )

    def forward(self, words: Tensor, inputs: Inputs) -> Links:
        words = self.dropout(words)
        mention_grid = self.span_scorer(words, inputs.sentence_ids, inputs.embeddings)
        n_spans = math.ceil(self.span_ratio * inputs.n_words)
        kept = prune(mention_grid, inputs, n_spans, may_cross=False)
        spans = Spans.from_cells(kept, self.max_width)
        vectors = self.shrink(self.span_scorer.represent(words, spans, inputs.embeddings))

        mention_scores = spans.look_up(mention_grid)
        both_mentions = earlier_only(mention_scores[:, None] + mention_scores)
        antecedents = nearest_antecedents(len(vectors), self.max_antecedents, words.device)
        features = self.dropout(self.features(inputs, spans, antecedents))
        pair_scores = self.pair_scorer(vectors, antecedents, features)
        return Links(
            mention_grid=mention_grid,
            spans=spans,
            antecedents=antecedents,
            scores=both_mentions.gather(1, antecedents) + pair_scores,
        )


class BiaffineScorer(nn.Module):
    """a(i, j) = w_jᵀ U u_i + vᵀ u_i, plus a linear score of φ."""

    def __init__(
        self, *, size: int, features_size: int, hidden_size: int, n_layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.as_anaphor, self.as_antecedent = (
            nn.Sequential(
                nn.Linear(size, hidden_size),
                nn.ReLU(),
                hidden_layers(hidden_size, n_layers - 1, dropout),
                nn.Dropout(dropout),
            )
            for _ in range(2)
        )
        self.compatibility = nn.Linear(hidden_size, hidden_size, bias=False)  # U
        self.prior = nn.Linear(hidden_size, 1)  # v
        self.from_features = nn.Linear(features_size, 1, bias=False)

    def forward(self, vectors: Tensor, antecedents: Tensor, features: Tensor) -> Tensor:
        """Score each span with each of its candidates, [n_spans, n_antecedents]."""
        anaphors, candidates = self.as_anaphor(vectors), self.as_antecedent(vectors)
        # U is stored √size times too large, which steadies Adam's steps.
        queries = self.compatibility(anaphors) / math.sqrt(anaphors.shape[1])
        scores: Tensor = queries @ candidates.T + self.prior(anaphors)
        return scores.gather(1, antecedents) + self.score_features(
            anaphors, candidates, antecedents, features
        )

    def score_features(
        self, anaphors: Tensor, candidates: Tensor, antecedents: Tensor, features: Tensor
    ) -> Tensor:
        scores: Tensor = self.from_features(features)
        return scores.squeeze(2)


class WeightedBiaffineScorer(BiaffineScorer):
    """The biaffine score, plus a score of φ whose weights depend on both spans.

    With one set of weights, distance would count as much against a name as against a pronoun.
    """

    def __init__(self, *, features_size: int, hidden_size: int, **settings: Any) -> None:
        super().__init__(features_size=features_size, hidden_size=hidden_size, **settings)
        self.feature_weights = nn.Linear(2 * hidden_size, features_size, bias=False)
        nn.init.zeros_(self.feature_weights.weight)

    def score_features(
        self, anaphors: Tensor, candidates: Tensor, antecedents: Tensor, features: Tensor
    ) -> Tensor:
        own, others = self.feature_weights.weight.chunk(2, dim=1)
        weights = (anaphors @ own.T)[:, None] + rows(candidates @ others.T, antecedents)
        weighted = (weights * features).sum(dim=2) / math.sqrt(features.shape[2])
        return super().score_features(anaphors, candidates, antecedents, features) + weighted


_PAIR_SCORERS: dict[str, Callable[..., nn.Module]] = {
    "feed_forward": lambda **settings: PairScorer(product=True, **settings),
    "biaffine": BiaffineScorer,
}
