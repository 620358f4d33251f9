"""Keeping settings that would have no effect out of a run's config."""

import logging
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf, open_dict

from spanlink.errors import SpanlinkError
from spanlink.settings import Config, Mark, flatten
from spanlink.store.identity import differences, lasting_settings
from spanlink.store.keys import implied_value, keys_with, matches
from spanlink.store.model_folders import open_model_folder, portable_name
from spanlink.store.run_folders import read_configs
from spanlink.store.spec import ClusteringSpec

logger = logging.getLogger(__name__)


def check_ablation(name: str, ablated: Config, whole: Config) -> None:
    """Refuse an ablation whose run would be the whole system's under another label."""
    changed = set(differences(lasting_settings(whole), lasting_settings(ablated)))
    if ablated["init_from"]:
        reason = "init_from keeps its model's own encoder and network"
    elif "encoder.name" in changed and ablated["encoder"]["lstm_layers"]:
        changed.remove("encoder.name")  # which would only swap the LSTM's static vectors
        reason = "the encoder is an LSTM"
    else:
        reason = "the recipe or your overrides already decide all that it sets"
    if not changed and ablated != whole:
        raise SpanlinkError(
            f"ablation={name} has no effect on model={ablated['model']['name']}: {reason}"
        )


def settle_unread_settings(config: DictConfig, given: Collection[str]) -> None:
    """Make the config say what will be built. `given` are the keys of the user's own overrides."""
    if (config.init_from or config.teacher) and config.model.task != "clusters":
        raise SpanlinkError("init_from and teacher are for clustering models")
    if config.mix and config.model.task != "clusters":
        raise SpanlinkError("mix is for clustering models")
    if config.get("weights_from") and (config.init_from or config.model.task != "clusters"):
        raise SpanlinkError("weights_from is for clustering models without init_from")
    if (config.model.get("reads") or config.merger.corpora) and config.model.task != "clusters":
        raise SpanlinkError("model.reads and merger are for clustering models")
    _check_pruning(config)
    if not config.model.get("reads") and any(matches(key, ["model.reading"]) for key in given):
        logger.warning("model.reading has no effect without model.reads")
    if config.init_from:
        _adopt_trained_model(config, given)
    if config.get("top_layers") is not None:
        _keep_to_top_layers(config)
    is_lstm = config.encoder.get("lstm_layers")
    if is_lstm and OmegaConf.select(config, "encoder.lora.rank"):
        raise SpanlinkError("encoder.lora.rank has no effect on the LSTM")
    # A warning is enough here, so that one sweep can hold both kinds of encoder.
    for key in keys_with(Mark.TRANSFORMER if is_lstm else Mark.LSTM):
        default = implied_value(key)
        if key.startswith("encoder.") and OmegaConf.select(config, key) not in (
            default,
            "auto",
            None,
        ):
            if key in given:
                kind = "the LSTM" if is_lstm else "a transformer"
                logger.warning("%s has no effect on %s, and is left out", key, kind)
            OmegaConf.update(config, key, default)


def _check_pruning(config: DictConfig) -> None:
    by, heads, neurons = (config.pruning[key] for key in ("by", "heads", "neurons"))
    if bool(by) != (heads != 1 or neurons != 1):
        raise SpanlinkError("pruning needs pruning.by, and pruning.heads or .neurons below 1")
    has_parent = config.init_from or config.get("weights_from")
    if by and (has_parent or config.model.task != "clusters" or config.encoder.get("lstm_layers")):
        raise SpanlinkError("pruning is for a new clustering model on a pretrained transformer")


def _adopt_trained_model(config: DictConfig, given: Collection[str]) -> None:
    """Put the encoder and network of `init_from` into the config. Refuse to be given others."""
    encoder, network = _settings_of_parent(config)
    asked = [key for key in given if key != "model"]
    if "encoder" in asked:  # the group, whose other keys are only defaults
        asked.remove("encoder")
        asked += ["encoder.name", "encoder.lstm_layers"]
    own = dict(flatten({"encoder": encoder, "model": {"network": network}}, "."))
    for key in asked:
        if matches(key, ["encoder", "model.network"]) and not matches(key, ["encoder.lora"]):
            value, kept = OmegaConf.select(config, key), own.get(key, implied_value(key))
            if value != kept:
                advice = "; to train fewer, give top_layers" if "trained_layers" in key else ""
                raise SpanlinkError(
                    f"{key}={value} would have no effect: init_from={config.init_from} "
                    f"keeps its own, {kept}{advice}"
                )
    with open_dict(config):
        config.encoder.update(encoder)
        config.model.network = network


def _keep_to_top_layers(config: DictConfig) -> None:
    if not config.init_from or config.encoder.lstm_layers:
        raise SpanlinkError("top_layers is for a run whose init_from has a transformer")
    n_top, n_trained = config.top_layers, config.encoder.trained_layers
    if n_trained is not None and isinstance(n_top, int) and n_top > n_trained:
        raise SpanlinkError(
            f"top_layers is {n_top}, but init_from={config.init_from} trains only {n_trained}"
        )
    config.encoder.trained_layers = n_top


def _settings_of_parent(config: DictConfig) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its encoder's and its network's.

    A run that has begun has them, so its parent may be gone, or may have been replaced.
    """
    source = str(config.init_from)
    runs = read_configs(Path(config.run_dir).expanduser(), "**") if config.run_dir else {}
    names = source, portable_name(source)
    if begun := next((c for c in runs.values() if c.get("init_from") in names), None):
        return {k: v for k, v in begun["encoder"].items() if k != "lora"}, begun["model"]["network"]
    spec = open_model_folder(source).spec
    if not isinstance(spec, ClusteringSpec):
        raise SpanlinkError(f"init_from={source} is no clustering model")
    return asdict(spec.encoder.settings), spec.settings
