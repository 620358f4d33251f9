"""A response's errors, by their kind and by the type of mention."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from spanlink.document import Document, Span, span_of
from spanlink.reports.tables import Table, mean_and_spread
from spanlink.scoring.clusters import matched_entities
from spanlink.scoring.metrics import Entities
from spanlink.scoring.tasks import ClusterTask
from spanlink.text.lexicon import MENTION_TYPES, mention_type
from spanlink.treebank import Mention

KINDS = ("missed", "spurious", "wrong boundary", "merged", "split")
_NOTE = (
    "A wrong boundary pairs a missed and a spurious mention of one type that share half of the "
    "shorter one's words. Merged counts each further key entity within a response's, and split "
    "each further response entity within a key's, by the mention at which it begins."
)


def count_errors(key: Document, response: Document, task: ClusterTask) -> Counter[tuple[str, str]]:
    """Count a response's errors by kind, and by the type of the mention at fault."""
    gold, predicted = matched_entities(key, response, singletons=task.singletons, match=task.match)
    ours, theirs = (set().union(*side) for side in (gold, predicted))

    def type_of(mention: Hashable) -> str:
        span = _span(mention)
        return mention_type(key.words[slice(*span)]) if span else "pronoun"  # a zero is one

    counts = Counter[tuple[str, str]]()
    spurious = defaultdict(list)  # by sentence
    for mention in sorted(theirs - ours, key=_order):
        spurious[key.sentence_of(_order(mention).start)].append(mention)
    for mention in sorted(ours - theirs, key=_order):
        others = spurious[key.sentence_of(_order(mention).start)]
        near = [m for m in others if type_of(m) == type_of(mention) and _are_close(m, mention)]
        if near:
            others.remove(near[0])
        counts["wrong boundary" if near else "missed", type_of(mention)] += 1
    counts.update(("spurious", type_of(m)) for others in spurious.values() for m in others)
    counts.update(("merged", type_of(mention)) for mention in _further_parts(predicted, gold))
    counts.update(("split", type_of(mention)) for mention in _further_parts(gold, predicted))
    return counts


def _further_parts(entities: Entities, other_side: Entities) -> Iterator[Hashable]:
    """The first mention of each part but the first into which the other side cuts an entity."""
    home = {mention: number for number, entity in enumerate(other_side) for mention in entity}
    for entity in entities:
        firsts: dict[int, Hashable] = {}
        for mention in sorted(filter(home.__contains__, entity), key=_order):
            firsts.setdefault(home[mention], mention)
        yield from list(firsts.values())[1:]


def _span(mention: Any) -> Span | None:
    """The words of a span, a `Mention` or its nodes."""
    if isinstance(mention, Span):
        return mention
    return span_of(mention if isinstance(mention, Mention) else Mention(mention))


def _order(mention: Any) -> Span:
    if span := _span(mention):
        return span
    word = (mention.nodes if isinstance(mention, Mention) else mention)[0].word
    return Span(word, word)


def _are_close(one: Hashable, other: Hashable) -> bool:
    a, b = _order(one), _order(other)
    shared = min(a.end, b.end) - max(a.start, b.start)
    return shared > 0 and 2 * shared >= min(a.end - a.start, b.end - b.start)


def error_tables(
    errors: Sequence[tuple[str, Sequence[Counter[tuple[str, str]]]]], place: str
) -> Iterator[Table]:
    """Yield the tables of errors, from each system's label and the counts of each of its runs."""

    def cells(runs: Sequence[Counter[tuple[str, str]]], types: Sequence[str]) -> list[str]:
        totals = ([sum(run[kind, name] for name in types) for run in runs] for kind in KINDS)
        return [mean_and_spread(values, digits=0) for values in totals]

    header = [kind.capitalize() for kind in KINDS]
    rows = [[label, *cells(runs, MENTION_TYPES)] for label, runs in errors]
    yield Table(f"Errors by kind on {place}", ["System", *header], rows, _NOTE)
    rows = [[label, name, *cells(runs, [name])] for label, runs in errors for name in MENTION_TYPES]
    note = "A mention's type goes by its spelling, in English."
    yield Table(f"Errors by mention type on {place}", ["System", "Mention", *header], rows, note)
