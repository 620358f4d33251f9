"""The parallelism baseline's rules (Webster et al. 2018), over a dependency parse."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from spanlink.document import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# spaCy's English labels, and those of Universal Dependencies
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass", "csubj", "csubjpass")
_OBJECTS = ("dobj", "obj")
_ARGUMENTS = (*_SUBJECTS, *_OBJECTS, "dative", "iobj")


def choose_by_parallelism(parse: "Doc", pronoun: Span, candidates: Sequence[Span]) -> Span | None:
    """The nearest name in the pronoun's role; else in the tree; else in words."""
    word = parse[pronoun.start]
    heads = {span: parse[span.start : span.end].root for span in candidates}
    allowed = [span for span in candidates if _may_corefer(word, heads[span])]
    # A name that follows the pronoun is rarely its antecedent.
    allowed = [span for span in allowed if span < pronoun] or allowed

    def in_words(span: Span) -> int:
        return abs(heads[span].i - word.i)

    def in_the_tree(span: Span) -> tuple[int, int]:
        return _tree_distance(word, heads[span]), in_words(span)

    parallel = [span for span in allowed if _role(word) and _role(heads[span]) == _role(word)]
    distance: Callable[[Span], int | tuple[int, int]] = in_words if parallel else in_the_tree
    return min(parallel or allowed, key=distance, default=None)


def _role(word: "Token") -> str:
    return "subject" if word.dep_ in _SUBJECTS else "object" if word.dep_ in _OBJECTS else ""


def _may_corefer(pronoun: "Token", name: "Token") -> bool:
    """Whether binding theory lets a pronoun stand for a name.

    It does not in "Al saw him" (principle B), nor in "He said that Al left" (principle C).
    """
    if pronoun.dep_ not in _ARGUMENTS:
        return True
    if name.dep_ in _ARGUMENTS and name.head == pronoun.head:
        return False
    return not (name.i > pronoun.i and pronoun.head.is_ancestor(name))


def _tree_distance(one: "Token", other: "Token") -> int:
    """Edges on the path between two words. Each sentence's root is joined to the next one's."""
    paths = [{word.i for word in (end, *end.ancestors)} for end in (one, other)]
    first, last = sorted((one.i, other.i))
    n_sentence_breaks = sum(bool(word.is_sent_start) for word in one.doc[first + 1 : last + 1])
    if paths[0] & paths[1]:
        return len(paths[0] ^ paths[1])
    return len(paths[0]) + len(paths[1]) - 2 + n_sentence_breaks
