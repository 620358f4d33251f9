from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from spanlink import SpanlinkError
from spanlink.corpora import CORPORA, SPLITS, load_split
from spanlink.encoders.pretrained import load_tokenizer, vocabulary_of
from spanlink.formats import write_documents
from spanlink.pipeline.segmenter import Segmenter
from spanlink.store.stage import Stage
from spanlink.training import CorefDataModule, build
from support import DATA, config_for, document, needs

STAGE = Stage(name="joint", epochs=1, losses={"cluster": 1}, encoder_lr=1, task_lr=1)


@pytest.fixture
def data_for(encoders):
    def serve(**changes):
        data = CorefDataModule("sample")
        tokenizer = load_tokenizer(encoders["bert"])
        segment = Segmenter(vocabulary_of(tokenizer), segment_length=24, speaker_names=False)
        data.serve(SimpleNamespace(stage=replace(STAGE, **changes), segment=segment))
        return data

    return serve


def words_in(loader):
    examples = (example for batch in loader for example in batch)
    return [(e.document.id, w) for e in examples for s in e.segments for w in range(*s.words)]


def all_words(documents):
    return [(found.id, word) for found in documents for word in range(len(found.words))]


def test_long_documents_are_split_aloud_for_training_and_never_for_scoring(data_for, caplog):
    data = data_for(max_segments=2)
    with caplog.at_level("INFO"):
        loader = data.train_dataloader()
    assert "split into" in caplog.text
    assert max(len(example.segments) for (example,) in loader) == 2
    assert sorted(words_in(loader)) == sorted(all_words(data.documents["train"]))
    assert [found for batch in data.val_dataloader() for found in batch] == data.documents["dev"]


def test_each_epoch_draws_its_own_repeatable_share(data_for):
    loader = data_for(fraction=0.5).train_dataloader()
    first = words_in(loader)
    assert (len(loader), words_in(loader)) == (10, first)
    loader.sampler.set_epoch(1)
    assert words_in(loader) != first


def test_random_crops_join_what_fixed_pieces_always_part(data_for):
    def neighbours_read(**changes):
        loader, pairs = data_for(max_segments=2, **changes).train_dataloader(), set()
        for epoch in range(20):
            loader.sampler.set_epoch(epoch)
            pairs |= {(e.document.id, *(s.words for s in e.segments)) for (e,) in loader}
        assert words_in(loader) == words_in(loader)
        return {pair for pair in pairs if len(pair) == 3}

    fixed, drawn = neighbours_read(), neighbours_read(random_crops=True)
    assert len(drawn) > 1.8 * len(fixed)
    assert all(first.end == second.start for _, first, second in drawn)


def test_a_corpus_without_labels_is_refused():
    write_documents([document("a b")], "bare.jsonl")
    with pytest.raises(SpanlinkError, match="labels no mentions"):
        CorefDataModule("files", train="bare.jsonl", dev="bare.jsonl").prepare_data()


def test_no_novel_is_read_whose_opening_is_scored(monkeypatch):
    books = [document("a b", [(0, 1), (1, 2)], id=name) for name in ("1_kept", "2_scored")]
    monkeypatch.setitem(CORPORA, "novels", lambda split: books)
    write_documents([replace(books[1], id="2_scored_brat")], "dev.jsonl")
    data = CorefDataModule("files", train="dev.jsonl", dev="dev.jsonl", unlabelled=["novels"])
    assert [found.id for found in data.unlabelled["novels"]] == ["1_kept"]


@needs(DATA / "litbank")
def test_further_litbank_text_comes_from_the_runs_own_fold(monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    data = CorefDataModule("litbank", fold=3, others=["litbank"], unlabelled=["litbank"])
    read = {found.id for found in (*data.others["litbank"], *data.unlabelled["litbank"])}
    assert len(read) == 80
    assert not read & {found.id for split in ("dev", "test") for found in data.documents[split]}


def test_gap_rows_teach_a_clustering_model_only_how_their_mentions_link(quick):
    write_documents(load_split("sample", "train", task="pronouns")[:3], "rows.tsv")
    _, data = build([*quick, "data.train=rows.tsv", "data.dev=rows.tsv"])
    examples = [example for batch in data.train_dataloader() for example in batch]
    assert [example.is_partly_marked for example in examples] == [True] * 3
    assert [sum(map(len, example.document.clusters)) for example in examples] == [3] * 3


def test_a_list_of_files_may_hold_any_characters(quick):
    config = config_for(*quick, "data.train=[data/zoë.jsonl, my (1).jsonl,'a,b.jsonl']")
    assert config["data"]["train"] == ["data/zoë.jsonl", "my (1).jsonl", "a,b.jsonl"]


def test_evaluate_finds_a_corpus_where_the_run_had_it(spanlink, quick):
    for split, own in zip(SPLITS, load_split("sample", "train"), strict=False):
        write_documents([own], f"mine/{split}/a.gold_conll")
    overrides = [override for override in quick if not override.startswith("data")]
    assert spanlink("train", *overrides, "data=conll2012", "data.path=mine").status == 0
    assert spanlink("evaluate", "run", "conll2012").status == 0


def test_a_run_and_its_report_take_an_encoding(spanlink, quick):
    Path("a.jsonl").write_text(
        '{"tokens": ["Zoë", "she"], "clusters": [[[0, 0], [1, 1]]]}', "cp1252"
    )
    overrides = [*quick, "data.train=a.jsonl", "data.dev=a.jsonl"]
    assert "--encoding" in spanlink("train", *overrides).err
    assert spanlink("train", *overrides, "--encoding", "cp1252").status == 0
    config = Path("run/config.yaml")  # as a release that guessed the encoding left it
    config.write_text(config.read_text().replace("cp1252", "null"))
    assert spanlink("report", "run", "--encoding", "cp1252").status == 0
    assert "resuming" in spanlink("train", *overrides, "--encoding", "cp1252").err
