"""Setting a model's link bias and singleton bias, as given or as the dev split prefers."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.models.clustering import ClusteringModel
from spanlink.pipeline.steps import Biases
from spanlink.scoring.tasks import task_of
from spanlink.settings import Config
from spanlink.training.metrics import TaskMetric


def set_biases(model: ClusteringModel, config: Config) -> None:
    """Give the model each bias that the config has as one number."""
    if config.get("singleton_bias") and not model.singletons:
        raise SpanlinkError("singleton_bias has no effect on a model that predicts no singletons")
    for name in Biases._fields:
        if isinstance(bias := config.get(name), int | float):
            setattr(model, name, bias)


def choose_biases(
    model: ClusteringModel, config: Config, dev: Sequence[Document]
) -> dict[str, Any]:
    """Give the model the best of the biases that the config lists, and return what to record."""
    lists = {name: config[name] for name in Biases._fields if isinstance(config.get(name), list)}
    if not lists:
        return {}
    # A span that the link bias unlinks may become a singleton, so the two are tried in pairs.
    each = (lists.get(name, [getattr(model, name)]) for name in Biases._fields)
    pairs = [Biases(*pair) for pair in product(*each)]
    task, pipeline = task_of(dev, **config["scoring"]), model.pipeline()
    metrics = {pair: TaskMetric(task, sync_on_compute=False) for pair in pairs}
    for key in dev:
        found = pipeline.entities_by_bias(key, list(metrics), singletons=model.singletons)
        for metric, entities in zip(metrics.values(), found, strict=True):
            metric.update(key=key, response=key.with_clusters(entities))
    scores = {pair: metric.compute()[task.headline] for pair, metric in metrics.items()}
    best = max(scores, key=lambda pair: (scores[pair], -sum(map(abs, pair))))
    model.link_bias, model.singleton_bias = best

    record = {}
    for name, biases in lists.items():
        record[name] = getattr(best, name)
        record[f"dev_by_{name}"] = {bias: scores[best._replace(**{name: bias})] for bias in biases}
    return record
