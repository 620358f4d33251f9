"""The bundled model on raw text. These tests download its encoder."""

from itertools import chain
from pathlib import Path
from unicodedata import normalize

import pytest

from support import ROOT


@pytest.fixture(scope="module")
def resolver(load_resolver):
    return load_resolver()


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
    segmenter = resolver._model.encoder.segmenter
    (segment,) = segmenter(result.document)
    assert not set(segment.subword_ids[1:-1].tolist()) & set(segmenter.tokenizer.all_special_ids)


def test_the_readme_shows_a_real_result(resolver, spanlink, session_cache, monkeypatch):
    readme = (ROOT / "README.md").read_text("utf-8")
    text = readme.partition('echo "')[2].partition('"')[0]
    monkeypatch.setenv("XDG_CACHE_HOME", str(session_cache))
    Path("story.txt").write_text(text)
    assert spanlink("predict", "story.txt").out in readme
    assert f"# {resolver(text).resolved_text}\n" in readme


def test_the_bundled_models_are_within_their_sizes():
    for name, megabytes in (("default", 35), ("fast", 25)):
        files = list((ROOT / "src" / "spanlink" / "bundled" / name).iterdir())
        assert 10**6 < sum(file.stat().st_size for file in files) <= megabytes * 10**6
