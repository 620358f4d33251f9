"""Scoring what a model reads besides clusters: tags, trees, all mentions and the empty "it"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from spanlink.document import Analysis, Document
from spanlink.scoring.metrics import ratio

LABELS = {
    "tags": "Tags",
    "parents": "Parents",
    "relations": "Parents with relations",
    "all_mentions": "All mentions",
    "typed_mentions": "All mentions with types",
    "mention_heads": "Heads of found mentions",
    "empty": 'Empty "it"',
}


def score_analyses(key: Sequence[Document], response: Sequence[Document]) -> dict[str, float]:
    """The F1 of each part that both sides have. Where every word has a label, that is accuracy.

    The documents come in the same order.
    """
    right, total = defaultdict[str, int](int), defaultdict[str, int](int)
    for ours, theirs in zip(key, response, strict=True):
        if ours.analysis and theirs.analysis:
            for name, wanted, found in _compared(ours.analysis, theirs.analysis):
                right[name] += 2 * len(wanted & found)
                total[name] += len(wanted) + len(found)
    return {name: 100 * ratio(right[name], total[name]) for name in total}


def _compared(key: Analysis, response: Analysis) -> Iterator[tuple[str, Set[object], Set[object]]]:
    if key.tags and response.tags:
        yield "tags", _by_word(key.tags), _by_word(response.tags)
    if key.parents and key.relations and response.parents and response.relations:
        yield "parents", _by_word(key.parents), _by_word(response.parents)
        wanted = _by_word(key.parents, key.relations)
        yield "relations", wanted, _by_word(response.parents, response.relations)
    if key.mentions is not None and response.mentions is not None:
        sides = key.mentions, response.mentions
        yield "all_mentions", key.mentions.keys(), response.mentions.keys()
        typed = [{(span, referent.type) for span, referent in side.items()} for side in sides]
        yield "typed_mentions", typed[0], typed[1]
        shared = key.mentions.keys() & response.mentions.keys()
        headed = [{(span, side[span].head) for span in shared} for side in sides]
        yield "mention_heads", headed[0], headed[1]
    if key.empty is not None and response.empty is not None:
        yield "empty", key.empty, response.empty


def _by_word(*labels: Iterable[object]) -> set[object]:
    return set(enumerate(zip(*labels, strict=True)))
