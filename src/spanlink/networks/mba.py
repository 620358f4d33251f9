"""Mention Boundary Alignment: mentions corefer when their first and their last words align."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from spanlink.errors import SpanlinkError
from spanlink.networks.alignment import INITIAL_SCORE, Aligner, Alignment, Neighbours
from spanlink.networks.boundaries import BiaffineSpanScorer
from spanlink.networks.content import Contents, ContentScorer
from spanlink.networks.features import PairFeatures
from spanlink.networks.inputs import Inputs
from spanlink.networks.linker import Linker, Links, coreferent, marginal_loss
from spanlink.networks.pairs import DistancePrior, PairScorer, best_antecedents, earlier_only
from spanlink.networks.recovery import recover_cells
from spanlink.networks.spans import Spans, SpanScorer, prune, tail_grid
from spanlink.networks.tensors import rows
from spanlink.settings import DropoutRate


@dataclass(kw_only=True)
class AlignedLinks(Links):
    heads: Alignment
    tails: Alignment
    head_scores: Tensor  # [n_spans, n_spans], from H
    tail_scores: Tensor  # [n_spans, n_spans], from T


class MBA(Linker[AlignedLinks]):
    """`conf/model/mba.yaml` explains each setting."""

    @validate_call
    def __init__(
        self,
        *,
        word_size: int,
        n_genres: int,
        boundary_size: PositiveInt | None,
        hidden_size: PositiveInt,
        feature_size: PositiveInt,
        max_width: PositiveInt,
        span_ratio: PositiveFloat,
        max_antecedents: PositiveInt,
        refinement_layers: NonNegativeInt,
        neighbours: PositiveInt,
        singleton_weight: NonNegativeFloat,
        recovery_ratio: NonNegativeFloat,
        rescoring: bool,
        product_term: bool,
        distance_prior: bool,
        features: Sequence[str],
        dropout: DropoutRate,
        content_scoring: bool = False,
        biaffine_spans: bool = False,
        min_spans: NonNegativeInt = 0,
        alignment_offset: bool = True,
        alignment_scale: PositiveFloat | None = None,
        gate_bias: float = -2,
    ) -> None:
        super().__init__()
        if content_scoring and not rescoring:
            raise SpanlinkError("model.network.content_scoring needs rescoring")
        self.max_width = max_width
        self.span_ratio = span_ratio
        self.min_spans = min_spans
        self.max_antecedents = max_antecedents
        self.n_neighbours = neighbours
        self.singleton_weight = singleton_weight
        self.recovery_ratio = recovery_ratio
        self.rescoring = rescoring

        size = boundary_size or word_size
        self.dropout = nn.Dropout(dropout)
        self.head_aligner, self.tail_aligner = (
            Aligner(
                word_size=word_size,
                size=size,
                n_layers=refinement_layers,
                n_neighbours=neighbours,
                has_offset=alignment_offset,
                gate_bias=gate_bias,
            )
            for _ in range(2)
        )
        sizes = {"size": word_size, "hidden_size": hidden_size, "max_width": max_width}
        self.span_scorer = (
            BiaffineSpanScorer(**sizes, dropout=0, by_width=True)
            if biaffine_spans
            else SpanScorer(**sizes, feature_size=feature_size)
        )
        self.scales = nn.Parameter(torch.full((2,), alignment_scale)) if alignment_scale else None
        # A near pair starts at -2, once the four alignment scores of Eq. 8 are added.
        nearest = -2 - 4 * INITIAL_SCORE * alignment_offset * (alignment_scale or 1)
        self.distance_prior = (
            DistancePrior(feature_size, nearest=nearest) if distance_prior else None
        )
        if rescoring:
            self.features = PairFeatures(features, feature_size=feature_size, n_genres=n_genres)
            self.head_rescorer, self.tail_rescorer = (
                PairScorer(
                    size=size,
                    features_size=self.features.size,
                    hidden_size=hidden_size,
                    product=product_term,
                )
                for _ in range(2)
            )
        self.content_scorer: ContentScorer | None = None
        if content_scoring:
            self.content_scorer = ContentScorer(
                word_size=word_size,
                size=size,
                features_size=self.features.size,
                hidden_size=hidden_size,
                max_width=max_width,
            )

    def forward(self, words: Tensor, inputs: Inputs) -> AlignedLinks:
        return self.link(words, inputs, lambda grid: self._choose(grid, inputs))

    def link(
        self, words: Tensor, inputs: Inputs, choose: Callable[[Tensor], tuple[Tensor, int]]
    ) -> AlignedLinks:
        """The forward pass. From the grid of mention scores, `choose` gives the cells to keep and
        how many more to recover: an exported graph takes those numbers as inputs.
        """
        dropped_out = self.dropout(words)
        heads, tails = self.head_aligner(dropped_out), self.tail_aligner(dropped_out)  # Eq. 1 to 3
        near = self._neighbours(heads), self._neighbours(tails)
        mention_grid = self._score_mentions(dropped_out, inputs, *near)  # Eq. 5 and 6
        spans, recovered = self._with_recovered(mention_grid, *choose(mention_grid), *near)

        head_scores, tail_scores = heads.among(spans.heads), tails.among(spans.tails)
        contents = self._compare_contents(words, dropped_out, inputs, spans)
        mention_scores = spans.look_up(mention_grid)
        coarse_scores = self._score_pairs(mention_scores, head_scores, tail_scores, contents)
        scores, antecedents = best_antecedents(coarse_scores, self.max_antecedents)
        if self.rescoring:  # Eq. 9 and 10
            scores = self._rescore(scores, antecedents, spans, inputs, heads, tails, contents)

        return AlignedLinks(
            mention_grid=mention_grid,
            spans=spans,
            coarse_scores=coarse_scores,
            antecedents=antecedents,
            scores=scores,
            heads=heads,
            tails=tails,
            head_scores=head_scores,
            tail_scores=tail_scores,
            recovered=recovered,
        )

    def losses(self) -> dict[str, Callable[[AlignedLinks, Tensor], Tensor]]:
        return {**super().losses(), "alignment": alignment_loss, "boundary": boundary_loss}

    def aligners(self) -> dict[str, Aligner]:
        return {"heads": self.head_aligner, "tails": self.tail_aligner}

    def _neighbours(self, alignment: Alignment) -> Neighbours:
        """Each word's best-aligned words, if singleton pruning or recovery will read them."""
        are_read = self.singleton_weight or self.recovery_ratio
        return alignment.neighbours(self.n_neighbours if are_read else 0)

    def _score_mentions(
        self, words: Tensor, inputs: Inputs, heads: Neighbours, tails: Neighbours
    ) -> Tensor:
        """s_d + γ (s_h + s_t), where s_h and s_t are the best alignments of a span's two ends."""
        grid: Tensor = self.span_scorer(words, inputs.sentence_ids)
        if not self.singleton_weight or inputs.n_words == 1:
            return grid
        last_words = tail_grid(words.size(0), self.max_width, words.device)
        partners = heads.scores[:, 0, None] + rows(tails.scores[:, 0], last_words)
        return grid + self.singleton_weight * partners

    def _choose(self, grid: Tensor, inputs: Inputs) -> tuple[Tensor, int]:
        kept = prune(grid, inputs, max(self.min_spans, math.ceil(self.span_ratio * len(grid))))
        return kept, math.ceil(self.recovery_ratio * len(grid)) if inputs.given is None else 0

    def _with_recovered(
        self, grid: Tensor, kept: Tensor, n_recovered: int, heads: Neighbours, tails: Neighbours
    ) -> tuple[Spans, Spans]:
        """All candidate mentions, and the recovered ones among them."""
        recovered = kept[:0]
        if self.recovery_ratio:
            recovered = recover_cells(
                grid, Spans.at(kept, self.max_width), heads, tails, n_recovered
            )
        return (
            Spans.from_cells(torch.cat([kept, recovered]), self.max_width),
            Spans.from_cells(recovered, self.max_width),
        )

    def _compare_contents(
        self, words: Tensor, dropped_out: Tensor, inputs: Inputs, spans: Spans
    ) -> Contents | None:
        return (
            self.content_scorer(words, dropped_out, inputs, spans) if self.content_scorer else None
        )

    def _score_pairs(
        self, mentions: Tensor, heads: Tensor, tails: Tensor, contents: Contents | None
    ) -> Tensor:
        """Eq. 8: s_c of each span with each earlier one, [n_spans, n_spans]."""
        if self.scales is not None:
            heads, tails = self.scales[0] * heads, self.scales[1] * tails
        one_way = mentions[:, None] + heads + tails
        scores = earlier_only(one_way + one_way.T)
        if self.distance_prior:
            scores = scores + self.distance_prior(scores.size(0))
        if self.content_scorer and contents:
            scores = scores + self.content_scorer.coarse_scores(contents)
        return scores

    def _rescore(
        self,
        scores: Tensor,
        antecedents: Tensor,
        spans: Spans,
        inputs: Inputs,
        heads: Alignment,
        tails: Alignment,
        contents: Contents | None,
    ) -> Tensor:
        """Add each network's score of the candidates, [n_spans, n_antecedents]."""
        features = self.features(inputs, spans, antecedents)
        if self.content_scorer and contents:
            content_scores, features = self.content_scorer.rescore(contents, antecedents, features)
            scores = scores + content_scores
        by_heads: Tensor = self.head_rescorer(
            rows(heads.states, spans.heads), antecedents, features
        )
        by_tails: Tensor = self.tail_rescorer(
            rows(tails.states, spans.tails), antecedents, features
        )
        return scores + by_heads + by_tails


def alignment_loss(links: AlignedLinks, entities: Tensor) -> Tensor:
    """Eq. 4 over pairs of candidates: each span's mean over its partners, summed."""
    sign = torch.where(coreferent(links.spans, entities), 1.0, -1.0)  # 1 - σ(x) = σ(-x)
    log_likelihood = torch.logaddexp(
        functional.logsigmoid(sign * links.head_scores),
        functional.logsigmoid(sign * links.tail_scores),
    ) - math.log(2)
    n_partners = max(1, len(sign) - 1)
    return (log_likelihood.trace() - log_likelihood.sum()) / n_partners


def boundary_loss(links: AlignedLinks, entities: Tensor) -> Tensor:
    """The alignment loss of heads and of tails, each on its own.

    In Eq. 4, the tails can make up for heads that align badly.

    The first word of each mention and of each candidate picks another word, or the dummy. Right is
    a word that opens a mention of the same entity, if there is one. Likewise for last words.
    """
    heads, widths = entities.nonzero().T
    sides = (
        (links.heads, heads, links.spans.heads),
        (links.tails, heads + widths, links.spans.tails),
    )
    losses = []
    for alignment, gold_words, candidate_words in sides:
        bounds = torch.zeros(len(entities), int(entities.max()) + 1, device=entities.device)
        bounds[gold_words, entities[heads, widths]] = 1  # [n_words, n_entities]
        words = torch.unique(torch.cat([gold_words, candidate_words]))
        # So that the dummy weighs as much against a long text as against a short one.
        scores = alignment.with_all_others(words) + 1 - math.log(len(entities))
        losses.append(marginal_loss(scores, bounds[words] @ bounds.T > 0))
    return losses[0] + losses[1]
