"""Heads that read more than links from word vectors: tags, trees, and all mentions with types.

Each loss is a sum over one segment's words, or None where the text lacks the labels.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanlink.networks.linker import binary_loss
from spanlink.networks.spans import Spans
from spanlink.networks.tensors import rows
from spanlink.pipeline.reading import GENDERS, VECTOR_SIZE
from spanlink.store.spec import ReadingSpec

UNKNOWN = -100  # a label that teaches nothing, as torch's cross-entropy has it
_REACH = 16  # words. All longer distances to one side share a score
_INITIAL_MENTION_SCORE = -4.0  # few spans are mentions


@dataclass(kw_only=True)
class Labels:
    """What a segment's labels say, counted in its own words. None: it has no such labels."""

    tags: Tensor | None = None  # [n_words]
    parents: Tensor | None = None  # [n_words]
    relations: Tensor | None = None  # [n_words]
    mentions: Spans | None = None
    heads: Tensor | None = None  # [n_mentions]
    types: Tensor | None = None  # [n_mentions]
    empty: Tensor | None = None  # [n_words]: 1 or 0 for "it"
    gendered: Spans | None = None  # the names and noun phrases for which a pronoun stands
    genders: Tensor | None = None  # [n_gendered]
    gendered_heads: Tensor | None = None  # [n_gendered], the model's own, as few corpora mark any


class Pointer(nn.Module):
    """Scores each word with each other word of its sentence, by their vectors and distance."""

    def __init__(self, hidden_size: int, size: int) -> None:
        super().__init__()
        self.queries = nn.Linear(hidden_size, size)
        self.keys = nn.Linear(hidden_size, size)
        self.distances = nn.Linear(hidden_size, 2 * _REACH + 1)

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> Tensor:
        """The scores, [n_words, n_words]."""
        order = torch.arange(hidden.size(0), device=hidden.device)
        distances = (order - order[:, None]).clamp(-_REACH, _REACH) + _REACH
        queries = self.queries(hidden) / math.sqrt(self.queries.out_features)
        by_vectors = (queries @ self.keys(hidden).T).float()
        scores: Tensor = by_vectors + self.distances(hidden).float().gather(1, distances)
        return scores.masked_fill(sentence_ids != sentence_ids[:, None], -math.inf)


class TagHead(nn.Module):
    def __init__(self, spec: ReadingSpec) -> None:
        super().__init__()
        self.tags = nn.Linear(spec.hidden_size, len(spec.tags))

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        return {"tags": self.tags(hidden).argmax(dim=1)}

    def loss(self, hidden: Tensor, sentence_ids: Tensor, labels: Labels) -> Tensor | None:
        return None if labels.tags is None else _cross_entropy(self.tags(hidden), labels.tags)


class TreeHead(nn.Module):
    """Each word chooses its parent on its own, so a sentence's choices may hold a cycle."""

    def __init__(self, spec: ReadingSpec) -> None:
        super().__init__()
        self.parents = Pointer(spec.hidden_size, spec.pointer_size)
        self.as_child = nn.Linear(spec.hidden_size, len(spec.relations))
        self.as_parent = nn.Linear(spec.hidden_size, len(spec.relations), bias=False)

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        parents = self.parents(hidden, sentence_ids).argmax(dim=1)
        return {"parents": parents, "relations": self._relations(hidden, parents).argmax(dim=1)}

    def loss(self, hidden: Tensor, sentence_ids: Tensor, labels: Labels) -> Tensor | None:
        if labels.parents is None or labels.relations is None:
            return None
        relations = self._relations(hidden, labels.parents.clamp(min=0))
        of_parents = _cross_entropy(self.parents(hidden, sentence_ids), labels.parents)
        return of_parents + _cross_entropy(relations, labels.relations)

    def _relations(self, hidden: Tensor, parents: Tensor) -> Tensor:
        scores: Tensor = self.as_child(hidden) + rows(self.as_parent(hidden), parents)
        return scores


class MentionHead(nn.Module):
    """Finds mentions of any length. A mention's type is read from the word that heads it."""

    def __init__(self, spec: ReadingSpec) -> None:
        super().__init__()
        self.last_words = Pointer(spec.hidden_size, spec.pointer_size)
        self.heads = nn.Linear(spec.hidden_size, 1)
        self.types = nn.Linear(spec.hidden_size, len(spec.types))
        nn.init.constant_(self.last_words.distances.bias, _INITIAL_MENTION_SCORE)

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        return {
            "mention_scores": self._spans(hidden, sentence_ids),
            "head_scores": self.heads(hidden).float().squeeze(1),
            "types": self.types(hidden).float().softmax(dim=1),
        }

    def loss(self, hidden: Tensor, sentence_ids: Tensor, labels: Labels) -> Tensor | None:
        if labels.mentions is None or labels.heads is None or labels.types is None:
            return None
        scores = self._spans(hidden, sentence_ids)
        is_mention = torch.zeros_like(scores, dtype=torch.bool)
        is_mention[labels.mentions.heads, labels.mentions.tails] = True
        of_heads = _cross_entropy(self.head_scores_in(labels.mentions, hidden), labels.heads)
        of_types = _cross_entropy(self.types(rows(hidden, labels.heads)), labels.types)
        return binary_loss(scores, is_mention) + of_heads + of_types

    def head_scores_in(self, spans: Spans, hidden: Tensor) -> Tensor:
        """Each word's score as the head of each span, [n_spans, n_words]."""
        order = torch.arange(hidden.size(0), device=hidden.device)
        is_inside = (spans.heads[:, None] <= order) & (order <= spans.tails[:, None])
        return torch.where(is_inside, self.heads(hidden).float().T, -math.inf)

    def _spans(self, hidden: Tensor, sentence_ids: Tensor) -> Tensor:
        """The score of the span from each row's word to each column's, [n_words, n_words]."""
        order = torch.arange(hidden.size(0), device=hidden.device)
        scores: Tensor = self.last_words(hidden, sentence_ids)
        return scores.masked_fill(order < order[:, None], -math.inf)


class EmptyHead(nn.Module):
    def __init__(self, spec: ReadingSpec) -> None:
        super().__init__()
        self.empty = nn.Linear(spec.hidden_size, 2)

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        return {"empty": self.empty(hidden).float().softmax(dim=1)[:, 1]}

    def loss(self, hidden: Tensor, sentence_ids: Tensor, labels: Labels) -> Tensor | None:
        return None if labels.empty is None else _cross_entropy(self.empty(hidden), labels.empty)


class GenderHead(nn.Module):
    """Tells whether "he", "she", "it" or "they" would stand for a mention.

    It adds the scores of the first word and of the head, so that "Mrs Hale" is not "Hale".
    """

    def __init__(self, spec: ReadingSpec) -> None:
        super().__init__()
        self.genders = nn.Linear(spec.hidden_size, 2 * len(GENDERS))

    def forward(self, hidden: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        return {"gender_scores": self.genders(hidden).float().unflatten(1, (2, len(GENDERS)))}

    def loss(self, hidden: Tensor, sentence_ids: Tensor, labels: Labels) -> Tensor | None:
        if labels.gendered is None or labels.gendered_heads is None or labels.genders is None:
            return None
        as_first, as_head = self(hidden, sentence_ids)["gender_scores"].unbind(1)
        scores = rows(as_first, labels.gendered.heads) + rows(as_head, labels.gendered_heads)
        return _cross_entropy(scores, labels.genders)


_HEADS = {
    "tags": TagHead,
    "trees": TreeHead,
    "mentions": MentionHead,
    "genders": GenderHead,
    "empty": EmptyHead,
}


class ReadingHeads(nn.Module):
    """The heads that `spec.reads` names, on one hidden layer that they share."""

    def __init__(self, word_size: int, spec: ReadingSpec) -> None:
        super().__init__()
        self.spec = spec
        self.shared = nn.Sequential(
            nn.Dropout(spec.dropout), nn.Linear(word_size, spec.hidden_size), nn.GELU()
        )
        self.heads = nn.ModuleDict({name: _HEADS[name](spec) for name in spec.reads})
        self.to_linker: nn.Linear | None = None
        if spec.informs_linker:
            self.to_linker = nn.Linear(spec.hidden_size, word_size, bias=False)
            nn.init.zeros_(self.to_linker.weight)

    def forward(self, words: Tensor, sentence_ids: Tensor) -> dict[str, Tensor]:
        """What the heads read in one segment, under the names of `ScoredWords`' fields."""
        hidden = self.shared(words)
        outputs = (head(hidden, sentence_ids) for head in self.heads.values())
        vectors = {"vectors": functional.normalize(words[:, :VECTOR_SIZE].float(), dim=1)}
        return vectors | {name: tensor for output in outputs for name, tensor in output.items()}

    def informed(self, words: Tensor) -> Tensor:
        """The word vectors for the linker, with what the heads know added to them."""
        if self.to_linker is None:
            return words
        # The weight is stored √size times too large, which steadies Adam's steps.
        known: Tensor = self.to_linker(self.shared(words)) / math.sqrt(self.spec.hidden_size)
        return words + known

    def losses(
        self, words: Tensor, sentence_ids: Tensor, labels: Labels, names: Collection[str]
    ) -> dict[str, Tensor]:
        """The named losses of one segment, but for those whose labels it lacks."""
        hidden, heads = self.shared(words), cast(dict[str, Any], self.heads)
        if "genders" in names and labels.gendered is not None:
            scores = heads["mentions"].head_scores_in(labels.gendered, hidden)
            labels = replace(labels, gendered_heads=scores.argmax(dim=1))
        losses = {name: heads[name].loss(hidden, sentence_ids, labels) for name in names}
        return {name: loss for name, loss in losses.items() if loss is not None}


def _cross_entropy(scores: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(scores.float(), labels, ignore_index=UNKNOWN, reduction="sum")
