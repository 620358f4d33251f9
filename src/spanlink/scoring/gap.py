"""GAP's metric, and the rule that turns predicted clusters into its answers."""

import logging
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from spanlink.document import Document, GapAnswer, Span
from spanlink.errors import SpanlinkError
from spanlink.scoring.metrics import Counts, ratio

logger = logging.getLogger(__name__)

Labels = tuple[bool | None, bool | None]  # for A and B; None is a missing or invalid one

GENDERS = ("masculine", "feminine", "other")
_GENDER_OF = {
    **dict.fromkeys(("he", "him", "his"), "masculine"),
    **dict.fromkeys(("she", "her", "hers"), "feminine"),
}


class Phrase(NamedTuple):
    characters: Span
    text: str


def _exact(mention: Phrase, name: Phrase) -> bool:
    return mention.characters == name.characters


def _nested(mention: Phrase, name: Phrase) -> bool:
    one, other = mention.characters, name.characters
    return one.contains(other) or other.contains(one)


def _overlap(mention: Phrase, name: Phrase) -> bool:
    return mention.characters.overlaps(name.characters)


def _alias(mention: Phrase, name: Phrase) -> bool:
    """Whether one holds the other, in whole words: "Ann" is in "Ann Lee", but not in "Annabel"."""
    one, other = (" {} ".format(" ".join(re.findall(r"\w+", p.text))) for p in (mention, name))
    return _overlap(mention, name) or one in other or other in one


RULES: dict[str, Callable[[Phrase, Phrase], bool]] = {
    "alias": _alias,
    "overlap": _overlap,
    "nested": _nested,
    "exact": _exact,
}
DEFAULT_RULE = "nested"


def require_rule(rule: str) -> None:
    if rule not in RULES:
        raise SpanlinkError(f"unknown GAP rule {rule!r}; choose one of {', '.join(RULES)}")


def answer_for(document: Document, mentions: Sequence[Span], rule: str) -> GapAnswer:
    """The answer of a system that links the pronoun to `mentions`, which are spans of words."""

    def phrase(characters: Span) -> Phrase:
        return Phrase(characters, document.text[slice(*characters)])

    linked = [phrase(document.characters_of(mention)) for mention in mentions]
    names = map(phrase, document.gap_question.names)
    return GapAnswer(*(any(RULES[rule](one, name) for one in linked) for name in names))


def answer_from_clusters(response: Document, rule: str = DEFAULT_RULE) -> GapAnswer:
    """Answer by the cluster that holds exactly the pronoun. Other clusters cost nothing."""
    require_rule(rule)
    pronoun = response.pronoun
    linked = (span for cluster in response.clusters if pronoun in cluster for span in cluster)
    return answer_for(response, [span for span in linked if span != pronoun], rule)


def gender_of(document: Document) -> str:
    pronoun = document.text[slice(*document.gap_question.pronoun)]
    return _GENDER_OF.get(pronoun.lower(), "other")


def count_answer(*, key: GapAnswer, response: Labels) -> Counts:
    """Count one row's two labels as true or false positives and negatives.

    The official rule: a missing label is a false negative, even where the key is FALSE.
    """
    pairs = list(zip(key, response, strict=True))
    right = sum(bool(gold and label) for gold, label in pairs)
    n_expected = sum(gold or label is None for gold, label in pairs)
    return Counts(right, n_expected, right, sum(map(bool, response)))


def summarise_gap(by_gender: Mapping[str, Counts]) -> dict[str, float]:
    overall = Counts(*map(sum, zip(*by_gender.values(), strict=True)))
    masculine, feminine = by_gender["masculine"].f1, by_gender["feminine"].f1
    return {
        "overall": 100 * overall.f1,
        "masculine": 100 * masculine,
        "feminine": 100 * feminine,
        "bias": ratio(feminine, masculine),
    }


def log_loss(*, key: Sequence[Document], response: Mapping[str, Sequence[float]]) -> float:
    """The log loss of the answers.

    It reads the probabilities of A, B and neither, which a missing row gives a third each.
    """
    losses = []
    for document in key:
        right = [*document.gap_question.answer, True].index(True)
        losses.append(-math.log(max(response.get(document.id, [1 / 3] * 3)[right], 1e-15)))
    return math.fsum(losses) / len(losses)


def score_gap(*, key: Sequence[Document], response: Mapping[str, Labels]) -> dict[str, float]:
    """F1 in percent, overall and by the pronoun's gender, and their ratio.

    Args:
        key: GAP's rows.
        response: For each row's id, whether its pronoun refers to A, and whether to B.
    """
    ids = {document.id for document in key}
    if len(ids) < len(key):
        raise SpanlinkError("the key has two rows with the same id")
    if response and ids and not ids & response.keys():
        raise SpanlinkError(
            f"the key and the answers share no id: they begin with {key[0].id!r} "
            f"and {next(iter(response))!r}"
        )
    if missing := [document.id for document in key if document.id not in response]:
        logger.warning(
            "%d rows have no answer, which costs recall: %s, ...", len(missing), missing[0]
        )
    totals = dict.fromkeys(GENDERS, Counts())
    for document in key:
        labels = response.get(document.id, (None, None))
        counts = count_answer(key=document.gap_question.answer, response=labels)
        totals[gender_of(document)] = totals[gender_of(document)].plus(counts)
    return summarise_gap(totals)
