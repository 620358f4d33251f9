"""The encoder that a run's config describes."""

import logging
from dataclasses import replace
from pathlib import Path

from spanlink.encoders.encoder import Encoder
from spanlink.encoders.lora import LoraSettings, add_lora
from spanlink.encoders.pretrained import inferred_lower_case, knows_capitals
from spanlink.encoders.recurrent import RecurrentEncoder
from spanlink.encoders.static import StaticVectors
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import SpanlinkError
from spanlink.settings import Config, checking
from spanlink.store.spec import EncoderSettings

logger = logging.getLogger(__name__)


def encoder_for(config: Config, revision: str | None = None) -> Encoder:
    """The encoder that the config names. `revision` pins a transformer to a commit on the hub."""
    if config["encoder"].get("lstm_layers"):
        return RecurrentEncoder(vectors_for(config, "encoder"), encoder_settings(config))
    return transformer_for(config, revision)


def transformer_for(config: Config, revision: str | None = None) -> TransformerEncoder:
    settings = encoder_settings(config)
    if settings.lstm_layers:
        raise SpanlinkError(f"model={config['model']['name']} needs a transformer, not an LSTM")
    settings = replace(settings, lower_case=casing_for(config, revision))
    encoder = TransformerEncoder.from_pretrained(settings, revision)
    add_configured_lora(encoder, config)
    return encoder


def reader_for(config: Config) -> TransformerEncoder | None:
    if not (settings := config["model"].get("reader")):
        return None
    with checking("model.reader"):
        return TransformerEncoder.from_pretrained(EncoderSettings(**settings))


def add_configured_lora(encoder: TransformerEncoder, config: Config) -> None:
    with checking("encoder.lora"):
        lora = LoraSettings(**config["encoder"].get("lora") or {})
    if lora.rank:
        add_lora(encoder.transformer, lora)
    elif lora != LoraSettings():
        raise SpanlinkError("the settings of encoder.lora have no effect without its rank")


def vectors_for(config: Config, section: str) -> StaticVectors:
    """The vectors in the file SECTION.vectors, or else the transformer's input embeddings."""
    if path := config[section]["vectors"]:
        return StaticVectors.from_file(Path(path).expanduser())
    name = config["encoder"]["name"]
    logger.warning(
        "no %s.vectors=FILE is given, so the input embeddings of %s stand in for GloVe",
        *(section, name),
    )
    settings = EncoderSettings(name=name, segment_length=8)
    return StaticVectors.from_embeddings(TransformerEncoder.from_pretrained(settings))


def casing_for(config: Config, revision: str | None = None) -> bool | None:
    """`encoder.lower_case`, unless keeping capitals would turn words into the unknown token."""
    settings = encoder_settings(config)
    if config["encoder"].get("lower_case") == "auto":
        return inferred_lower_case(settings.name, revision)
    if settings.lower_case is False and not knows_capitals(settings.name, revision):
        logger.warning("%s knows no capitals, so it reads text in lower case", settings.name)
        return True
    return settings.lower_case


def encoder_settings(config: Config) -> EncoderSettings:
    settings = {key: value for key, value in config["encoder"].items() if key != "lora"}
    if settings.get("lower_case") == "auto":  # which `casing_for` works out
        settings["lower_case"] = None
    with checking("encoder"):
        return EncoderSettings(**settings)
