"""A model knows its training documents, and no score on them is given by default."""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from spanlink.corpora import load_split
from spanlink.formats import read_documents, write_documents
from spanlink.store.model_folders import open_model_folder
from spanlink.store.seen import hashes_of
from spanlink.training import MBAModule
from support import DATA, needs


@cache
def bundled_training_documents():
    return hashes_of(d for c in ("ontogum", "litbank", "gap") for d in load_split(c, "train"))


@pytest.fixture
def seen(two_documents):
    """One of `tiny_model`'s training documents, in another format and under another id."""
    write_documents([replace(read_documents(two_documents)[0], id="other")], "seen.conll")
    return "seen.conll"


@pytest.fixture
def on_other_data(quick):
    documents = load_split("sample", "train")
    write_documents(documents[2:4], "train.jsonl")
    write_documents(documents[4:5], "dev.jsonl")
    return [*quick, "data.train=train.jsonl", "data.dev=dev.jsonl"]


@pytest.mark.parametrize("form", [[], ["--compact"], ["--onnx"]])
def test_every_form_of_a_model_refuses_its_training_documents(spanlink, tiny_model, seen, form):
    assert spanlink("export", tiny_model, "m", *form).status == 0
    assert "trained on 1 of these 1 documents" in spanlink("evaluate", "m", seen).err
    assert spanlink("evaluate", "m", seen, "--allow-seen").status == 0


def test_the_train_split_and_a_runs_own_dev_split_are_scored(spanlink, tiny_model, two_documents):
    assert spanlink("evaluate", tiny_model, "sample", "--split", "train").status == 0
    result = spanlink("evaluate", tiny_model, two_documents)
    assert result.status == 0
    assert "trained on 2 of these 2" in result.err


def test_a_checkpoint_remembers(spanlink, tiny_model, seen):
    MBAModule.load_from_checkpoint(tiny_model.parent / "checkpoints/best.ckpt").export("m")
    assert "trained on" in spanlink("evaluate", "m", seen).err


@pytest.mark.parametrize("key", ["init_from", "weights_from", "teacher"])
def test_a_parents_and_a_teachers_documents_count(spanlink, on_other_data, tiny_model, seen, key):
    overrides = [*on_other_data, f"{key}={tiny_model}"]
    if key == "teacher":
        overrides.append("+model.losses.joint.imitation=1")
    assert "trains on 1 of the 1 test" in spanlink("train", *overrides, f"data.test={seen}").err
    assert not Path("run").exists()
    assert spanlink("train", *overrides, f"data.test={seen}", "allow_seen=true").status == 0
    shutil.move("run/model", "m")
    for data in (seen, "train.jsonl"):
        assert "trained on" in spanlink("evaluate", "m", data).err
    assert spanlink("evaluate", "m", "dev.jsonl").status == 0


def test_a_zero_shot_split_must_be_unseen(spanlink, quick):
    write_documents(load_split("sample", "test"), "train.jsonl")
    result = spanlink("train", *quick, "data.train=train.jsonl", "zero_shot=sample")
    assert "sample-test documents" in result.err
    assert result.status == 1


@needs(DATA)
@pytest.mark.parametrize("model", ["large", "default", "fast"])
def test_a_bundled_model_knows_its_corpora(spanlink, monkeypatch, model):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    assert f"{model} was trained on" in spanlink("evaluate", model, "litbank", "--fold", "3").err
    books = hashes_of(load_split("novels", "train"))  # whose casts teach a merger
    assert open_model_folder(model).seen - books == bundled_training_documents()


@needs(DATA)
def test_the_litbank_recipe_refuses_another_fold(spanlink, monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", str(DATA))
    result = spanlink("train", "experiment=litbank_best", "data.fold=3", "logger.mode=disabled")
    assert "its parent or its teacher trains on" in result.err


def test_a_record_holds_its_models_hash(spanlink, tiny_model):
    spanlink("evaluate", tiny_model, "sample", "--record", "r.json")
    hashes = json.loads(Path("r.json").read_text())["model_hashes"]
    assert hashes == {str(tiny_model): open_model_folder(tiny_model).content_hash()}
