"""From scored links to clusters."""

from collections import defaultdict
from collections.abc import Sequence

from spanlink.document import Cluster, Span, sort_clusters
from spanlink.networks.linker import Links
from spanlink.networks.spans import uncrossed
from spanlink.networks.tensors import with_dummy


def decode(links: Links, *, singletons: bool) -> tuple[Cluster, ...]:
    """Chain each span to its best antecedent. Of two crossing mentions, the likelier stays.

    With `singletons`, a span that links to nothing stays if its mention score is positive.
    """
    choices = with_dummy(links.scores).argmax(dim=1).tolist()
    mention_scores = links.spans.look_up(links.mention_grid).tolist()
    ends = list(zip(links.spans.heads.tolist(), links.spans.tails.tolist(), strict=True))

    entity_of = chain_links(choices, links.antecedents.tolist())
    if singletons:
        entity_of = {i: i for i, score in enumerate(mention_scores) if score > 0} | entity_of

    ranked = sorted(entity_of, key=lambda span: (-mention_scores[span], span))
    clusters = defaultdict(list)
    for rank in uncrossed(ends[span] for span in ranked):
        head, tail = ends[ranked[rank]]
        clusters[entity_of[ranked[rank]]].append(Span(head, tail + 1))
    return sort_clusters(spans for spans in clusters.values() if singletons or len(spans) > 1)


def chain_links(choices: Sequence[int], candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """Each linked span's entity, which goes by its first span. Choice 0 is the dummy."""
    parents: dict[int, int] = {}

    def first(span: int) -> int:
        while parents.setdefault(span, span) != span:
            span = parents[span]
        return span

    for span, choice in enumerate(choices):
        if choice:
            earlier, later = sorted([first(span), first(candidates[span][choice - 1])])
            parents[later] = earlier
    return {span: first(span) for span in parents}
