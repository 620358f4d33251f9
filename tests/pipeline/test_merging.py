"""The merger's two rounds, with answers that the tests dictate."""

import numpy as np
import pytest

from spanlink.document import Span
from spanlink.pipeline import clues
from spanlink.pipeline.decoding import Choice, join
from spanlink.pipeline.merging import merge_entities
from spanlink.pipeline.namesakes import Namesakes, are_rivals
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.rules import english_constraints
from spanlink.pipeline.voices import without_links_to
from spanlink.store.spec import Decoding, ReadingSpec
from spanlink.text.prose import read_prose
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


def test_a_mention_set_aside_keeps_its_link_and_carries_no_other():
    assert entities_of("Ann I>0 he>1 Bo", as_linked) == ["Ann I he"]
    assert entities_of("Ann I>0 he>1 Bo", as_linked, aside={Span(1, 2)}) == ["Ann I"]


@pytest.mark.parametrize(
    ("marked", "linker_share", "n_entities"),
    [
        ("Ann Hale>0", 0, 0),
        ("Ann Hale>0", 0.5, 1),
        ("Ann Ann>0 Ann>1 Hale>2 Hale>3 Hale>4", 0.5, 2),
    ],
)
def test_a_sure_link_joins_two_names_unless_both_are_frequent(marked, linker_share, n_entities):
    def doubtful(question):
        return by_name(question).clip(min=-1)

    assert len(entities_of(marked, doubtful, linker_share=linker_share)) == n_entities


def test_the_other_options_of_a_choice_grow_in_proportion():
    ann, i, he = (Span(n, n + 1) for n in range(3))
    choice = without_links_to(Choice(he, 1, {i: 0.6, ann: 0.3}, 0.1), {i})
    assert (choice.options, choice.unlinked) == (pytest.approx({ann: 0.75}), pytest.approx(0.25))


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


@pytest.mark.parametrize(
    ("noun", "link", "is_asked"), [("barn", 0.1, False), ("barn", 0.3, True), ("mill", 0.1, True)]
)
def test_a_weak_link_raises_a_question_only_with_a_shared_clue(noun, link, is_asked):
    text, first = document(f"mill {noun}"), Span(0, 1)
    choices, asked = [Choice(first, 1, {}, 1), Choice(Span(1, 2), 1, {first: link}, 1 - link)], []
    merge_entities(text, choices, read(text), lambda q: asked.append(q) or as_linked(q))
    assert bool(asked) == is_asked


def test_the_bias_moves_the_first_round_alone():
    def doubtful(question):
        return np.full(len(question.entities), -1.0)

    assert entities_of("mill mill Ann Eve>2", doubtful) == []
    assert entities_of("mill mill Ann Eve>2", doubtful, bias=2) == ["mill mill"]


def test_the_linker_has_its_share_of_the_first_rounds_scores():
    def doubtful(question):
        return np.full(len(question.entities), -1.0)

    assert entities_of("mill house>0", doubtful) == []
    assert entities_of("mill house>0", doubtful, linker_share=0.5) == ["mill house"]


def test_a_link_scores_the_mergers_probability():
    _, (entity,) = merged("mill mill", lambda question: np.log([3.0]))
    assert entity[Span(1, 2)].score == pytest.approx(0.75)


def test_a_tie_takes_the_place_of_a_pronouns_link():
    assert entities_of("Ann I>0 Eve", as_linked, ties=[(Span(1, 2), Span(2, 3))]) == []
    assert entities_of("Ann I>0 Eve", as_linked) == ["Ann I"]


def test_a_large_group_needs_a_surer_answer():
    def unsure(question):
        is_same = [entity.name == question.group.name for entity in question.entities]
        return np.where(is_same, 5.0, 0.5)

    assert len(entities_of("Ann Eve>0 Ann Eve Ann", unsure)) == 1
    assert len(entities_of("Ann Eve>0 " + "Ann Eve " * 20 + "Ann", unsure)) == 2


def test_a_shared_short_name_meets_its_first_bearer_first():
    names = ["Tom"] * 5 + ["Tom Hale"] * 2 + ["Tom Lund"] * 3
    text, asked = document(" ".join(f"{name} and" for name in names)), []
    starts = [n for n, word in enumerate(text.words) if word == "Tom"]
    spans = [Span(n, n + len(name.split())) for n, name in zip(starts, names, strict=True)]

    def answer(question):
        if all(entity.name != question.group.name for entity in question.entities):
            asked.append(question.group.name)
        return by_name(question)

    merge_entities(text, [Choice(span, 1, {}, 1) for span in spans], read(text), answer)
    assert asked == [("tom", "hale"), ("tom", "lund")]


def test_frequent_names_that_begin_alike_and_end_differently_are_rivals():
    hale, lund, tom = ("tom", "hale"), ("tom", "lund"), ("tom",)
    assert are_rivals({tom: 99, hale: 5}, {lund: 5})
    assert not are_rivals({tom: 99, hale: 1}, {lund: 30})
    assert not are_rivals({tom: 99, hale: 9}, {("mr", "hale"): 9})


def test_one_rival_name_shows_among_many_short_ones():
    hale, lund, tom = ("tom", "hale"), ("tom", "lund"), ("tom",)
    compare = Namesakes([tom] * 99 + [hale] * 4 + [lund] * 4).compare
    alone, taken = (
        np.array(compare({lund: 4}, names)) for names in ({tom: 99}, {tom: 99, hale: 4})
    )
    assert abs(taken - alone).max() == pytest.approx(np.log1p(4))


def test_one_voice_is_not_its_own_you():
    def merged_words(text):
        found = read_prose("d", text)
        you, i = (Span(n, n + 1) for n in map(found.words.index, ("you", "I")))
        choices = [Choice(you, 1, {}, 1), Choice(i, 1, {you: 0.9}, 0.1)]
        choices = merge_entities(found, choices, read(found), as_linked)
        return len(join(choices, Decoding(), singletons=False))

    assert merged_words("Can you come? I can wait.") == 0
    assert merged_words("Can you come?\nI can.") == merged_words('"Can you come?" "I can."') == 1


def test_an_acronym_in_brackets_is_tied_to_its_name():
    text = document("So the Old Mill Trust ( OMT ) and Rail ( OMT )")
    choices = [Choice(Span(6, 7), 1), Choice(Span(11, 12), 1)]
    ties = english_constraints(text, choices, is_long=False).ties
    assert [tuple(map(text.phrase, tie)) for tie in ties] == [("OMT", "the Old Mill Trust")]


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
