"""Resolved text, given the clusters."""

import pytest

from spanlink import SpanlinkError
from spanlink.pipeline.decoding import Evidence
from spanlink.pipeline.steps import Found
from spanlink.resolving.result import Result
from support import result_of


@pytest.mark.parametrize(
    ("marked", "resolved"),
    [
        (
            "[1 Lena] lost [1 her] map, so I helped [1 her].",
            "Lena lost Lena's map, so I helped Lena.",
        ),
        (
            "[1 Omar] called [2 [1 his] sister]. [2 She] laughed.",
            "Omar called Omar's sister. Omar's sister laughed.",
        ),
        ("Before [1 she] left, [1 Yara] ate.", "Before Yara left, Yara ate."),
        ("[1 He] packed [1 his] bag.", "He packed his bag."),
        (
            "[1 The pilot] landed. [1 She]'s tired, and the crew thanked [1 her].",
            "The pilot landed. The pilot's tired, and the crew thanked the pilot.",
        ),
        ("[1 Oda] blamed [1 herself].", "Oda blamed herself."),
        ("I saw [1 the twins]. [1 Their] dog barked.", "I saw the twins. The twins' dog barked."),
        ("[1 Ida's] cat woke [1 her] at six.", "Ida's cat woke Ida at six."),
        ("[1 A painter who lost [1 her] way] wept.", "A painter who lost her way wept."),
        ("[1 Bo, our cook,] sang. We fed [1 him].", "Bo, our cook, sang. We fed Bo."),
        ('"[1 I] am cold," said [1 Eli].', '"I am cold," said Eli.'),
        (" [1 Ann\nLee] ran.\n\n[1 She]  won. ", " Ann\nLee ran.\n\nAnn Lee  won. "),
        ("[1 [2 His] wife] met [2 [1 her] son].", "His wife met the wife's son."),
        ("[1 Rui] met [2 [1 his] aunt]. I like [2 her].", "Rui met Rui's aunt. I like Rui's aunt."),
        (
            "[1 A tall, thin man] came. [1 He] sat.",
            "A tall, thin man came. The tall, thin man sat.",
        ),
        ("[1 The auditors] came. [1 They]'re late.", "The auditors came. The auditors are late."),
        ("[1 Two men] came. [1 They]’ll stay.", "Two men came. The two men will stay."),
        ("[1 Lena] won. We praised [1 her] highly.", "Lena won. We praised Lena highly."),
        ("[1 Nora Quist] won. [1 Quist's] dog ran.", "Nora Quist won. Nora Quist's dog ran."),
        ("**[1 Lumen]** grew. [1 It] hired.", "**Lumen** grew. Lumen hired."),
        ("[1 Shell] said [1 it] grew. I saw a shell.", "Shell said Shell grew. I saw a shell."),
        ("[1 pH meters] drift. [1 They] age.", "pH meters drift. pH meters age."),
        ("[1 Some 300 cows] came. [1 They] ate.", "Some 300 cows came. The cows ate."),
        (
            "The Ely Bank ([1 EB]) grew. [1 It] hired.",
            "The Ely Bank (EB) grew. The Ely Bank hired.",
        ),
        ("Ask [1 your Dean]. [1 He] knows.", "Ask your Dean. Your Dean knows."),
        ("[1 `Load()`] reads. [1 It] may fail.", "`Load()` reads. `Load()` may fail."),
        (
            "[1 Ida Lund] came. [1 Lund] sat. [1 Ms Lund] ate. [1 She] left.",
            "Ida Lund came. Ida Lund sat. Ida Lund ate. Ida Lund left.",
        ),
        (
            "[1 Nordic Rail (NR)] grew. [1 NR] hired. [1 The firm] won.",
            "Nordic Rail (NR) grew. Nordic Rail hired. Nordic Rail won.",
        ),
    ],
)
def test_resolved_text(marked, resolved):
    assert result_of(marked).resolved_text == resolved


@pytest.mark.parametrize(
    ("mention", "pronoun", "replacement"),
    [
        ("The pump, which was installed in 2019,", "it", "the pump"),
        ("A pump installed in 2019", "it", "the pump"),
        ("The car we bought", "it", "the car"),
        ("Another plan to sell", "it", "the other plan"),
        ("The mayor of Ely (a lawyer)", "her", "the mayor of Ely"),
        ("A newly built hall", "it", "the newly built hall"),
        ("Ida, Tom and Bo", "them", "Ida, Tom and Bo"),
        ("Reyk's brother Pavel Reyk", "him", "Pavel Reyk"),
        ("Your key", "it", "your key"),
        ("A man wearing glasses", "him", None),
        ("One of the men", "him", None),
        ("The mayor of Ely, a lawyer, and a driver", "them", None),
        ("Nobody", "them", None),
    ],
)
def test_a_replacement_is_a_short_noun_phrase(mention, pronoun, replacement):
    result = result_of(f"[1 {mention}] came. We saw [1 {pronoun}].")
    assert [edit.text for edit in result.edits] == [replacement] * bool(replacement)


@pytest.mark.parametrize(
    "marked",
    [
        "[1 The Landlord] may enter. [1 The Tenant] shall pay.",
        "[1 Mr. Hale] came. [1 Mrs. Hale] left.",
        "Lumen [1 sold] a mill. [1 The sale] cost jobs.",
        "Lumen [1 sold] a mill, and [1 it] hurt.",
        "[1 Each pupil] must bring [1 his] or [1 her] own lunch.",
        "[1 A pupil] must bring [1 his]/[1 her] lunch.",
        "We thanked [1 Rosa] and gave [1 her] flowers.",
        "[1 Tom] serves [1 his] Majesty.",
        "[1 The download] is slow, so do [1 it] once.",
        "[1 Rosa] said that [1 she]'d come.",
        "[1 The firm] said that [1 they] are late.",
        "[1 Reyk's brother Pavel Reyk] stayed. [1 Pavel Reyk] kept bees.",
        "[1 Nora Quist] came. She is known as [1 Nora].",
        "[1 Omar] has left, hasn't [1 he]?",
        "[1 The twins] won't come, will [1 they]?",
        "[1 Eva Berg] came. [1 Mrs Berg] left.",
        "# [1 Parser]\n\n[1 The parser] reads.",
        "[1 Tom Berg] wrote to Eva Berg. [1 Berg] answered.",
        "[1 The United Nations] met. An old [1 UN] hand spoke.",
    ],
)
def test_what_could_go_wrong_stays(marked):
    assert result_of(marked).edits == []


def test_a_surname_that_two_people_bear_replaces_no_pronoun():
    result = result_of("Tom Berg wrote to [1 Eva Berg]. [1 Berg] said that [1 she] was busy.")
    assert [edit.text for edit in result.edits] == ["Eva Berg"]


def test_one_stray_full_name_does_not_name_a_frequent_entity():
    (cluster,) = result_of("[1 Ida] sat. " * 30 + "[1 Ida Lund] left.").clusters
    assert cluster.name == "Ida"


def test_an_edit_is_as_sure_as_the_way_to_its_source():
    result = result_of("[1 Ann] came. [1 She] sat. [1 She] ate. [1 She] left.", probability=0.92)
    found = [(e.mention.start, e.source.text, e.score) for e in result.find_edits(min_score=0)]
    assert found == [(10, "Ann", 0.92), (19, "Ann", 0.8464), (28, "Ann", 0.7787)]
    assert result.resolve(min_score=0.8) == "Ann came. Ann sat. Ann ate. She left."
    assert result.resolve(min_score=0.85) == "Ann came. Ann sat. She ate. She left."
    with pytest.raises(SpanlinkError, match="min_score"):
        result.resolve(min_score=90)


def test_pronouns_alone():
    result = result_of("[1 Ada Byron] wrote. [1 The countess's] notes won [1 her] over.")
    assert result.resolved_text.startswith("Ada Byron wrote. Ada Byron's notes won Ada Byron")
    assert "The countess's notes won Ada Byron" in result.resolve(pronouns_only=True)


def test_a_stray_name_does_not_represent_a_cluster():
    (cluster,) = result_of("[1 Max], [1 Ann Lee], [1 Ann], [1 she], [1 Ann]").clusters
    assert cluster.representative.text == "Ann Lee"
    assert (cluster.name, cluster.aliases) == ("Ann Lee", ["Ann", "Max"])


@pytest.mark.parametrize(
    ("mentions", "name", "aliases"),
    [
        (["Ida Lund", "Ms Lund", "Ms Lund"], "Ida Lund", ["Ms Lund"]),
        (["Ida Lund", "Ida Maria Lund", "Ida Lund"], "Ida Maria Lund", ["Ida Lund"]),
        (
            ["Acme CEO Ida Lund", "Ida Lund", "Lund", "Lund"],
            "Ida Lund",
            ["Lund", "Acme CEO Ida Lund"],
        ),
        (["the Bank of Ely", "BE", "BE"], "the Bank of Ely", ["BE"]),
        (["Nordic Rail (NR)", "it"], "Nordic Rail", ["NR"]),
        (["Mrs Lund"] * 30 + ["Eva Lund"], "Mrs Lund", ["Eva Lund"]),
    ],
)
def test_an_entity_goes_by_its_fullest_name(mentions, name, aliases):
    (cluster,) = result_of(" ".join(f"We saw [1 {text}]." for text in mentions)).clusters
    assert (cluster.name, cluster.aliases, cluster.is_named) == (name, aliases, True)


def test_the_score_is_that_of_the_source_even_if_its_name_is_spelled_out():
    result = result_of(
        "[1 Ida Lund] came. [1 Lund] sat. [1 Lund] ate. [1 She] left.", probability=0.85
    )
    edits = result.find_edits(min_score=0.8)
    assert [(e.mention.text, e.text, e.source.text, e.score) for e in edits] == [
        ("Lund", "Ida Lund", "Ida Lund", 0.85),
        ("She", "Ida Lund", "Lund", 0.85),
    ]


def test_an_entity_without_a_name_is_described():
    (cluster,) = result_of("[1 A pump, which failed,] is gone. [1 It] was old.").clusters
    assert (cluster.name, cluster.aliases, cluster.is_named) == ("a pump", [], False)


def test_quotations_can_stay_as_they_were_said():
    result = result_of('[1 Omar] left. "[1 He] is late," I said. [1 He] was.')
    assert result.resolved_text == 'Omar left. "Omar is late," I said. Omar was.'
    kept = 'Omar left. "He is late," I said. Omar was.'
    assert result.resolve(keep_quotations=True) == kept
    assert result.chunk(11, len(result.text), keep_quotations=True).text == kept[11:]


def test_in_another_language_an_entity_goes_by_its_first_mention():
    english = result_of("[1 Jan Smit] zag [2 een hond]. [1 Smit] aaide [2 hem].")
    found = Found(
        [dict.fromkeys(cluster, Evidence(1, True, {})) for cluster in english.document.clusters]
    )
    result = Result.of(english.document, found, model_language="nl")
    assert [(c.name, c.is_named) for c in result.clusters] == [
        ("Jan Smit", True),
        ("een hond", False),
    ]
