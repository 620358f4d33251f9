"""Cluster metrics over whole corpora."""

import logging
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any

from spanlink.document import Cluster, Document, Span
from spanlink.errors import SpanlinkError
from spanlink.scoring.metrics import METRICS, Counts

logger = logging.getLogger(__name__)

Scores = dict[str, Any]

_CONLL_METRICS = ("muc", "b3", "ceafe")


def score_clusters(
    *, key: Sequence[Document], response: Sequence[Document], singletons: bool = True
) -> Scores:
    """Percentages for each metric, and the CoNLL mean. Documents are paired by id and part."""
    totals = dict.fromkeys(METRICS, Counts())
    for gold, predicted in pair_documents(key, response):
        for name, counts in count_clusters(gold, predicted, singletons=singletons).items():
            totals[name] = totals[name].plus(counts)
    return summarise_clusters(totals)


def count_clusters(key: Document, response: Document, *, singletons: bool) -> dict[str, Counts]:
    gold, predicted = list(key.clusters), _without_repeats(response, key)
    if not singletons:
        gold, predicted = ([c for c in side if len(c) > 1] for side in (gold, predicted))
    return {name: metric(key=gold, response=predicted) for name, metric in METRICS.items()}


def summarise_clusters(totals: Mapping[str, Counts]) -> Scores:
    scores = {
        name: {
            "precision": 100 * counts.precision,
            "recall": 100 * counts.recall,
            "f1": 100 * counts.f1,
        }
        for name, counts in totals.items()
    }
    return {"conll": fmean(scores[name]["f1"] for name in _CONLL_METRICS), **scores}


def pair_documents(
    key: Sequence[Document], response: Sequence[Document]
) -> list[tuple[Document, Document]]:
    """Each key document with its response, which is empty if it is missing."""
    golds, predictions = documents_by_name(key, "key"), documents_by_name(response, "response")
    if golds and predictions and not golds.keys() & predictions.keys():
        if len(key) == len(response) == 1:  # a file with no id names its document after itself
            _require_same_words(key[0], response[0])
            return [(key[0], response[0])]
        raise SpanlinkError(
            f"the key and the response share no document: they begin with {key[0].name!r} "
            f"and {response[0].name!r}"
        )
    if missing := [name for name in golds if name not in predictions]:
        logger.warning("not in the response, which costs recall: %s", ", ".join(missing))
    if unknown := [name for name in predictions if name not in golds]:
        logger.warning("not in the key, so not scored: %s", ", ".join(unknown))

    pairs = []
    for name, gold in golds.items():
        predicted = predictions.get(name, Document(id=gold.id, words=gold.words))
        _require_same_words(gold, predicted)
        pairs.append((gold, predicted))
    return pairs


def documents_by_name(documents: Sequence[Document], side: str) -> dict[str, Document]:
    named: dict[str, Document] = {}
    for document in documents:
        if document.name in named:
            raise SpanlinkError(f"the {side} holds document {document.name} twice")
        named[document.name] = document
    return named


def _require_same_words(key: Document, response: Document) -> None:
    for number, words in enumerate(zip_longest(key.words, response.words), start=1):
        if words[0] != words[1]:
            gold, predicted = ("missing" if word is None else repr(word) for word in words)
            raise SpanlinkError(
                f"document {key.name}: word {number} is {gold} in the key "
                f"but {predicted} in the response"
            )


def _without_repeats(response: Document, key: Document) -> list[Cluster]:
    """The official rule: a repeated span that the key has stays in its earliest entity only."""
    gold = {span for cluster in key.clusters for span in cluster}
    seen: set[Span] = set()
    clusters = []
    for cluster in response.clusters:
        for span in sorted(seen.intersection(cluster)):
            logger.warning(
                "document %s: the response has %r (words %d to %d) in more than one entity",
                *(response.name, response.phrase(span), span.start + 1, span.end),
            )
        clusters.append(tuple(span for span in cluster if span not in seen or span not in gold))
        seen.update(cluster)
    return [cluster for cluster in clusters if cluster]
