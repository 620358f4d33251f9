"""Words, sentences, markup and turns of a user's text."""

import time

import pytest

from spanlink.text.prose import read_prose
from spanlink.text.words import split_text


def sentences(text):
    found = read_prose("d", text)
    return [found.phrase(sentence) for sentence in found.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. O'Neill can’t pay $1,024.50. Zoë’s U.S. firm can.",
            "Dr. O'Neill ca n’t pay $ 1,024.50 .|Zoë ’s U.S. firm can .",
        ),
        (
            '"Go!" she said. "Now." He went--fast.',
            '" Go ! " she said .|" Now . "|He went -- fast .',
        ),
        ("Ros*n (b. 1902) said so.'' He left.", "Ros*n ( b. 1902 ) said so . ''|He left ."),
        ("A well-known co-author\nwrote\n\nit", "A well - known co-author wrote|it"),
        (
            "Quist won in 1990.[1] She left.[2][3] Why[citation needed]?",
            "Quist won in 1990 .|She left .|Why ?",
        ),
        (
            "---\ntitle: T\n---\n# The *mill*\n- It **ran**\n- It [shut](a.html)",
            "The mill|It ran|It shut",
        ),
        ("Run `a b`.\n```py\nit = iter(parser)\n\nit.next()\n```\nDone", "Run `a b` .|Done"),
        ("    An indented line is prose.", "An indented line is prose ."),
        ("| A | B |\n|---|---|\n| Ann | she |", "A|B|Ann|she"),
        (
            "See https://example.org/a_b. Or snake_case, 2 * 3.",
            "See https://example.org/a_b .|Or snake_case , 2 * 3 .",
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_words_and_sentences(text, expected, line_end):
    assert "|".join(sentences(text.replace("\n", line_end))) == expected


@pytest.mark.parametrize(
    "run",
    [
        *("[", "`a ", "*", "<b", "a@", "](", "A: I\n", "> ", " ", "-", "."),
        *(
            "```a\n",
            "~~~\n\n",
            "<!--",
            "<a b='",
            "<script>",
            "</",
            "&",
            "a-\n",
            "B. A ",
            "\n ",
            "I.\n",
        ),
    ],
)
@pytest.mark.parametrize("opening", ["a", "<html>", "---\na: I\n"])
def test_a_long_run_of_marks_takes_no_quadratic_time(run, opening):
    began = time.process_time()
    read_prose("d", opening + run * 30_000 + "a")
    assert time.process_time() - began < 5


def test_labelled_and_unlabelled_text_are_split_alike():
    text = "Dr. Lund's e-mail came at 10:30. She can't re-read it; a/c costs rose 3.5%. No. 7 won!"
    labelled, unlabelled = split_text("a", text), read_prose("a", text)
    assert labelled == unlabelled
