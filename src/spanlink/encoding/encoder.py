"""A pretrained transformer that gives each word one vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel, PreTrainedTokenizerBase

from spanlink.encoding.inputs import Segment
from spanlink.encoding.layers import LayerStack
from spanlink.encoding.pretrained import load_tokenizer, loading
from spanlink.encoding.segmenter import Segmenter
from spanlink.errors import SpanlinkError

# Each family has its own names for the same two rates.
_DROPOUT_NAMES = ("hidden_dropout_prob", "mlp_dropout", "dropout")
_ATTENTION_DROPOUT_NAMES = ("attention_probs_dropout_prob", "attention_dropout")


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """The keys of the `encoder` config group."""

    name: str
    segment_length: int = 384
    layers: int | None = None
    frozen_layers: int = 0
    dropout: float | None = None
    attention_dropout: float | None = None
    lower_case: bool | None = None
    speaker_names: bool = False


class Encoder(nn.Module):
    def __init__(
        self,
        transformer: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        settings: EncoderSettings,
    ) -> None:
        super().__init__()
        config = transformer.config
        window = min(getattr(config, "max_position_embeddings", 10**9), tokenizer.model_max_length)
        _require_within("segment_length", settings.segment_length, window, settings.name)
        _require_within(
            "frozen_layers", settings.frozen_layers, config.num_hidden_layers, settings.name
        )
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None  # type: ignore[assignment]
        self.transformer = transformer
        self.settings = settings
        self.size: int = config.hidden_size
        self.segmenter = Segmenter(
            tokenizer, segment_length=settings.segment_length, speaker_names=settings.speaker_names
        )
        self._stack = LayerStack(transformer, settings.frozen_layers)
        self.train()

    @classmethod
    def from_pretrained(cls, settings: EncoderSettings) -> Self:
        with loading("encoder", settings.name):
            config = AutoConfig.from_pretrained(settings.name, trust_remote_code=False)
            if settings.layers is not None:
                _require_within("layers", settings.layers, config.num_hidden_layers, settings.name)
                config.num_hidden_layers = settings.layers
                if getattr(config, "layer_types", None):
                    config.layer_types = config.layer_types[: settings.layers]
            rates = dict.fromkeys(_DROPOUT_NAMES, settings.dropout)
            rates |= dict.fromkeys(_ATTENTION_DROPOUT_NAMES, settings.attention_dropout)
            for name, rate in rates.items():
                if rate is not None and hasattr(config, name):
                    setattr(config, name, float(rate))
            transformer = AutoModel.from_pretrained(
                settings.name, config=config, dtype=torch.float32, trust_remote_code=False
            )
            tokenizer = load_tokenizer(settings.name, lower_case=settings.lower_case)
        return cls(transformer, tokenizer, settings)

    def train(self, mode: bool = True) -> Self:
        """Frozen layers never drop out, so that their output can be cached."""
        super().train(mode and not self.settings.frozen_layers)
        for layer in self._stack.trained_layers:
            layer.train(mode)
        self.training = mode
        return self

    def frozen_states(self, segment: Segment) -> Tensor:
        """The output of the frozen layers, [n_subwords, size]."""
        return self._stack.run_frozen(segment.subword_ids.to(self.transformer.device))

    def forward(self, segments: Sequence[Segment]) -> Tensor:
        """Each word as the mean of its subwords, [n_words, size]."""
        # One segment per call: padding would only add work on a CPU.
        return torch.cat([_pool(self._subword_states(segment), segment) for segment in segments])

    def _subword_states(self, segment: Segment) -> Tensor:
        if segment.frozen_states is None:
            return self._stack.run_all(segment.subword_ids)
        return self._stack.run_trained(segment.subword_ids, segment.frozen_states)


def _pool(states: Tensor, segment: Segment) -> Tensor:
    rows = segment.subword_words + 1  # row 0 collects the inserted subwords
    n_rows = segment.words.end - segment.words.start + 1
    sums = states.new_zeros(n_rows, states.shape[1]).index_add(0, rows, states)
    return sums[1:] / torch.bincount(rows, minlength=n_rows)[1:, None]


def _require_within(key: str, value: int, limit: int, name: str) -> None:
    if not 0 <= value <= limit:
        raise SpanlinkError(f"encoder.{key} is {value}, but {name} allows 0 to {limit}")
