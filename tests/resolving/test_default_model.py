"""The bundled models on raw text. These tests download their encoders."""

import re
from itertools import chain, product
from pathlib import Path
from unicodedata import normalize

import pytest

from spanlink.corpora import load_split
from spanlink.scoring import score_clusters
from spanlink.writing import write_text
from support import ROOT


@pytest.fixture(scope="module")
def resolver(load_resolver):
    return load_resolver()


@pytest.fixture(scope="module", params=["default", "fast"])
def each(load_resolver, request):
    return load_resolver(request.param)


def phrases(result):
    return [[" ".join(mention.text.split()) for mention in cluster] for cluster in result.clusters]


@pytest.mark.parametrize("blank", ["  ", "\t", "\n\n", "\n", " \u200b", "\r\n"])
def test_any_blank_reads_as_one_space(resolver, blank):
    assert phrases(resolver(f"Rui fed the goat.{blank}He{blank}left.")) == [["Rui", "He"]]


def test_offsets_count_characters(resolver):
    (cluster,) = resolver("🙂 Mira waved. She left.").clusters
    assert [(mention.start, mention.end) for mention in cluster] == [(2, 6), (14, 17)]
    text = 'Tove (1901--1950) wrote "Ebb". She sold it.'
    mentions = list(chain(*resolver(text).clusters))
    assert [text[m.start : m.end] for m in mentions] == [m.text for m in mentions] != []


def test_curly_and_straight_quotes_give_the_same_clusters(resolver):
    curly = "“Zoë’s late,” she said. “Zoë’s always late.”"
    straight = curly.translate(str.maketrans("“”’", '""\''))
    for end in (23, None):
        one, other = (resolver(text[:end]).document.clusters for text in (curly, straight))
        assert one == other
    assert one


def test_composed_and_decomposed_accents_give_the_same_result(resolver):
    texts = (normalize(form, "Zoë owns a café. She loves it.") for form in ("NFC", "NFD"))
    one, other = (resolver(text).clusters for text in texts)
    places = [[[(m.word_start, m.word_end, m.score) for m in c] for c in r] for r in (one, other)]
    assert places[0] == places[1] != []


def test_each_text_of_a_batch_gets_its_own_result_in_its_own_slot(resolver):
    story = "Pia found a key and kept it"
    texts = ["", story, " \n", "Yes", f"{story}. " * 40, "Rain fell overnight.", story]
    results = list(resolver.pipe(texts))
    assert [result.clusters for result in results] == [resolver(text).clusters for text in texts]
    assert [bool(result.clusters) for result in results] == ["Pia" in text for text in texts]
    assert phrases(results[1]) == [["a key", "it"]]


def test_typed_markers_are_text_and_speakers_are_no_mentions(resolver):
    turns = [
        {"speaker": "Ana", "text": "I typed <mask> and <s> and [SEP], then I left."},
        {"speaker": "Ben", "text": "You did."},
    ]
    result = resolver(turns)
    assert ["I", "I", "You"] in phrases(result)
    assert "Ana" not in result.text
    (segment,) = resolver._pipeline.backend.segment(result.document)
    assert not set(segment.subword_ids[1:-1].tolist()) & {0, 1, 2, 50264}  # RoBERTa's own


def test_each_model_is_above_its_floor_on_the_sample(each):
    key = [found for split in ("train", "dev", "test") for found in load_split("sample", split)]
    response = [result.document for result in each.pipe(key)]
    assert score_clusters(key=key, response=response)["conll"] > 75


@pytest.mark.parametrize(
    "case",
    [  # Each {…} lists the text and what may replace it.
        "The Landlord may enter the flat on notice. The Tenant shall pay rent monthly.",
        "Mr. Hale met Mrs. Hale at the station.",
        "A tall, thin man entered the room. {He|The tall, thin man} sat down.",
        "The pump, which was installed in 2019, failed. {It|The pump} was replaced.",
        "Ida and Tom opened a shop. {They|Ida and Tom} both liked {it|the shop}.",
        "Lumen sold {its|Lumen's} bakery division. The sale cost jobs.",
        "The auditors arrived. {They're|The auditors are} still counting.",
        "Each pupil must bring his or her own lunch.",
        "Lena wrote an essay. The teacher praised {her|Lena} highly.",
        "The mayor thanked Rosa and gave {her|Rosa} flowers.",
        "Nora Quist founded the firm in 1990.[1] {Quist|Nora Quist} sold {it|the firm}.[2][3]",
        "Reyk's brother Pavel Reyk stayed home. Pavel Reyk kept bees.",
        "Omar said {he|Omar} won.",
    ],
)
def test_a_rewrite_changes_no_fact(each, case):
    options = [part.split("|") for part in re.split("[{}]", case)]
    text, *rewrites = map("".join, product(*options))
    assert each(text).resolved_text in (text, *rewrites)


def test_dialogue_and_titles(each):
    assert phrases(each("Mr. Hale met Mrs. Hale at the station.")) == []
    quoted = '"I will take the boat," said Tomas. "I prefer the train," said Greta.'
    assert [c for c in phrases(each(quoted)) if "I" in c] == [["I", "Tomas"], ["I", "Greta"]]
    transcript = each("Ana: I fixed the build.\nBen: I saw. You were quick.")
    assert phrases(transcript) == [["Ana", "I", "You"], ["Ben", "I"]]


def test_a_chats_speaker_names_her_entity(resolver):
    chat = [{"role": "user", "name": "Ana", "content": "I fixed the build."}]
    chat += [{"role": "assistant", "content": [{"text": "I saw. You were quick."}]}]
    (cluster,) = resolver(chat).clusters
    assert (cluster.name, [m.text for m in cluster]) == ("Ana", ["I", "You"])


def test_markup_is_no_mention_and_changes_no_cluster(each):
    text = "Nora Quist founded the firm in 1990.[1] Quist sold it in 2004.[2][3] She retired."
    assert phrases(each(text)) == phrases(each(re.sub(r"\[\d\]", "", text))) != []
    page = "# Parser\n\n[The parser](http://a.org/it) reads `it`. It calls `it`.\n"
    page += "\n```\nit = it\n```\n"
    assert phrases(result := each(page)) in (
        [],
        [["The parser", "It"]],
        [["Parser", "The parser", "It"]],
    )
    assert result.resolved_text.replace("The parser calls", "It calls") == page


def test_another_language_and_a_list_of_texts_get_a_warning(load_resolver, caplog):
    resolver = load_resolver("fast")
    german = "Anna hat ihren Schlüssel verloren, und deshalb kam sie am Abend nicht in die Wohnung."
    list(resolver.pipe([german, german, "Lena lost her map, so Omar drew a new one for the walk."]))
    resolver(["One whole text here.", "And another text."])
    assert [caplog.text.count(words) for words in ("another language (de)", "pipe()")] == [2, 1]


def test_the_docs_program_goes_from_a_folder_to_chunks(session_cache, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(session_cache))
    page = (ROOT / "docs" / "chunks.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.+?)```", page.partition("\n## ")[0], re.DOTALL))
    write_text(Path("notes/lumen.md"), blocks["markdown"])
    exec(blocks["python"])
    assert capsys.readouterr().out == blocks["text"]


def test_the_readme_shows_a_real_result(resolver, spanlink, session_cache, monkeypatch):
    readme = (ROOT / "README.md").read_text("utf-8")
    text = readme.partition('echo "')[2].partition('"')[0]
    monkeypatch.setenv("XDG_CACHE_HOME", str(session_cache))
    Path("story.txt").write_text(text)
    assert spanlink("predict", "story.txt").out in readme
    assert f"# {resolver(text).resolved_text}\n" in readme


@pytest.mark.parametrize("model", ["large", "default", "fast"])
def test_the_filled_graphs_answer_as_the_model_does_in_torch(load_resolver, model):
    documents = load_split("sample", "dev")
    exact, filled = (
        [result.document for result in load_resolver(model, precision=p).pipe(documents)]
        for p in ("float32", "int8")
    )
    assert score_clusters(key=exact, response=filled)["conll"] > 93
    assert score_clusters(key=documents, response=filled)["conll"] > 70
