"""From scored links to clusters."""

from collections import defaultdict

from spanlink.document import Cluster, Span, sort_clusters
from spanlink.networks.linker import Links
from spanlink.networks.spans import uncrossed
from spanlink.networks.tensors import with_dummy


def decode(links: Links, *, singletons: bool) -> tuple[Cluster, ...]:
    """Chain each span to its best antecedent. Of two crossing mentions, the likelier stays.

    With `singletons`, a span that links to nothing stays if its mention score is positive.
    """
    choices = with_dummy(links.scores).argmax(dim=1).tolist()
    candidates = links.antecedents.tolist()
    mention_scores = links.spans.look_up(links.mention_grid).tolist()
    ends = list(zip(links.spans.heads.tolist(), links.spans.tails.tolist(), strict=True))

    entity_of: dict[int, int] = {}  # an entity goes by its first span
    for span, choice in enumerate(choices):
        if choice:
            antecedent = candidates[span][choice - 1]
            entity_of[span] = entity_of.setdefault(antecedent, antecedent)
        elif singletons and mention_scores[span] > 0:
            entity_of[span] = span

    ranked = sorted(entity_of, key=lambda span: -mention_scores[span])
    clusters = defaultdict(list)
    for rank in uncrossed(ends[span] for span in ranked):
        head, tail = ends[ranked[rank]]
        clusters[entity_of[ranked[rank]]].append(Span(head, tail + 1))
    return sort_clusters(spans for spans in clusters.values() if singletons or len(spans) > 1)
