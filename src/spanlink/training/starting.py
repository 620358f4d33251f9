"""Starting a run from a trained model: from all of it, or from its weights alone."""

import logging

from spanlink.encoders.lora import name_without_lora
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_in_torch
from spanlink.models.clustering import ClusteringModel
from spanlink.settings import Config
from spanlink.store.versions import sources_of
from spanlink.training.encoders import add_configured_lora

logger = logging.getLogger(__name__)


def trained_model(config: Config, network: str) -> ClusteringModel:
    (source,) = sources_of(config, "init_from")
    model = load_in_torch(source)
    if not isinstance(model, ClusteringModel) or model.network_name != network:
        raise SpanlinkError(f"init_from={source} is no {network} model; name its own with model=")
    if encoder := model.transformer_encoder:
        add_configured_lora(encoder, config)
    return model


def borrow_weights(model: ClusteringModel, source: str) -> None:
    """Overwrite each weight for which the trained model has one of the same name and shape."""
    lender = load_in_torch(source)
    own, other = model.transformer_encoder, lender.transformer_encoder
    if not own or not other or own.settings.name != other.settings.name:
        raise SpanlinkError(f"weights_from={source} and this run must have the same encoder.name")
    lent, weights = lender.state_dict(), model.state_dict()
    borrowed = {
        name: weight
        for name in weights
        if (weight := lent.get(name_without_lora(name))) is not None
        and weight.shape == weights[name].shape
    }
    model.load_state_dict(borrowed, strict=False)
    model.seen |= lender.seen
    logger.info("%s lends %d of the model's %d tensors", source, len(borrowed), len(weights))
