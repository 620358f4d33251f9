"""An encoder's part of a model folder: its architecture and its vocabulary, but no weights."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel, PreTrainedTokenizerBase

from spanlink.encoding.encoder import Encoder, EncoderSettings
from spanlink.encoding.pretrained import load_tokenizer, loading
from spanlink.encoding.recurrent import RecurrentEncoder
from spanlink.encoding.static import StaticVectors
from spanlink.errors import FileError

_PROBE = ("Zoë", " O'Neill", " didn't", " RE-READ", " her", " 1,024")

Probe = dict[str, list[int]]  # some strings, and the ids that the tokenizer gave them


def save_transformer(
    transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path
) -> Probe:
    transformer.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return probe_of(tokenizer)


def probe_of(tokenizer: PreTrainedTokenizerBase) -> Probe:
    return {text: tokenizer.encode(text) for text in _PROBE}


def check_probe(tokenizer: PreTrainedTokenizerBase, probe: Probe, folder: Path) -> None:
    for text, expected in probe.items():
        if (found := tokenizer.encode(text)) != expected:
            cause = f"the tokenizer reads {text!r} as {found}, but training read it as {expected}"
            raise FileError(folder, cause)


def restore_transformer(
    auto_class: Any, probe: Probe, folder: Path
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """The transformer, with random weights, and its tokenizer."""
    if not folder.is_dir():
        raise FileError(folder, "no such folder")
    with loading("transformer", folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        transformer = auto_class.from_config(config, dtype=torch.float32, trust_remote_code=False)
        tokenizer = load_tokenizer(folder)
    check_probe(tokenizer, probe, folder)
    return transformer, tokenizer


def save_encoder(encoder: Encoder, folder: Path) -> dict[str, Any]:
    probe = save_transformer(encoder.transformer, encoder.segmenter.tokenizer, folder)
    return {"settings": asdict(encoder.settings), "probe": probe}


def restore_encoder(description: dict[str, Any], folder: Path) -> Encoder:
    transformer, tokenizer = restore_transformer(AutoModel, description["probe"], folder)
    return Encoder(transformer, tokenizer, EncoderSettings(**description["settings"]))


def save_any_encoder(encoder: Encoder | RecurrentEncoder, folder: Path) -> dict[str, Any]:
    if isinstance(encoder, Encoder):
        return save_encoder(encoder, folder)
    encoder.vectors.save(folder)
    return {"settings": asdict(encoder.settings)}


def restore_any_encoder(description: dict[str, Any], folder: Path) -> Encoder | RecurrentEncoder:
    settings = EncoderSettings(**description["settings"])
    if settings.lstm_layers:
        return RecurrentEncoder(StaticVectors.restore(folder), settings)
    return restore_encoder(description, folder)
