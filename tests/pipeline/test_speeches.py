"""Quotations, and who says them, with answers that the tests dictate."""

import numpy as np
import pytest

from spanlink.corpora import load_split
from spanlink.corpora.quotations import litbank_quotations
from spanlink.document import Span
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.speeches import find_speeches
from spanlink.store.spec import ReadingSpec
from support import DATA, marked, needs, result_of

SPEC = ReadingSpec(
    reads=["tags", "trees", "mentions", "genders"],
    tags=["NN", "PRP", "VBD", "PRP$"],
    relations=["dep", "nsubj"],
    types=["person"],
)


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('"Go," said Bo, "now."', ['"Go,"', '"now."']),
        ("“Go,” said Bo. ‘It’s Jo’s,’ said Al.", ["“Go,”", "‘It’s Jo’s,’"]),
        ("Chapter one\n\n'Go,' said Bo.", ["'Go,'"]),
        ('"One.\n\n"Two.\n\n"Six," said Bo.', ['"One.\n\n"Two.\n\n"Six,"']),
        ("“One.\n\n“Two,” said Bo.\n\n“Six.”", ["“One.\n\n“Two,”", "“Six.”"]),
        ("The boys' hats don't fit.", []),
    ],
)
def test_quotations_are_found_by_their_marks(text, quoted):
    quotations = result_of(text).quotations
    assert [text[quotation.start : quotation.end] for quotation in quotations] == quoted
    assert {quotation.speaker for quotation in quotations} <= {None}


def speeches_in(text, answer):
    """Each of Tom, Ann, "he" and "her" is a mention. Only "he" has a parent: the next word."""
    found = marked(text)
    n_words, tags = len(found.words), {"I": 1, "you": 1, "said": 2, "her": 3}
    names = [Span(n, n + 1) for n, w in enumerate(found.words) if w in ("Tom", "Ann", "he", "her")]
    is_subject = np.array([word == "he" for word in found.words])
    words = ScoredWords(
        spec=SPEC,
        vectors=np.ones((n_words, 1), np.float16),
        tags=np.array([tags.get(word, 0) for word in found.words]),
        parents=np.arange(n_words) + is_subject,
        relations=is_subject.astype(int),
        mentions=dict.fromkeys(names, 0.9),
        head_scores=np.zeros(n_words),
        types=np.ones((n_words, 1), np.float32),
        gender_scores=np.zeros((n_words, 2, 4), np.float32),
    )
    choices = [Choice(name, 1) for name in names]
    return found, find_speeches(found, choices, words, lambda question: answer(found, question))


def as_tom_to_ann(found, question):
    wanted = "Ann" if question.is_about_listener else "Tom"
    return np.array([np.log(8) if found.phrase(m) == wanted else 0 for m in question.mentions])


@pytest.mark.parametrize(("gap", "second"), [(" ", "Tom"), ("\n", "Tom"), ("\n\n", "Ann")])
def test_a_new_paragraph_that_names_no_one_is_an_answer(gap, second):
    def rather_tom(found, question):
        return np.array([4.0 if found.phrase(m) == "Tom" else 3.0 for m in question.mentions])

    found, speeches = speeches_in(f'Ann sat. "Go," said Tom.{gap}"Why?"', rather_tom)
    assert [found.phrase(speech.speaker) for speech in speeches] == ["Tom", second]


def test_i_is_the_speaker_and_you_the_listener():
    found, (speech,) = speeches_in('Ann sat. "I like you," said Tom.', as_tom_to_ann)
    assert (found.phrase(speech.speaker), speech.score) == ("Tom", pytest.approx(0.8))
    assert [tuple(map(found.phrase, tie)) for tie in speech.ties] == [("I", "Tom"), ("you", "Ann")]


def test_an_unsure_speaker_ties_nothing_and_an_unlikely_one_is_none():
    text = 'Ann sat by her, and he left. "I like you," said Tom.'
    _, (unsure,) = speeches_in(text, lambda _, question: np.full(len(question.mentions), 0.1))
    assert (unsure.speaker is None, unsure.ties) == (False, ())
    _, (unlikely,) = speeches_in(text, lambda _, question: np.full(len(question.mentions), -1))
    assert unlikely.speaker is None


@pytest.mark.parametrize(
    ("clause", "speaker"),
    [("said Tom", "Tom"), ("he said", "he"), ("said her aunt", None), ("Then he said", None)],
)
def test_the_first_feature_marks_the_subject_of_the_clause_after_a_quotation(clause, speaker):
    found, (speech,) = speeches_in(
        f'Ann sat. "Why?" {clause}.', lambda _, question: 2 * question.features[:, 0] - 1
    )
    assert (speech.speaker and found.phrase(speech.speaker)) == speaker


def test_an_earlier_speaker_stays_a_candidate_when_no_name_is_near():
    text = '"Go," said Tom. ' + '"' + "On and on. " * 50 + '" "Well?"'
    found, speeches = speeches_in(text, as_tom_to_ann)
    assert [found.phrase(speech.speaker) for speech in speeches] == ["Tom"] * 3


@pytest.mark.parametrize("text", ['"Go."', '""', '" " "Tom"', 'Tom "" "" Ann'])
def test_odd_quotations_do_no_harm(text):
    _, speeches = speeches_in(text, as_tom_to_ann)
    assert len(speeches) == text.count('"') // 2


@needs(DATA / "litbank")
def test_litbanks_quotations_lie_between_marks_and_their_speakers_are_its_mentions(monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    pairs = [
        (d, *pair) for d in load_split("litbank", "dev") for pair in litbank_quotations(d).items()
    ]
    assert len(pairs) == 213
    assert sum(d.words[words.start] in "\"“'‘" for d, words, _ in pairs) > 200
    assert all(speaker in d.cluster_numbers() for d, _, speaker in pairs)
