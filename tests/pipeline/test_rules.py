"""Turns and known names, on links that the tests dictate."""

import pytest

from spanlink import SpanlinkError
from spanlink.document import Span
from spanlink.pipeline.constraints import Constraints
from spanlink.pipeline.decoding import Choice, join
from spanlink.pipeline.known import KnownEntities
from spanlink.pipeline.rules import english_constraints, keep_pronouns_apart, tie_quoted_pronouns
from spanlink.pipeline.speeches import Speech
from spanlink.store.spec import Decoding
from support import marked


def entities_of(text, links=None, known=()):
    """`links` are each mention's options, by number. Without them, each links to the one before."""
    found = marked(text)
    spans = sorted(set().union(*found.clusters))
    links = {n: {n - 1: 0.9} for n in range(1, len(spans))} if links is None else links
    choices = [
        Choice(span, 1, {spans[other]: p for other, p in links.get(n, {}).items()}, 0.05)
        for n, span in enumerate(spans)
    ]
    constraints = english_constraints(found, choices, is_long=False)
    keep_pronouns_apart(constraints, found, choices)
    KnownEntities(known).constrain(constraints, found, choices)
    entities = join(choices, Decoding(), singletons=False, constraints=constraints)
    return ["+".join(map(found.phrase, entity)) for entity in entities]


def test_a_conflict_between_whole_entities_costs_the_weakest_link():
    text = "[1 Bo] met [1 Ann]. [1 The host] bowed to [1 the rower]."
    links = {2: {0: 0.9, 1: 0.06}, 3: {2: 0.6}, 1: {3: 0.5}}
    assert entities_of(text, links, [["Bo"], ["Ann"]]) == ["Bo+The host+the rower", "Ann"]


@pytest.mark.parametrize(("pronoun", "may_join"), [("his", True), ("her", False), ("their", False)])
def test_an_entity_has_pronouns_of_one_gender_and_number(pronoun, may_join):
    (entity,) = entities_of(f"[1 He] is [1 the host] in [1 {pronoun}] house.")
    assert entity == "He+the host" + f"+{pronoun}" * may_join


@pytest.mark.parametrize(("is_speaker_given", "joined"), [(True, [1, 2]), (False, [0, 1])])
def test_a_quoted_i_leaves_its_antecedent_for_its_speaker(is_speaker_given, joined):
    spans = ann, i, tom = [Span(n, n + 1) for n in range(3)]
    given, constraints = spans if is_speaker_given else [ann, i], Constraints()
    choices = [Choice(ann, 1), Choice(i, 1, {ann: 0.9})]
    choices = tie_quoted_pronouns(constraints, choices, [Speech(i, tom, 1, [(i, tom)])], given)
    (entity,) = join(choices, Decoding(), singletons=False, constraints=constraints)
    assert [span.start for span in entity] == joined


def test_in_a_transcript_i_is_the_speaker_and_you_is_not():
    text = "Ana: [1 I] fixed it.\nBen: [1 I] saw. [1 You] were quick."
    assert entities_of(text, {1: {0: 0.9}, 2: {1: 0.5, 0: 0.4}}) == ["Ana+I+You", "Ben+I"]


def test_known_names_join_within_a_list_and_never_across():
    text = "[1 Bill] met [1 Will]. Will you call Mr Harlow? Bill Gates saw Will."
    known = [["Bill", "Mr. Harlow"], ["Will"]]
    assert entities_of(text, known=known) == ["Bill+Mr Harlow", "Will+Will"]


@pytest.mark.parametrize("known", [["Bill", "Will"], [["Bill"], ["Bill"]], [[]], "Bill"])
def test_bad_lists_of_names_are_refused(known):
    with pytest.raises(SpanlinkError, match="entities"):
        KnownEntities(known)


def test_a_known_name_is_an_entity_even_if_nothing_links_to_it():
    text = "[1 Ann] flew to [2 Lima] to meet [3 Bo Ek of Acme]."
    assert entities_of(text, links={}, known=[["Bo Ek"], ["Lima"]]) == ["Lima", "Bo Ek"]
