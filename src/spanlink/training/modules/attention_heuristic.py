"""Choosing the attention heuristic's head."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from spanlink.document import Document
from spanlink.encoders.attention import AttentionReader
from spanlink.models.pronouns.attention_heuristic import AttentionHeuristicModel
from spanlink.models.pronouns.candidates import Candidates
from spanlink.progress import track
from spanlink.scoring.gap import answer_for
from spanlink.store.config import RunConfig
from spanlink.training.encoders import casing_for
from spanlink.training.modules.pronouns import PronounModule

logger = logging.getLogger(__name__)


class AttentionHeuristicModule(PronounModule):
    model: AttentionHeuristicModel

    @classmethod
    def make_model(cls, config: RunConfig, candidates: Candidates) -> AttentionHeuristicModel:
        name = config.encoder.name
        reader = AttentionReader.from_pretrained(name, lower_case=casing_for(config.encoder))
        return AttentionHeuristicModel(candidates, reader, config.model.head or (0, 0))

    def tune(self, dev: Sequence[Document]) -> dict[str, Any]:
        self.open_cache()
        findings = compare_heads(
            torch.stack(list(map(self._right_heads, track(dev, "Comparing heads"))))
        )
        (best, second), errors = findings["best_heads"], findings["errors_of_best_heads"]
        logger.info(
            "The best heads on dev, as [layer, head] from 0, are %s and %s. "
            "Both get %d rows wrong; the first alone %d, the second alone %d",
            *(best, second, errors["both"], errors["first_only"], errors["second_only"]),
        )
        if self.config.model.head is None:
            self.model.head = tuple(best)
        return findings

    def _right_heads(self, document: Document) -> Tensor:
        """Whether each head's choice gives the right answer, [n_layers, n_heads]."""
        key, candidates = document.gap_question.answer, self.model.candidates(document)
        if not candidates:
            return torch.full(self.model.attention.shape, not any(key))
        are_right = [answer_for(document, [c], self.gap_rule) == key for c in candidates]
        return torch.tensor(are_right)[self.model.attention(document, candidates).argmax(dim=0)]


def compare_heads(are_right: Tensor) -> dict[str, Any]:
    """From [n_rows, n_layers, n_heads]: each head's accuracy, and how the best two err."""
    accuracy = 100 * are_right.double().mean(dim=0)
    best_two = accuracy.flatten().argsort(descending=True, stable=True)[:2]
    first, second = ~are_right.flatten(1).T[best_two]
    return {
        "head_accuracy": accuracy.round(decimals=2).tolist(),
        "best_heads": [list(divmod(head, accuracy.shape[1])) for head in best_two.tolist()],
        "errors_of_best_heads": {
            "both": int((first & second).sum()),
            "first_only": int((first & ~second).sum()),
            "second_only": int((second & ~first).sum()),
            "neither": int((~first & ~second).sum()),
        },
    }
