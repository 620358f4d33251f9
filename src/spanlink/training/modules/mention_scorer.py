"""The mention scorer's LightningModule."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from spanlink.encoders.attention import AttentionReader
from spanlink.encoders.static import StaticVectors
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.models.pronouns.candidates import Candidates
from spanlink.models.pronouns.mention_scorer import MentionScorerModel
from spanlink.networks.linker import marginal_loss
from spanlink.store.config import RunConfig
from spanlink.training.data.examples import Example
from spanlink.training.encoders import transformer_for, vectors_for
from spanlink.training.modules.pronouns import PronounModule


class MentionScorerModule(PronounModule):
    model: MentionScorerModel

    @classmethod
    def make_model(cls, config: RunConfig, candidates: Candidates) -> MentionScorerModel:
        name, settings = config.model.attention_features, config.model.network
        attention = AttentionReader.from_pretrained(name) if name else None
        return MentionScorerModel(candidates, cls.vectors(config), attention, settings)

    @staticmethod
    def vectors(config: RunConfig) -> TransformerEncoder | StaticVectors:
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
    def vectors(config: RunConfig) -> StaticVectors:
        return vectors_for(config, "model")
