"""The mention scorer's LightningModule."""

from collections.abc import Collection, Sequence
from typing import Self

import torch
from torch import Tensor

from spanlink.document import Document
from spanlink.encoding.attention import AttentionReader
from spanlink.encoding.encoder import Encoder
from spanlink.encoding.static import StaticVectors
from spanlink.inference.pronouns.mention_scorer import MentionScorerModel
from spanlink.networks.linker import marginal_loss
from spanlink.settings import Config
from spanlink.training.data import Example
from spanlink.training.encoders import transformer_for, vectors_for
from spanlink.training.pronouns import PronounModule, candidates_for


class MentionScorerModule(PronounModule):
    model: MentionScorerModel

    @classmethod
    def build(cls, config: Config, train: Sequence[Document]) -> Self:
        candidates, name = candidates_for(config, train), config["model"]["attention_features"]
        attention = AttentionReader.from_pretrained(name) if name else None
        settings = config["model"]["network"]
        return cls(MentionScorerModel(candidates, cls.vectors(config), attention, settings), config)

    @staticmethod
    def vectors(config: Config) -> Encoder | StaticVectors:
        return transformer_for(config)

    def loss_names(self) -> Collection[str]:
        return ("antecedent",)

    def losses(self, batch: Sequence[Example], names: Collection[str]) -> dict[str, Tensor]:
        """-log of the probability of any right candidate, or of the dummy if none is right."""
        snippets = [self.model.snippet(*self.model.row(example.document)) for example in batch]
        losses = []
        for snippet, scores in zip(snippets, self.model.network(snippets), strict=True):
            are_right = self.are_right(snippet.document, snippet.candidates)
            losses.append(marginal_loss(scores[None], scores.new_tensor([are_right]).bool()))
        return {"antecedent": torch.stack(losses)}


class StaticMentionScorerModule(MentionScorerModule):
    @staticmethod
    def vectors(config: Config) -> StaticVectors:
        return vectors_for(config, "model")
