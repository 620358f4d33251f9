"""Scoring a pronoun against each candidate, with the features of Clark and Manning (2016)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from spanlink.document import Document, Span
from spanlink.networks.tensors import N_BUCKETS, bucket, rows, with_dummy
from spanlink.settings import DropoutRate

_N_OWN_VIEWS, _N_CONTEXT_VIEWS = 3, 7
_N_COUNTS = 4
_LARGEST_COUNT = 64
_ATTENTION_FLOOR = 1e-4


@dataclass(kw_only=True)
class Snippet:
    """One pronoun's choice."""

    document: Document
    candidates: Sequence[Span]  # in text order
    words: Tensor  # [n_words, word_size]
    attention: Tensor | None = None  # [n_candidates, n_layers, n_heads]


class MentionScorer(nn.Module):
    """`conf/model/mention_scorer.yaml` explains each setting."""

    @validate_call
    def __init__(
        self,
        *,
        word_size: int,
        n_attention_heads: int,
        hidden_sizes: tuple[PositiveInt, ...],
        context: bool,
        product_term: bool,
        dropout: DropoutRate,
    ) -> None:
        super().__init__()
        self.context = context
        self.product_term = product_term
        mention_size = word_size * (_N_OWN_VIEWS + context * _N_CONTEXT_VIEWS)
        pair_size = _N_COUNTS * (N_BUCKETS + 1) + 3 + n_attention_heads + product_term * word_size
        sizes = (*hidden_sizes, 1)
        # The first layer is split by part, so that the pronoun is projected once per snippet.
        self.from_pronoun = nn.Linear(mention_size + context * word_size, sizes[0])
        self.from_candidate = nn.Linear(mention_size, sizes[0], bias=False)
        self.from_pair = nn.Linear(pair_size, sizes[0], bias=False)
        self.layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise(sizes))
        self.dropout = nn.Dropout(dropout)

    def forward(self, snippets: Sequence[Snippet]) -> list[Tensor]:
        """Each snippet's scores, [n_candidates]. The dummy antecedent scores 0."""
        pronouns, candidates, pairs = map(
            torch.cat, zip(*map(self.features, snippets), strict=True)
        )
        counts = [len(snippet.candidates) for snippet in snippets]
        owners = torch.repeat_interleave(torch.tensor(counts, device=pairs.device))
        hidden = self.from_candidate(candidates) + self.from_pair(pairs)
        hidden = hidden + rows(self.from_pronoun(pronouns), owners)
        for layer in self.layers:
            hidden = layer(self.dropout(hidden.relu()))
        return list(hidden.squeeze(1).float().split(counts))

    def choose(self, snippets: Sequence[Snippet]) -> list[Span | None]:
        """Each snippet's best candidate, or None where the dummy wins."""
        return [
            [None, *snippet.candidates][int(with_dummy(scores).argmax())]
            for snippet, scores in zip(snippets, self(snippets), strict=True)
        ]

    def features(self, snippet: Snippet) -> tuple[Tensor, Tensor, Tensor]:
        """Of the pronoun, [1, size], and of the candidates and pairs, [n_candidates, size]."""
        document, words = snippet.document, self.dropout(snippet.words)
        views = [self._views(document, span) for span in (document.pronoun, *snippet.candidates)]
        means = _means(
            words, torch.tensor(views, device=words.device)
        )  # [n_mentions, n_views, size]
        pronoun = [means[0].flatten(), words.mean(dim=0)] if self.context else [means[0].flatten()]
        pair = [position_features(document, snippet.candidates).to(words.device)]
        if snippet.attention is not None:  # most weights are tiny, so use their logarithm
            pair.append(
                (snippet.attention.flatten(1).to(words.device) / _ATTENTION_FLOOR).log1p() - 4
            )
        if self.product_term:
            pair.append(means[1:, 0] * means[:1, 0])
        return torch.cat(pronoun)[None], means[1:].flatten(1), torch.cat(pair, dim=1)

    def _views(self, document: Document, mention: Span) -> list[tuple[int, int]]:
        """The runs of words whose mean vectors describe a mention."""
        start, end = mention
        views = [(start, start + 1), (end - 1, end), (start, end)]
        if self.context:
            views += [(word, word + 1) for word in (start - 2, start - 1, end, end + 1)]
            views += [(start - 5, start), (end, end + 5)]
            views.append(document.sentences[document.sentence_of(start)])
        return views


def _means(words: Tensor, runs: Tensor) -> Tensor:
    """The mean vector of each [start, end) in `runs`; zeros where it lies outside the text."""
    positions = torch.arange(len(words), device=words.device)
    inside = ((runs[..., :1] <= positions) & (positions < runs[..., 1:])).to(words.dtype)
    return (inside / inside.sum(dim=-1, keepdim=True).clamp(min=1)) @ words


def position_features(document: Document, candidates: Sequence[Span]) -> Tensor:
    """Four counts, each as a bucket and a fraction, and three places, [n_candidates, size]."""
    pronoun, n_mentions = document.pronoun, len(candidates) + 1
    n_before = sum(candidate < pronoun for candidate in candidates)
    counts, places = [], []
    for index, candidate in enumerate(candidates):
        follows = index >= n_before
        counts += [
            candidate.end - candidate.start - 1,
            abs(document.sentence_of(pronoun.start) - document.sentence_of(candidate.start)),
            index - n_before if follows else n_before - index - 1,  # mentions in between
            abs(pronoun.start - candidate.start),
        ]
        places += [follows, (index + follows) / n_mentions, n_before / n_mentions]
    table = torch.tensor(counts, dtype=torch.long).view(-1, _N_COUNTS)
    buckets = functional.one_hot(bucket(table), N_BUCKETS).flatten(1)
    fractions = table.clamp(max=_LARGEST_COUNT) / _LARGEST_COUNT
    return torch.cat([buckets, fractions, torch.tensor(places).view(-1, 3)], dim=1)
