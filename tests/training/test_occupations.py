from dataclasses import replace

from spanlink.corpora import load_split
from spanlink.training.data.examples import with_all_marked
from spanlink.training.data.occupations import OCCUPATIONS, anonymised
from support import marked

STORY = marked(
    "[1 Dr. Ann de Vries] met [2 Tom] in [3 Leeds]. [1 She] liked [3 it], and [2 he] liked "
    "[4 [1 Ann 's] dog], [4 which] bit a Tom."
)


def masked(words):
    return " ".join("JOB" if word in OCCUPATIONS else word for word in words)


def test_people_get_an_occupation_each_and_the_labels_move_with_the_words():
    (copy,) = anonymised([replace(STORY, speakers=("Bo",) * len(STORY.words))], seed=0)
    assert masked(copy.words) == (
        "The JOB met the JOB in Leeds . She liked it , and he liked the JOB 's dog , "
        "which bit a JOB ."
    )
    ann, tom, ann_again, tom_again = (word for word in copy.words if word in OCCUPATIONS)
    assert ann == ann_again != tom == tom_again
    assert [[masked(copy.words[slice(*span)]) for span in c] for c in copy.clusters] == [
        ["The JOB", "She", "the JOB 's"],
        ["the JOB", "he"],
        ["Leeds", "it"],
        ["the JOB 's dog", "which"],
    ]
    assert copy.words[copy.sentence_starts[1]] == "She"


def test_a_shared_surname_stays_and_a_text_without_people_gives_no_copy():
    family = marked("[1 Ann Lee] told [2 Tom Lee] that [1 she] saw [2 him] with Lee.")
    (copy,) = anonymised([family, marked("[1 Leeds] lost [1 its] map.")], seed=0)
    assert masked(copy.words) == "The JOB told the JOB that she saw him with Lee ."


def test_an_occupation_says_nothing_of_gender():
    pair = [marked("[1 Ann] hurt [1 herself]."), marked("[1 Tom] hurt [1 himself].")]
    copies = anonymised(pair * 10 * len(OCCUPATIONS), seed=0)
    hers, his = ({copy.words[1] for copy in copies[start::2]} for start in (0, 1))
    assert hers == his == OCCUPATIONS


def test_both_names_of_a_gap_row_are_people():
    row = with_all_marked(load_split("sample", "train", task="pronouns")[0])
    (copy,) = anonymised([row], seed=0)
    last_words = [copy.words[span.end - 1] for cluster in copy.clusters for span in cluster]
    assert len(OCCUPATIONS.intersection(last_words)) == 2
