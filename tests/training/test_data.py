from dataclasses import replace

import pytest

from spanlink import SpanlinkError
from spanlink.encoding.pretrained import load_tokenizer
from spanlink.encoding.segmenter import Segmenter
from spanlink.formats import write_documents
from spanlink.training import CorefDataModule
from spanlink.training.stage import Stage, rate_factor
from support import document

STAGE = Stage(name="joint", epochs=1, losses={"cluster": 1}, encoder_lr=1, task_lr=1)


@pytest.fixture
def data(encoders):
    data = CorefDataModule("sample")
    tokenizer = load_tokenizer(encoders["bert"])
    data.segment_with(Segmenter(tokenizer, segment_length=24, speaker_names=False))
    return data


def words_in(loader):
    examples = (example for batch in loader for example in batch)
    return [(e.document.id, w) for e in examples for s in e.segments for w in range(*s.words)]


def all_words(documents):
    return [(found.id, word) for found in documents for word in range(len(found.words))]


def test_long_documents_are_split_aloud_for_training_and_never_for_scoring(data, caplog):
    data.begin_stage(replace(STAGE, max_segments=2))
    with caplog.at_level("INFO"):
        loader = data.train_dataloader()
    assert "split into" in caplog.text
    assert max(len(example.segments) for (example,) in loader) == 2
    assert sorted(words_in(loader)) == sorted(all_words(data.documents["train"]))
    assert sum(map(len, data.val_dataloader())) == len(data.documents["dev"])
    assert words_in(data.val_dataloader()) == all_words(data.documents["dev"])


def test_each_epoch_draws_its_own_repeatable_share(data):
    data.begin_stage(replace(STAGE, fraction=0.5))
    loader = data.train_dataloader()
    first = words_in(loader)
    assert (len(loader), words_in(loader)) == (10, first)
    loader.sampler.set_epoch(1)
    assert words_in(loader) != first


def test_a_corpus_without_labels_is_refused():
    write_documents([document("a b")], "bare.jsonl")
    with pytest.raises(SpanlinkError, match="labels no mentions"):
        CorefDataModule("files", train="bare.jsonl", dev="bare.jsonl")


def test_rates_rise_then_fall():
    assert [rate_factor(step, 100) for step in (0, 9, 55, 100)] == [0.1, 1, 0.5, 0]
