"""Table 6's kind of comparison: the passages in which two systems differ most."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spanlink.display.brackets import Piece, pieces
from spanlink.document import Document, Span
from spanlink.reports.breakdown import found_links
from spanlink.reports.systems import Contender

_N_DOCUMENTS, _PASSAGE_WORDS = 5, 70


@dataclass
class Difference:
    document: str
    versions: list[tuple[str, list[Piece]]]  # the key, and each system with its score


def differences(systems: Sequence[Contender]) -> Iterator[Difference]:
    """Yield the passages in which two sets of clusters differ.

    They are those of the first two systems' first runs, or of one system and the key.

    The documents whose scores lie furthest apart come first.
    """
    runs = [
        {
            key.name: (key, response, run.tally.scores([k is key for k, _ in run.pairs])["conll"])
            for key, response in run.pairs
        }
        for run in (system.runs[0] for system in systems[:2])
    ]
    perfect = {name: (key, key, 100.0) for name, (key, *_) in runs[0].items()}
    ours, theirs = runs if len(runs) > 1 else (perfect, runs[0])
    names = [n for n in ours if n in theirs and ours[n][1].clusters != theirs[n][1].clusters]
    names.sort(key=lambda name: -abs(ours[name][2] - theirs[name][2]))
    for name in names[:_N_DOCUMENTS]:
        key = ours[name][0]
        passage = _most_disputed(key, ours[name][1], theirs[name][1])
        versions = [("Key", list(pieces(key, passage)))]
        for system, run in zip(systems, runs, strict=False):
            own_key, response, score = run[name]
            numbers = _numbered_like(own_key, response)
            shown = Span(*(min(end, len(response.words)) for end in passage))
            marked = [p._replace(entity=numbers.get(p.entity, 0)) for p in pieces(response, shown)]
            versions.append((f"{system.label}, CoNLL F1 {score:.1f}", marked))
        yield Difference(name, versions)


def _most_disputed(key: Document, one: Document, other: Document) -> Span:
    links = set(found_links(key, one)) - set(found_links(key, other))
    disputed = [span for antecedent, mention, _ in links for span in (antecedent, mention)]
    disputed += set().union(*one.clusters) ^ set().union(*other.clusters)
    passages = (
        Span(start, min(start + _PASSAGE_WORDS, len(key.words))) for start in key.sentence_starts
    )
    return max(passages, key=lambda passage: sum(map(passage.contains, disputed)))


def _numbered_like(key: Document, response: Document) -> dict[int, int]:
    """Each response entity takes the number, and so the colour, of the key entity most like it."""
    gold = {span: n for n, cluster in enumerate(key.clusters, start=1) for span in cluster}
    shared = Counter(
        (n, gold[span])
        for n, cluster in enumerate(response.clusters, start=1)
        for span in cluster
        if span in gold
    )
    numbers: dict[int, int] = {}
    for (entity, gold_entity), _ in shared.most_common():
        if entity not in numbers and gold_entity not in numbers.values():
            numbers[entity] = gold_entity
    return {n: numbers.get(n, len(key.clusters) + n) for n in range(1, len(response.clusters) + 1)}
