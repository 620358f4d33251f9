"""The encoder that a run's config describes."""

import logging
from pathlib import Path

from spanlink.encoding.encoder import Encoder, EncoderSettings
from spanlink.encoding.recurrent import RecurrentEncoder
from spanlink.encoding.static import StaticVectors
from spanlink.errors import SpanlinkError
from spanlink.settings import Config, checking

logger = logging.getLogger(__name__)


def encoder_for(config: Config) -> Encoder | RecurrentEncoder:
    settings = _settings(config)
    if settings.lstm_layers:
        return RecurrentEncoder(vectors_for(config, "encoder"), settings)
    return Encoder.from_pretrained(settings)


def transformer_for(config: Config) -> Encoder:
    settings = _settings(config)
    if settings.lstm_layers:
        raise SpanlinkError(f"model={config['model']['name']} needs a transformer, not an LSTM")
    return Encoder.from_pretrained(settings)


def vectors_for(config: Config, section: str) -> StaticVectors:
    """Those of the file SECTION.vectors, or else the transformer's input embeddings."""
    if path := config[section]["vectors"]:
        return StaticVectors.from_file(Path(path).expanduser())
    name = config["encoder"]["name"]
    logger.warning(
        "no %s.vectors=FILE is given, so the input embeddings of %s stand in for GloVe",
        *(section, name),
    )
    settings = EncoderSettings(name=name, segment_length=8, lower_case=_settings(config).lower_case)
    return StaticVectors.from_embeddings(Encoder.from_pretrained(settings))


def _settings(config: Config) -> EncoderSettings:
    with checking("encoder"):
        return EncoderSettings(**config["encoder"])
