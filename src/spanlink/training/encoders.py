"""The encoder that a run's config describes."""

import logging
from pathlib import Path

from spanlink.encoders.encoder import Encoder
from spanlink.encoders.lora import add_lora
from spanlink.encoders.pretrained import inferred_lower_case, knows_capitals
from spanlink.encoders.recurrent import RecurrentEncoder
from spanlink.encoders.static import StaticVectors
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import SpanlinkError
from spanlink.store.config import EncoderConfig, RunConfig
from spanlink.store.spec import EncoderSettings, KeptUnits

logger = logging.getLogger(__name__)


def encoder_for(
    config: RunConfig, revision: str | None = None, kept: KeptUnits | None = None
) -> Encoder:
    """The encoder that the config names. `revision` pins a transformer to a commit on the hub."""
    if config.encoder.lstm_layers:
        return RecurrentEncoder(vectors_for(config, "encoder"), config.encoder.as_stored(None))
    return transformer_for(config, revision, kept)


def transformer_for(
    config: RunConfig, revision: str | None = None, kept: KeptUnits | None = None
) -> TransformerEncoder:
    if config.encoder.lstm_layers:
        raise SpanlinkError(f"model={config.model.name} needs a transformer, not an LSTM")
    settings = config.encoder.as_stored(casing_for(config.encoder, revision))
    encoder = TransformerEncoder.from_pretrained(settings, revision, kept)
    add_lora(encoder.transformer, config.encoder.lora)
    if config.encoder.frozen_embeddings:
        encoder.transformer.get_input_embeddings().requires_grad_(False)
    return encoder


def vectors_for(config: RunConfig, section: str) -> StaticVectors:
    """The vectors in the file SECTION.vectors, or else the transformer's input embeddings."""
    if path := getattr(config, section).vectors:
        return StaticVectors.from_file(Path(path).expanduser())
    name = config.encoder.name
    logger.warning(
        "no %s.vectors=FILE is given, so the input embeddings of %s stand in for GloVe",
        *(section, name),
    )
    settings = EncoderSettings(name=name, segment_length=8)
    return StaticVectors.from_embeddings(TransformerEncoder.from_pretrained(settings))


def casing_for(settings: EncoderConfig, revision: str | None = None) -> bool | None:
    """`encoder.lower_case`, unless keeping capitals would turn words into the unknown token."""
    if settings.lower_case == "auto":
        return inferred_lower_case(settings.name, revision)
    if settings.lower_case is False and not knows_capitals(settings.name, revision):
        logger.warning("%s knows no capitals, so it reads text in lower case", settings.name)
        return True
    return settings.lower_case
