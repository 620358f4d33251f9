"""A model's `Decoding`: what the config gives, and the biases that the dev split prefers."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.models.clustering import ClusteringModel
from spanlink.scoring.tasks import task_of
from spanlink.store.config import RunConfig
from spanlink.store.spec import Calibration, Decoding
from spanlink.training.metrics import TaskMetric

_BIASES = ("link_bias", "singleton_bias", "merge_bias", "linker_share")


def configured_decoding(model: ClusteringModel, config: RunConfig) -> Decoding:
    """The model's own decoding, with all that the config sets."""
    language, has_rules = config.data.language, config.english_rules
    if config.singleton_bias and not model.singletons:
        raise SpanlinkError("singleton_bias has no effect on a model that predicts no singletons")
    if not re.fullmatch("[a-z]{2,3}", language):
        raise SpanlinkError(f"data.language must be a code like nl, not {language!r}")
    if has_rules and language != "en":
        raise SpanlinkError(f"english_rules has no effect on data.language={language}")
    if has_rules is None:
        has_rules = model.decoding.english_rules and language == "en"
    return model.decoding.changed(
        language=language,
        english_rules=has_rules,
        calibration=Calibration() if config.calibrate is False else model.decoding.calibration,
        **{name: bias for name in _BIASES if isinstance(bias := getattr(config, name), float)},
    )


def choose_biases(
    model: ClusteringModel, config: RunConfig, dev: Sequence[Document]
) -> dict[str, Any]:
    """Give the model the best of the biases that the config lists, and return what to record."""
    lists = {
        name: config.plain[name] for name in _BIASES if isinstance(getattr(config, name), list)
    }
    if not lists:
        return {}
    # A span that the link bias unlinks may become a singleton, so all are tried together.
    tried = (dict(zip(lists, biases, strict=True)) for biases in product(*lists.values()))
    task, pipeline = task_of(dev, **dict(config.scoring)), model.pipeline()
    metrics = {model.decoding.changed(**b): TaskMetric(task, sync_on_compute=False) for b in tried}
    for key in dev:
        found = pipeline.entities_under(key, list(metrics), singletons=model.singletons)
        for metric, entities in zip(metrics.values(), found, strict=True):
            metric.update(key=key, response=key.with_clusters(entities))
    scores = {decoding: metric.compute()[task.headline] for decoding, metric in metrics.items()}
    best = max(scores, key=lambda d: (scores[d], -sum(abs(getattr(d, name)) for name in _BIASES)))
    model.decoding = best

    record = {}
    for name, biases in lists.items():
        record[name] = biases[biases.index(getattr(best, name))]
        record[f"dev_by_{name}"] = {bias: scores[best.changed(**{name: bias})] for bias in biases}
    return record
