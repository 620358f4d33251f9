"""What MBA's matrices H and T have learned: the data of the paper's Figure 3, and an excerpt."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from spanlink.document import Cluster, Document
from spanlink.models.clustering import ClusteringModel
from spanlink.networks.alignment import Alignment

_RANKS = {"1": 1, "2–3": 3, "4–10": 10, "11–20": 20, "21+": float("inf")}  # with the last of each
_EXCERPT_WORDS = 30


@torch.inference_mode()
def inspect_alignments(model: ClusteringModel, documents: Sequence[Document]) -> dict[str, Any]:
    """The ranks of right partners in H and T, and an excerpt of each.

    Empty, unless the model aligns words and the documents link mentions.
    """
    labelled = [d for d in documents if any(len(cluster) > 1 for cluster in d.clusters)]
    if not (labelled and (aligners := model.network.aligners())):
        return {}
    counts = {"heads": [0] * len(_RANKS), "tails": [0] * len(_RANKS)}
    excerpt: dict[str, Any] = {}
    stretches = ((d, start) for d in labelled for start in d.sentence_starts[:100])
    example, first = max(stretches, key=lambda stretch: _n_partners(*stretch))
    for document in labelled:
        words = _linked_vectors(model, document)
        for side, aligner in aligners.items():
            alignment = aligner(words)
            for rank in best_ranks(alignment, list(map(set, _ends(document.clusters, side)))):
                counts[side][bisect_left(list(_RANKS.values()), rank)] += 1
            if document is example:
                shown = torch.arange(len(words), device=words.device)[first:][:_EXCERPT_WORDS]
                excerpt["words"] = [document.words[word] for word in shown.tolist()]
                scores = alignment.among(shown).tolist()
                excerpt[side] = [[round(score, 2) for score in row] for row in scores]
    return {"ranks": {"labels": list(_RANKS), **counts}, "excerpt": excerpt}


@torch.inference_mode()
def count_aligned(model: ClusteringModel, key: Document) -> dict[str, int]:
    """Count the mentions that have a partner, and on each side those that align with their entity.

    A head does if its best other word in H opens a mention of the entity. Likewise a tail, in T.
    """
    if not (aligners := model.network.aligners()):
        return {}
    clusters = [cluster for cluster in key.clusters if len(cluster) > 1]
    counts = {"mentions_with_partner": sum(map(len, clusters))}
    if clusters:
        words = _linked_vectors(model, key)
        for side, aligner in aligners.items():
            best = aligner(words).neighbours(1).words.flatten().tolist()
            ends = _ends(clusters, side)
            counts[f"aligned_{side}"] = sum(best[end] in some for some in ends for end in some)
    return counts


def _linked_vectors(model: ClusteringModel, document: Document) -> torch.Tensor:
    return model.informed(model.encoder.encode(model.encoder.segment(document))[0])


def _ends(clusters: Sequence[Cluster], side: str) -> list[list[int]]:
    """The first word of each mention, or the last, by entity."""
    return [[s.start if side == "heads" else s.end - 1 for s in cluster] for cluster in clusters]


def best_ranks(alignment: Alignment, entities: Sequence[set[int]]) -> Iterator[int]:
    """For each word of each entity, the place of its best partner among all other words."""
    for words in (sorted(entity) for entity in entities if len(entity) > 1):
        scores = alignment.queries[words] @ alignment.states.T  # the prior changes no order
        scores[range(len(words)), words] = -torch.inf
        yield from ((scores > scores[:, words].amax(dim=1, keepdim=True)).sum(dim=1) + 1).tolist()


def _n_partners(document: Document, start: int) -> int:
    """Count the mentions of an excerpt that have a partner in it, up to three for each entity."""
    inside = range(start, start + _EXCERPT_WORDS)
    sizes = (sum(span.start in inside for span in cluster) for cluster in document.clusters)
    return sum(min(size, 3) for size in sizes if size > 1)
