"""An encoder's part of a model folder: its architecture and its tokenizer, but no weights."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel

from spanlink.encoding.encoder import Encoder, EncoderSettings
from spanlink.encoding.pretrained import load_tokenizer, loading
from spanlink.errors import FileError

_PROBE = ("Zoë", "O'Neill", "didn't", "RE-READ", "her", "1,024", "notes", ".")


def save_encoder(encoder: Encoder, folder: Path) -> dict[str, Any]:
    """Write the files, and return what else `restore_encoder` needs."""
    with loading("encoder", encoder.settings.name):
        encoder.transformer.config.save_pretrained(folder)
        encoder.segmenter.tokenizer.save_pretrained(folder)
    return {
        "settings": asdict(encoder.settings),
        "probe": {word: encoder.segmenter.subwords([word])[0] for word in _PROBE},
    }


def restore_encoder(description: dict[str, Any], folder: Path) -> Encoder:
    """The encoder, with random weights."""
    if not folder.is_dir():
        raise FileError(folder, "no such folder")
    with loading("encoder", folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        transformer = AutoModel.from_config(  # type: ignore[no-untyped-call]
            config, dtype=torch.float32, trust_remote_code=False
        )
        tokenizer = load_tokenizer(folder)
    encoder = Encoder(transformer, tokenizer, EncoderSettings(**description["settings"]))
    for word, expected in description["probe"].items():
        if (found := encoder.segmenter.subwords([word])[0]) != expected:
            cause = f"the tokenizer reads {word!r} as {found}, but training read it as {expected}"
            raise FileError(folder, cause)
    return encoder
