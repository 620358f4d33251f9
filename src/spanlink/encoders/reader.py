"""A pretrained transformer that is only ever read, never trained."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from spanlink.encoders.cache import FeatureCache
from spanlink.encoders.onednn import fast_linear_layers
from spanlink.encoders.pretrained import (
    load_tokenizer,
    load_transformer,
    loading,
    vocabulary_of,
    window_of,
)
from spanlink.encoders.saving import restore_transformer, save_transformer
from spanlink.pipeline.segmenter import Segmenter
from spanlink.store.spec import Probe

_LONGEST_SEGMENT = 512


class FrozenReader(nn.Module, ABC):
    role: ClassVar[str]
    auto_class: ClassVar[Any]

    def __init__(self, transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        super().__init__()
        self.transformer = transformer.requires_grad_(False)
        length = min(_LONGEST_SEGMENT, window_of(transformer, tokenizer))
        self.tokenizer = tokenizer
        self.segmenter = Segmenter(
            vocabulary_of(tokenizer), segment_length=length, speaker_names=False
        )
        self._cache = FeatureCache()
        self.train()

    @classmethod
    def from_pretrained(cls, name: str, *, lower_case: bool | None = None) -> Self:
        with loading(cls.role, name):
            transformer = load_transformer(cls.auto_class, name)
            return cls(transformer, load_tokenizer(name, lower_case=lower_case))

    def save(self, folder: Path) -> Probe:
        return save_transformer(self.transformer, self.tokenizer, folder)

    @classmethod
    def restore(cls, probe: Probe, folder: Path) -> Self:
        return cls(*restore_transformer(cls.auto_class, probe, folder))

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def cache_in(self, root: Path) -> None:
        config = self.transformer.config
        shape = f"{self.role} {config.model_type} {config.num_attention_heads}"
        self._cache.open(root, [shape, *self.parameters()])

    def read(self, *inputs: Tensor) -> Tensor:
        """What `compute` gives for the inputs, from the cache if it is there."""

        def compute() -> Tensor:
            with fast_linear_layers(self.transformer.device):
                return self.compute(*(tensor.to(self.transformer.device) for tensor in inputs))

        return self._cache.fetch(inputs, compute)

    @abstractmethod
    def compute(self, subword_ids: Tensor, /, *more: Tensor) -> Tensor: ...
