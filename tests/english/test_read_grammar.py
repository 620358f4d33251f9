"""Resolved text, given the clusters and a model's tags and trees."""

from dataclasses import replace

import pytest

from spanlink.corpora import load_split
from spanlink.document import Analysis, Referent, Span
from spanlink.pipeline.steps import Found
from spanlink.resolving.result import Result
from support import DATA, marked, needs, result_of


def parsed(text, grammar, empty=()):
    """`grammar` has TAG/PARENT/RELATION for the first words, whose parents count from 0."""
    rows = [cells.split("/") for cells in grammar.split()]
    words = marked(text).words
    rows += [
        ["PRP" if word.lower() in ("it", "they", "he", "her") else "FW", place, "dep"]
        for place, word in list(enumerate(words))[len(rows) :]
    ]
    tags, parents, relations = zip(*rows, strict=True)
    analysis = Analysis(
        tags=tags, parents=list(map(int, parents)), relations=relations, empty=frozenset(empty)
    )
    return result_of(text, analysis=analysis)


@pytest.mark.parametrize(
    ("mention", "grammar", "pronoun", "replacement"),
    [
        ("Tin", "NN/1/nsubj", "it", "tin"),
        ("Shell", "NNP/1/nsubj", "it", "Shell"),
        ("Swedish steel", "JJ/1/amod NN/2/nsubj", "it", "Swedish steel"),
        ("Several dozen cows", "JJ/1/amod CD/2/nummod NNS/3/nsubj", "they", "the cows"),
        ("A man wearing hats", "DT/1/det NN/4/nsubj VBG/1/acl NNS/2/obj", "he", "the man"),
        (
            "The key to the gate",
            "DT/1/det NN/5/nsubj IN/4/case DT/4/det NN/1/nmod",
            "it",
            "the key to the gate",
        ),
        (
            "My friend, Bo,",
            "PRP$/1/nmod:poss NN/5/nsubj ,/3/punct NNP/1/appos ,/1/punct",
            "he",
            "Bo",
        ),
        (
            "Acme boss Tom Berg",
            "NNP/1/compound NN/2/nmod:desc NNP/4/nsubj NNP/2/flat",
            "he",
            "Tom Berg",
        ),
        ("Your Dean", "PRP$/1/nmod:poss NNP/2/nsubj", "he", "your Dean"),
        ("Upper parts", "JJ/1/amod NNS/2/nsubj", "it", None),
        ("Running fast", "VBG/2/csubj RB/0/advmod", "it", None),
        ("The red one", "DT/2/det JJ/2/amod NN/3/nsubj", "it", None),
    ],
)
def test_tags_and_trees_shape_a_replacement(mention, grammar, pronoun, replacement):
    result = parsed(f"[1 {mention}] came, so [1 {pronoun}] won.", grammar)
    assert [edit.text for edit in result.edits] == [replacement] * bool(replacement)


def test_the_plural_that_heads_some_people_is_not_their_name():
    text = "[1 Two Texan Rangers] came, so [1 they] won."
    analysis = parsed(text, "CD/2/nummod JJ/2/amod NNPS/3/nsubj").document.analysis
    people = replace(analysis, mentions={Span(0, 3): Referent(2, "person", 0)})
    assert [edit.text for edit in result_of(text, analysis=people).edits] == [
        "the two Texan Rangers"
    ]


def test_a_part_of_a_place_does_not_take_its_name():
    grammar = "PRP/1/nsubj VBP/1/root JJ/3/amod NNP/1/obj"
    result = parsed("We like [1 southern Chile]. [1 It] is wet.", grammar)
    assert (result.edits[0].text, result.clusters[0].is_named) == ("Southern Chile", False)


@pytest.mark.parametrize(("tag", "replacement"), [("PRP", "Rosa"), ("PRP$", "Rosa's")])
def test_the_tag_tells_whether_her_owns(tag, replacement):
    grammar = f"NNP/1/nsubj VBD/1/root CC/4/cc PRP/4/nsubj VBD/1/conj {tag}/6/dep NNS/4/obj"
    (edit,) = parsed("[1 Rosa] came and we made [1 her] flowers.", grammar).edits
    assert edit.text == replacement


def test_an_empty_it_stays():
    text, grammar = "[1 The sky] darkened and [1 it] rained.", "DT/1/det NN/2/nsubj"
    assert len(parsed(text, grammar).edits) == 1
    assert parsed(text, grammar, empty=[4]).edits == []


def test_a_tree_with_a_cycle_does_no_harm():
    grammar = "DT/1/det NN/4/nsubj IN/3/case NN/2/nmod"
    (edit,) = parsed("[1 The cup of tea] fell. [1 It] broke.", grammar).edits
    assert edit.text == "The cup"


@needs(DATA / "gum")
def test_on_a_treebank_no_edit_brings_in_a_verb_of_its_own(tiny, monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    n_edits = 0
    for key in load_split("ontogum", "dev")[:10]:
        own = tiny.result_of(key)
        found = Found(tiny._pipeline.read(key).entities, key.analysis)
        for edit in Result.of(own.document, found).edits:
            words = range(edit.source.word_start, edit.source.word_end)
            verbs = {key.words[w] for w in words if key.analysis.tags[w] in ("VBD", "VBZ", "MD")}
            assert not (verbs - {"'s", "’s"}) & set(edit.text.split()), edit
            n_edits += 1
    assert n_edits > 200
