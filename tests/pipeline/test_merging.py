"""The merger's two rounds, with answers that the tests dictate."""

import numpy as np
import pytest

from spanlink.document import Span
from spanlink.pipeline import clues
from spanlink.pipeline.decoding import Choice, join
from spanlink.pipeline.merging import merge_entities
from spanlink.pipeline.reading import ScoredWords
from spanlink.store.spec import Decoding, ReadingSpec
from support import document

SPEC = ReadingSpec(
    reads=["tags", "trees", "mentions", "genders"],
    tags=["NN", "NNP", "PRP", "DT", "CC"],
    relations=["dep", "conj"],
    types=["person"],
)


def read(text, conjuncts=()):
    """Tags by spelling. A mention's last word heads it, unless one of its words has a conjunct."""
    known = {"she": 2, "he": 2, "I": 2, "the": 3, "and": 4}
    n_words, parents = len(text.words), dict(conjuncts)
    return ScoredWords(
        spec=SPEC,
        vectors=np.ones((n_words, 1), np.float16),
        tags=np.array([known.get(word, int(word[0].isupper())) for word in text.words]),
        parents=np.array([parents.get(word, word) for word in range(n_words)]),
        relations=np.array([int(word in parents) for word in range(n_words)]),
        mentions={},
        head_scores=np.array([n + n_words * (n in parents.values()) for n in range(n_words)]),
        types=np.ones((n_words, 1), np.float32),
        gender_scores=np.zeros((n_words, 2, 4), np.float32),
    )


def merged(marked, answer, **options):
    """A text is like `Ann she>0 Bo`: every word is a mention, and >n links it to word n."""
    parts = [word.partition(">") for word in marked.split()]
    text = document(" ".join(word for word, _, _ in parts), sentence_starts=range(len(parts)))
    choices = [
        Choice(Span(n, n + 1), 1, {Span(int(to), int(to) + 1): 0.9} if to else {}, 0.1 if to else 1)
        for n, (_, _, to) in enumerate(parts)
    ]
    choices = merge_entities(text, choices, read(text), answer, **options)
    return text, join(choices, Decoding(), singletons=False)


def entities_of(marked, answer, **options):
    text, entities = merged(marked, answer, **options)
    return [" ".join(map(text.phrase, entity)) for entity in entities]


def as_linked(question):
    return question.features[:, 0]


def by_name(question):
    names = [entity.name for entity in question.entities]
    return np.array([5.0 if name and name == question.group.name else -5 for name in names])


def test_a_merger_that_trusts_the_linker_changes_nothing():
    assert entities_of("Ann she>0 woman>1 mill Bo he>4 Rob>5", as_linked) == [
        "Ann she woman",
        "Bo he Rob",
    ]


def test_it_splits_what_a_pronoun_has_chained():
    assert entities_of("Ann she>0 Eve>1 she>2", by_name) == ["Ann she", "Eve she"]


def test_it_joins_a_name_however_far_apart():
    assert entities_of("Ann she>0 " + "rain " * 300 + "Ann", by_name) == ["Ann she Ann"]


def test_two_names_meet_only_in_the_second_round_with_all_their_mentions():
    asked = []

    def answer(question):
        if any(e.name != question.group.name for e in question.entities):
            asked.append((len(question.group.spans), len(question.entities[0].spans)))
        return by_name(question)

    assert entities_of("Ann Eve>0 Ann Eve Ann", answer) == ["Ann Ann Ann", "Eve Eve"]
    assert asked == [(2, 3)]


def test_a_small_early_entity_joins_a_large_later_one():
    def answer(question):
        return np.full(len(question.entities), 5.0)

    assert entities_of("Robert Bob>0 Bob Bob", answer) == ["Robert Bob Bob Bob"]


def test_the_bias_moves_the_first_round_alone():
    def doubtful(question):
        return np.full(len(question.entities), -1.0)

    assert entities_of("mill mill Ann Eve>2", doubtful) == []
    assert entities_of("mill mill Ann Eve>2", doubtful, bias=2) == ["mill mill"]


def test_a_link_scores_the_mergers_probability():
    _, (entity,) = merged("mill mill", lambda question: np.log([3.0]))
    assert entity[Span(1, 2)].score == pytest.approx(0.75)


def test_a_tie_takes_the_place_of_a_pronouns_link():
    assert entities_of("Ann I>0 Eve", as_linked, ties=[(Span(1, 2), Span(2, 3))]) == []
    assert entities_of("Ann I>0 Eve", as_linked) == ["Ann I"]


def test_a_question_stays_small_in_a_long_text():
    sizes = []

    def never(question):
        sizes.append(len(question.entities))
        return np.full(len(question.entities), -1.0)

    entities_of("mill " * 500, never)
    assert max(sizes) == 3


def test_a_list_does_not_bear_the_name_of_its_first_member():
    text = document("Ann Hale and the Old Mill")
    finder = clues.ClueFinder(text, read(text, conjuncts={5: 1}))

    def clues_of(span, head):
        return finder.clues_of(span, head, finder.form_of(span, head))

    assert (clues.NAME, ("ann", "hale")) in clues_of(Span(0, 2), 1)
    assert (clues.ACRONYM, "om") in clues_of(Span(3, 6), 5)
    assert clues.NAME not in dict(clues_of(Span(0, 6), 1))
