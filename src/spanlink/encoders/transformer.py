"""A pretrained transformer that gives each word one vector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel, PreTrainedModel, PreTrainedTokenizerBase

from spanlink.devices import on_device
from spanlink.document import Document
from spanlink.encoders.batching import BatchingEngine, in_batches, states_by_segment
from spanlink.encoders.cache import FeatureCache
from spanlink.encoders.encoder import FOLDER, Encoder
from spanlink.encoders.layers import LayerStack
from spanlink.encoders.pretrained import (
    drop_pooler,
    hub_commit,
    load_tokenizer,
    load_transformer,
    loading,
    vocabulary_of,
    window_of,
)
from spanlink.encoders.pruning import prune
from spanlink.encoders.queries import QueryReader
from spanlink.encoders.saving import restore_transformer, save_transformer
from spanlink.encoders.standardiser import Standardiser
from spanlink.errors import SpanlinkError
from spanlink.pipeline.segmenter import Segmenter
from spanlink.pipeline.segments import Segment
from spanlink.store.spec import EncoderSettings, EncoderSpec, KeptUnits

# Each family has its own names for the same two rates.
_DROPOUT_NAMES = ("hidden_dropout_prob", "mlp_dropout", "dropout")
_ATTENTION_DROPOUT_NAMES = ("attention_probs_dropout_prob", "attention_dropout")
_DOCUMENTS_AHEAD = 32
_CHECKPOINTED_SUBWORDS = 2048  # of a batch, since the backward pass holds all of one


class TransformerEncoder(Encoder):
    def __init__(
        self,
        transformer: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        settings: EncoderSettings,
        revision: str | None = None,
        kept: KeptUnits | None = None,
    ) -> None:
        """`revision` is the commit on the hub from which the pretrained weights came.

        With `kept`, the transformer loses all its other heads and neurons.
        """
        super().__init__()
        self.revision, self.kept = revision, kept
        if kept:
            prune(transformer, kept)
        config = transformer.config
        window = window_of(transformer, tokenizer)
        _require_within("segment_length", settings.segment_length, window, settings.name)
        drop_pooler(transformer)

        self.transformer = transformer
        self.settings = settings
        self.size = config.hidden_size
        self.tokenizer = tokenizer
        self.segmenter = Segmenter(
            vocabulary_of(tokenizer),
            segment_length=settings.segment_length,
            speaker_names=settings.speaker_names,
            overlap=settings.overlap,
        )
        self.standardiser = Standardiser(self.size) if settings.standardise else nn.Identity()
        self._cache = FeatureCache()
        self._caches_in_bfloat16 = settings.cache_precision == "bfloat16"
        # For prediction: a faster way from one segment's subwords to their states.
        self.engine: Callable[[Tensor], Tensor] | None = None
        # For training. `conf/config.yaml` explains both, as `batching` and `checkpointing`.
        self.is_batched: bool | None = None
        self.is_checkpointed = False
        self._remembered: dict[bytes, Tensor] | None = None
        self.freeze_below(settings.trained_layers)

    @classmethod
    def from_pretrained(
        cls, settings: EncoderSettings, revision: str | None = None, kept: KeptUnits | None = None
    ) -> Self:
        """Load a pretrained transformer and its tokenizer.

        `revision` is a commit of the encoder's repository on the hub.
        """
        with loading("encoder", settings.name):
            config = AutoConfig.from_pretrained(
                settings.name, revision=revision, trust_remote_code=False
            )
            if config.is_encoder_decoder:
                raise SpanlinkError(
                    f"{settings.name} is an encoder-decoder ({config.model_type}); spanlink needs "
                    "an encoder alone, like BERT, RoBERTa or XLM-R"
                )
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
            transformer = load_transformer(
                AutoModel, settings.name, config=config, revision=revision
            )
            tokenizer = load_tokenizer(
                settings.name, lower_case=settings.lower_case, revision=revision
            )
        return cls(transformer, tokenizer, settings, revision or hub_commit(settings.name), kept)

    def freeze_below(self, trained_layers: int | None) -> None:
        """Freeze all but so many of the last layers. None freezes nothing."""
        n_layers = self.transformer.config.num_hidden_layers
        n_trained = n_layers if trained_layers is None else trained_layers
        _require_within("trained_layers", n_trained, n_layers, self.settings.name)
        self.settings = replace(self.settings, trained_layers=trained_layers)
        self._n_frozen = n_layers - n_trained
        self._stack = LayerStack(self.transformer, self._n_frozen)
        # Noted now, since LoRA will freeze the upper layers' own weights as well.
        self._cached_weights = [w for w in self.transformer.parameters() if not w.requires_grad]
        self.train()

    def save_within(self, folder: Path) -> EncoderSpec:
        probe = save_transformer(self.transformer, self.tokenizer, folder / FOLDER)
        return EncoderSpec(
            settings=self.settings, probe=probe, revision=self.revision, kept=self.kept
        )

    @classmethod
    def restore(cls, spec: EncoderSpec, folder: Path) -> Self:
        restored = restore_transformer(AutoModel, spec.probe, folder / FOLDER)
        return cls(*restored, spec.settings, spec.revision, spec.kept)

    def segment(self, document: Document) -> list[Segment]:
        return self.segmenter(document)

    def encode(self, segments: Sequence[Segment]) -> tuple[Tensor]:
        return (self(segments),)

    def encode_document(self, document: Document) -> Tensor:
        words: Tensor = self(self.segment(document))
        return words

    def query_reader(self, document: Document, segments: Sequence[Segment]) -> QueryReader:
        return QueryReader(self, document, segments)

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        if not isinstance(engine := self.engine, BatchingEngine):
            yield from documents
            return
        remaining = iter(documents)
        while batch := list(islice(remaining, _DOCUMENTS_AHEAD)):
            short = (document for document in batch if 0 < len(document.words) <= max_words)
            engine.prepare([_ids_of(segment) for d in short for segment in self.segment(d)])
            yield from batch

    @contextmanager
    def remembering(self) -> Iterator[None]:
        self._remembered = {}
        try:
            yield
        finally:
            self._remembered = None

    def train(self, mode: bool = True) -> Self:
        """Set the mode. Frozen layers never drop out, so that their output can be cached."""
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
            if self._caches_in_bfloat16:
                shape += " bfloat16"
            self._cache.open(root, [shape, *self._cached_weights])

    def fill_cache(self, document: Document) -> None:
        for segment in self.segment(document) if self._cache.is_open else ():
            self._frozen_states(_ids_of(segment))

    def forward(self, segments: Sequence[Segment]) -> Tensor:
        """Encode the words of consecutive segments, [n_words, size]."""
        states = self._recalled_states(segments)
        pooled = list(map(_POOLINGS[self.settings.pooling], states, segments))
        words: Tensor = self.standardiser(torch.cat(pooled))
        return words

    def run(self, function: Callable[..., Tensor], *arguments: Any) -> Tensor:
        """Call a function. If checkpointed, the backward pass calls it again for what it needs."""
        if not (self.is_checkpointed and torch.is_grad_enabled()):
            return function(*arguments)
        # torch restores the random state of those devices alone that hold a tensor argument.
        marker = torch.empty(0, device=self.transformer.device)
        result: Tensor = checkpoint(lambda _: function(*arguments), marker, use_reentrant=False)
        return result

    def _recalled_states(self, segments: Sequence[Segment]) -> Sequence[Tensor]:
        """The states of each segment's subwords. Only those that are not remembered are encoded."""
        if (known := self._remembered) is None:
            return self._subword_states(list(map(_ids_of, segments)))
        keys = [segment.subword_ids.tobytes() for segment in segments]
        new = {key: _ids_of(s) for key, s in zip(keys, segments, strict=True) if key not in known}
        known.update(zip(new, self._subword_states(list(new.values())), strict=True))
        return [known[key] for key in keys]

    def _subword_states(self, segments: Sequence[Tensor]) -> Sequence[Tensor]:
        if self.engine:
            return list(map(self.engine, segments))
        return states_by_segment(self._batch_states, segments, self._batches(segments))

    def _batch_states(self, batch: list[Tensor]) -> Tensor:
        if self._cache.is_open:
            return self.run(self._stack.run_trained, batch, list(map(self._frozen_states, batch)))
        return self.run(self._stack.run_all, batch)

    def _batches(self, segments: Sequence[Tensor]) -> Iterable[list[int]]:
        is_on_cpu = self.transformer.device.type == "cpu"  # where padding would only add work
        if self.is_batched is False or (self.is_batched is None and is_on_cpu):
            return ([number] for number in range(len(segments)))
        if self.is_checkpointed:
            return in_batches(segments, _CHECKPOINTED_SUBWORDS)
        return in_batches(segments)

    def _frozen_states(self, subword_ids: Tensor) -> Tensor:
        device = self.transformer.device

        def compute() -> Tensor:
            with torch.autocast(device.type, torch.bfloat16, self._caches_in_bfloat16):
                return self._stack.run_frozen(subword_ids).float()

        return on_device(self._cache.fetch([subword_ids], compute), device)


def _ids_of(segment: Segment) -> Tensor:
    return torch.from_numpy(segment.subword_ids)


def _mean_of_subwords(states: Tensor, segment: Segment) -> Tensor:
    # Row 0 collects the inserted subwords.
    rows, device = torch.as_tensor(segment.subword_words + 1), states.device
    n_rows = segment.words.end - segment.words.start + 1
    sums = states.new_zeros(n_rows, states.shape[1]).index_add(0, on_device(rows, device), states)
    return sums[1:] / on_device(torch.bincount(rows, minlength=n_rows)[1:, None], device)


def _first_subword(states: Tensor, segment: Segment) -> Tensor:
    return states[on_device(segment.first_subwords, states.device)]


_POOLINGS = {"mean": _mean_of_subwords, "first": _first_subword}


def _require_within(key: str, value: int, limit: int, name: str) -> None:
    if not 0 <= value <= limit:
        raise SpanlinkError(f"encoder.{key} is {value}, but {name} allows 0 to {limit}")
