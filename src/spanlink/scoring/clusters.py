"""Cluster metrics over whole corpora."""

import logging
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any

from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.scoring.matching import align, mentions_of, require_match
from spanlink.scoring.metrics import METRICS, Counts, Entities, count_like_corefud
from spanlink.scoring.rewording import on_shared_words

logger = logging.getLogger(__name__)

Scores = dict[str, Any]

_CONLL_METRICS = ("muc", "b3", "ceafe")
_HALVES_OF_BLANC = ("links", "non_links")


def score_clusters(
    *,
    key: Sequence[Document],
    response: Sequence[Document],
    singletons: bool = True,
    match: str = "exact",
) -> Scores:
    """Percentages for each metric, and the CoNLL mean.

    Args:
        key: The documents with the right clusters.
        response: The same documents, paired by id and part, with a system's.
        singletons: Whether entities of one mention count.
        match: When a response's mention is a key's: `exact`, `partial` or `head`.
    """
    require_match(match)
    totals = dict.fromkeys(METRICS, Counts())
    for gold, predicted in pair_documents(key, response):
        for name, counts in count_clusters(
            gold, predicted, singletons=singletons, match=match
        ).items():
            totals[name] = totals[name].plus(counts)
    return summarise_clusters(totals)


def count_clusters(
    key: Document, response: Document, *, singletons: bool, match: str = "exact"
) -> dict[str, Counts]:
    _warn_of_repeats(response)
    gold, predicted = matched_entities(key, response, singletons=singletons, match=match)
    if match != "exact" or response.marked_entities:
        return count_like_corefud(key=gold, response=predicted)
    predicted = _with_least(1 if singletons else 2, _without_repeats(predicted, gold))
    return {name: metric(key=gold, response=predicted) for name, metric in METRICS.items()}


def matched_entities(
    key: Document, response: Document, *, singletons: bool, match: str
) -> tuple[Entities, Entities]:
    """Both sides' entities, in which mentions that match are equal."""
    least = 1 if singletons else 2
    if match == "exact" and not (key.marked_entities or response.marked_entities):
        return _with_least(least, key.clusters), _with_least(least, response.clusters)
    treebank = key.treebank or response.treebank
    sides = (mentions_of(side, treebank, with_heads=match != "exact") for side in (key, response))
    gold, predicted = (_with_least(least, entities) for entities in sides)
    return align(gold, predicted, match)


def _with_least(n_mentions: int, entities: Sequence[Any]) -> list[Any]:
    return [entity for entity in entities if len(entity) >= n_mentions]


def summarise_clusters(totals: Mapping[str, Counts]) -> Scores:
    scores = {
        name: {
            "precision": 100 * counts.precision,
            "recall": 100 * counts.recall,
            "f1": 100 * counts.f1,
        }
        for name, counts in totals.items()
    }
    if _HALVES_OF_BLANC[0] in totals:
        halves = {name: scores.pop(name) for name in _HALVES_OF_BLANC}
        # A half of which neither side has a pair is left out.
        used = [halves[name] for name in halves if any(totals[name])] or [halves["links"]]
        scores["blanc"] = {part: fmean(half[part] for half in used) for part in used[0]}
    return {"conll": fmean(scores[name]["f1"] for name in _CONLL_METRICS), **scores}


def pair_documents(
    key: Sequence[Document], response: Sequence[Document]
) -> list[tuple[Document, Document]]:
    """Each key document with its response, which is empty if it is missing."""
    golds, predictions = documents_by_name(key, "key"), documents_by_name(response, "response")
    if golds and predictions and not golds.keys() & predictions.keys():
        if len(key) == len(response) == 1:  # a file with no id names its document after itself
            return [_with_same_words(key[0], response[0])]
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
        pairs.append(_with_same_words(gold, predicted))
    return pairs


def documents_by_name(documents: Sequence[Document], side: str) -> dict[str, Document]:
    named: dict[str, Document] = {}
    for document in documents:
        if document.name in named:
            raise SpanlinkError(f"the {side} holds document {document.name} twice")
        named[document.name] = document
    return named


def _with_same_words(key: Document, response: Document) -> tuple[Document, Document]:
    key, response = on_shared_words(key, response)
    for number, words in enumerate(zip_longest(key.words, response.words), start=1):
        if words[0] != words[1]:
            gold, predicted = ("missing" if word is None else repr(word) for word in words)
            raise SpanlinkError(
                f"document {key.name}: word {number} is {gold} in the key "
                f"but {predicted} in the response"
            )
    return key, response


def _warn_of_repeats(response: Document) -> None:
    counts = Counter(span for cluster in response.clusters for span in cluster)
    shared = sorted(span for span, count in counts.items() if count > 1)
    for spans, where in (
        (shared, "in more than one entity"),
        (response.repeated, "twice in one entity"),
    ):
        for span in spans:
            logger.warning(
                "document %s: the response has %r (words %d to %d) %s",
                *(response.name, response.phrase(span), span.start + 1, span.end, where),
            )


def _without_repeats(response: Entities, key: Entities) -> Entities:
    """The response without repeated mentions, by the official rule.

    A repeated mention that the key has stays in its earliest entity only.
    """
    gold = set().union(*key)
    seen: set[Hashable] = set()
    entities = []
    for entity in response:
        entities.append(
            [mention for mention in entity if mention not in seen or mention not in gold]
        )
        seen.update(entity)
    return entities
