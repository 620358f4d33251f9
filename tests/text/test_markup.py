"""Markup makes no words, and what may be prose is never hidden."""

import pytest

from spanlink.text.prose import read_prose
from support import result_of

PAGE = """<!DOCTYPE html>
<html><head><title>Maps</title><style>p { a: b }</style>
<script>if (a<b) say("</p> she")</script></head>
<body>
    <h1>Lena</h1><p title="she > her" hidden>She

    ran<br>far<br> <br>Go<my-box>now</my-box><![x]><!-- her --><pre>it</pre></p>"""


def sentences(text):
    found = read_prose("d", text)
    return "|".join(found.phrase(sentence) for sentence in found.sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Chapter One\n~~~~~~~~~~~\n\nLena left.", "Chapter One|Lena left ."),
        ("One\n~~~\nLena left.\n\nTwo\n~~~\nShe ran.", "One|Lena left .|Two|She ran ."),
        ("Go.\n\n~~~\n\nLena left.\n\n~~~\n\nEnd", "Go .|Lena left .|End"),
        ("~~~~~\nMaps\n~~~~~\n\nLena left.", "Maps|Lena left ."),
        ("Go.\n```\nLena left.", "Go .|Lena left ."),
        ("# of guests: 12\n\n    Lena left.\n\n    it = 3", "of guests : 12|Lena left ."),
        ("Go.\n\n~~~\nLena left.\n~~~\nEnd", "Go .|End"),
        ("Go:\n~~~py\n\nit\n~~~\nEnd", "Go :|End"),
        ("````\n```\nit\n```\n````\nEnd", "End"),
        ("- a\n  ```\n  it\n  ```\n> ```\n> it\n> ```\n\nb", "a|b"),
        ('+++\ntitle = "Lena and her map"\n+++\nHi', "Hi"),
        ("\ufeff---\n# by her\nlast-seen: 1\ntags:\n- her\n...\nHi", "Hi"),
        ("---\nNote: it rained\n\nLena left.\n\n---\nHi", "Note : it rained|Lena left .|Hi"),
        ("+++\n\nLena left.\n\n+++", "Lena left ."),
        ("[Ann]: Yes.\n\n[a]: https://example.org", "[ Ann ] : Yes ."),
        (PAGE, "Maps|Lena|She ran far|Go|now"),
        ("<h1>Lena</h1><p>She ran</p><section>far</section>", "Lena|She ran|far"),
        ("<p>Call <code>a b</code>.</p><pre><code>it</code></pre>", "Call a b ."),
        ("If a<b and b>c, <b>go</b>", "If a < b and b > c , go"),
        ("Use <script> or `<b>`. <!-- She <i>ran</i>", "Use|or `<b>` .|< ! -- She ran"),
        ("AT&amp;T&nbsp;won&#8217;t &foo;", "AT&T wo n’t & foo ;"),
        ("his\u00adtory, Whit-\nfield, Lloyd-\nWebber", "history , Whitfield , Lloyd - Webber"),
        ("A long-\nterm, long-term aim", "A long - term , long - term aim"),
        ("Omar takes vitamin D. He buys it.", "Omar takes vitamin D .|He buys it ."),
        ("She got a B. Marks are just marks.", "She got a B .|Marks are just marks ."),
        ("A. A. Milne met Ann B. Long long ago.", "A. A. Milne met Ann B. Long long ago ."),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_words_and_sentences(text, expected, line_end):
    assert sentences(text.replace("\n", line_end)) == expected


@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("[1 AT&amp;T] sold a unit. [1 It] needed cash.", "AT&amp;T needed cash."),
        ("[1 Ann&nbsp;Lee] won. [1 She] left.", "Ann Lee left."),
        ("[1 Dr. Margaret Whit-\nfield] joined. [1 She] left.", ". Dr. Margaret Whitfield left."),
        ("[1 Ann Lloyd-\nWebber] joined. [1 She] left.", ". Ann Lloyd-Webber left."),
        ("[1 Mar\u00adgaret] joined. [1 She] left.", ". Margaret left."),
    ],
)
def test_an_edit_spells_its_words_whole(marked, ending):
    assert result_of(marked).resolved_text.endswith(ending)


def test_a_name_is_decoded():
    assert result_of("[1 AT&amp;T] grew. [1 It] won.").clusters[0].name == "AT&T"
