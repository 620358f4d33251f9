"""A pretrained transformer that gives each word one vector."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Self

import torch
from pydantic import NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel, PreTrainedTokenizerBase

from spanlink.encoding.batching import run_in_batches
from spanlink.encoding.cache import FeatureCache
from spanlink.encoding.inputs import Segment
from spanlink.encoding.layers import LayerStack
from spanlink.encoding.pretrained import load_tokenizer, loading, window_of
from spanlink.encoding.segmenter import Segmenter
from spanlink.encoding.standardiser import Standardiser
from spanlink.errors import SpanlinkError
from spanlink.settings import DropoutRate

# Each family has its own names for the same two rates.
_DROPOUT_NAMES = ("hidden_dropout_prob", "mlp_dropout", "dropout")
_ATTENTION_DROPOUT_NAMES = ("attention_probs_dropout_prob", "attention_dropout")


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class EncoderSettings:
    """`conf/encoder/base.yaml` explains each setting."""

    name: str
    segment_length: int = 384
    dropped_layers: int = 0
    trained_layers: int | None = None
    dropout: DropoutRate | None = None
    attention_dropout: DropoutRate | None = None
    lower_case: bool | None = None
    speaker_names: bool | Literal["marked"] = False
    pooling: Literal["mean", "first"] = "mean"
    standardise: bool = False
    overlap: bool = False
    lstm_layers: NonNegativeInt = 0
    lstm_size: PositiveInt = 200
    vectors: str | None = None


class Encoder(nn.Module):
    def __init__(
        self,
        transformer: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        settings: EncoderSettings,
    ) -> None:
        super().__init__()
        config = transformer.config
        n_layers = config.num_hidden_layers
        n_trained = n_layers if settings.trained_layers is None else settings.trained_layers
        window = window_of(transformer, tokenizer)
        _require_within("segment_length", settings.segment_length, window, settings.name)
        _require_within("trained_layers", n_trained, n_layers, settings.name)
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None  # type: ignore[assignment]

        self.transformer = transformer
        self.settings = settings
        self.size: int = config.hidden_size
        self.segmenter = Segmenter(
            tokenizer,
            segment_length=settings.segment_length,
            speaker_names=settings.speaker_names,
            overlap=settings.overlap,
        )
        self.standardiser = Standardiser(self.size) if settings.standardise else nn.Identity()
        self._n_frozen = n_layers - n_trained
        self._stack = LayerStack(transformer, self._n_frozen)
        self._cache = FeatureCache()
        # For prediction: a faster way from one segment's subwords to their states.
        self.engine: Callable[[Tensor], Tensor] | None = None
        self.train()

    @classmethod
    def from_pretrained(cls, settings: EncoderSettings) -> Self:
        with loading("encoder", settings.name):
            config = AutoConfig.from_pretrained(settings.name, trust_remote_code=False)
            n_layers = config.num_hidden_layers
            _require_within("dropped_layers", settings.dropped_layers, n_layers - 1, settings.name)
            config.num_hidden_layers -= settings.dropped_layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[: config.num_hidden_layers]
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
        super().train(mode)
        if self._n_frozen:
            self.transformer.train(False)
            self._stack.trained_layers.train(mode)
        return self

    def cache_in(self, root: Path) -> None:
        """Keep the output of the frozen layers, if there are any, on disk."""
        if self._n_frozen:
            config = self.transformer.config
            # With no trained layer the states are final ones, which some encoders normalise.
            is_final = self._n_frozen == config.num_hidden_layers
            shape = f"states {config.model_type} {config.num_attention_heads} {is_final}"
            frozen = [weight for weight in self.parameters() if not weight.requires_grad]
            self._cache.open(root, [shape, *frozen])

    def fill_cache(self, segments: Sequence[Segment]) -> None:
        for segment in segments if self._cache.is_open else ():
            self._frozen_states(segment.subword_ids.to(self.transformer.device))

    def forward(self, segments: Sequence[Segment]) -> Tensor:
        """[n_words, size]"""
        states = self._subword_states([segment.subword_ids for segment in segments])
        pooled = list(map(_POOLINGS[self.settings.pooling], states, segments))
        words: Tensor = self.standardiser(torch.cat(pooled))
        return words

    def _subword_states(self, segments: Sequence[Tensor]) -> Sequence[Tensor]:
        if self.engine:
            return list(map(self.engine, segments))
        on_device = [ids.to(self.transformer.device) for ids in segments]
        if self._cache.is_open:
            return [self._stack.run_trained(ids, self._frozen_states(ids)) for ids in on_device]
        if self.transformer.device.type == "cpu":  # padding would only add work
            return list(map(self._stack.run_all, on_device))
        return run_in_batches(self.transformer, on_device)

    def _frozen_states(self, subword_ids: Tensor) -> Tensor:
        states = self._cache.fetch([subword_ids], lambda: self._stack.run_frozen(subword_ids))
        return states.to(subword_ids.device)


def _mean_of_subwords(states: Tensor, segment: Segment) -> Tensor:
    rows = segment.subword_words.to(states.device) + 1  # row 0 collects the inserted subwords
    n_rows = segment.words.end - segment.words.start + 1
    sums = states.new_zeros(n_rows, states.shape[1]).index_add(0, rows, states)
    return sums[1:] / torch.bincount(rows, minlength=n_rows)[1:, None]


def _first_subword(states: Tensor, segment: Segment) -> Tensor:
    return states[segment.first_subwords.to(states.device)]


_POOLINGS = {"mean": _mean_of_subwords, "first": _first_subword}


def _require_within(key: str, value: int, limit: int, name: str) -> None:
    if not 0 <= value <= limit:
        raise SpanlinkError(f"encoder.{key} is {value}, but {name} allows 0 to {limit}")
