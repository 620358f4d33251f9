"""How many edits of resolved text are right, and how many pronouns they cover, by `min_score`."""

from spanlink.document import Span
from spanlink.resolving.edits import MIN_SCORE
from spanlink.text.lexicon import REPLACEABLE, mention_type

MIN_SCORES = sorted({0, 0.5, MIN_SCORE, 0.8, 0.9, 0.95, 0.99})


def nearest_mention(key, span):
    """The key's mention that shares most of their joint words with a span, if that is half."""

    def shared(other):
        common = min(span.end, other.end) - max(span.start, other.start)
        return common / (max(span.end, other.end) - min(span.start, other.start))

    best = max((m for c in key.clusters for m in c if m.overlaps(span)), key=shared, default=None)
    return best if best and shared(best) >= 0.5 else None


def pronouns_to_cover(key):
    """The third-person pronouns of those entities that have a name or a noun phrase."""
    return {
        span
        for cluster in key.clusters
        if any(mention_type(key.words[slice(*span)]) != "pronoun" for span in cluster)
        for span in cluster
        if key.phrase(span).lower() in REPLACEABLE
    }


def judged(key, result):
    """Each possible edit's score, whether it is right, and whether it covers a pronoun."""
    wanted = pronouns_to_cover(key)
    for edit in result.find_edits(min_score=0):
        target, source = (
            nearest_mention(key, Span(m.word_start, m.word_end))
            for m in (edit.mention, edit.source)
        )
        is_right = any(target in cluster and source in cluster for cluster in key.clusters)
        yield edit.score, is_right, is_right and target in wanted


def edit_curve(keys, results, min_scores=MIN_SCORES):
    edits = [edit for pair in zip(keys, results, strict=True) for edit in judged(*pair)]
    n_pronouns, curve = sum(len(pronouns_to_cover(key)) for key in keys), {}
    for min_score in min_scores:
        made = [edit for edit in edits if edit[0] >= min_score]
        curve[str(min_score)] = {
            "edits": len(made),
            "precision": 100 * sum(is_right for _, is_right, _ in made) / max(1, len(made)),
            "coverage": 100 * sum(covers for *_, covers in made) / n_pronouns,
        }
    return curve
