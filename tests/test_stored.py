"""What a release stored must open, and predict the same, in every later release."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from spanlink import Resolver
from spanlink.formats import read_documents
from spanlink.inference import load_model
from spanlink.training import MBAModule
from support import ROOT

STORED = ROOT / "tests" / "stored" / "v1"
SWEEPS, READING, SPEAKERS = (STORED.parent / name for name in ("sweeps", "reading", "speakers"))


@pytest.mark.parametrize(
    "name",
    [
        *("v1/mba", "v1/c2f", "v1/scorer", "v1/static_scorer", "v1/heuristic"),
        *("v2/mba", "v2/e2e", "v2/e2e_md", "v2/c2f_rl", "v2/entity_equalization", "v2/corefqa"),
        *("v2/mba_weighted", "v2/e2e_md_weighted", "v2/corefqa_reader", "v3/mba"),
        *("v4/mba", "v6/mba", "pruned/mba"),
    ],
)
def test_a_model_folder_predicts_as_it_did(name):
    shutil.copytree(STORED / "encoder", "encoder")  # the compact folders build on it
    expected = read_documents(STORED.parent / name / "predictions" / "dev.jsonl")
    model = load_model(STORED.parent / name / "model")
    assert any(document.clusters for document in expected)
    assert [model.predict(document.with_clusters([])) for document in expected] == expected


def test_stored_graphs_are_filled_and_predict_as_their_model_did():
    shutil.copytree(STORED / "encoder", "encoder")
    expected = read_documents(STORED.parent / "v6/mba/predictions/dev.jsonl")
    resolver = Resolver.load(STORED.parent / "v6/mba/model", precision="int8")
    assert [resolver(d).document.clusters for d in expected] == [d.clusters for d in expected]
    assert len(list(Path("cache").rglob("weights.bin"))) == 1


@pytest.mark.parametrize("name", ["v6/mba", "pruned/mba"])
def test_a_checkpoint_loads_without_the_model_that_its_run_started_from(name):
    shutil.copytree(STORED / "encoder", "encoder")
    expected = read_documents(STORED.parent / name / "predictions/dev.jsonl")
    module = MBAModule.load_from_checkpoint(STORED.parent / name / "checkpoints/best.ckpt").eval()
    assert [module.model.predict(d.with_clusters([])) for d in expected] == expected


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 2e-4), ("int8", 0.05)])
def test_reading_heads_and_a_merger_give_the_scores_that_they_gave(precision, tolerance):
    shutil.copytree(STORED / "encoder", "encoder")
    expected = json.loads((READING / "result.json").read_text())
    result = Resolver.load(READING / "model", precision=precision, singletons=True)(
        expected["text"]
    )
    assert [c.type for c in result.clusters] == [entity["type"] for entity in expected["entities"]]
    for cluster, stored in zip(result.clusters, expected["clusters"], strict=True):
        assert [(m.start, m.head) for m in cluster] == [(m["start"], m["head"]) for m in stored]
        scores = [mention["score"] for mention in stored]
        assert [mention.score for mention in cluster] == pytest.approx(scores, abs=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 2e-4), ("int8", 0.05)])
def test_a_speaker_head_gives_the_speakers_that_it_gave(precision, tolerance, monkeypatch):
    shutil.copytree(STORED / "encoder", "encoder")
    expected = json.loads((SPEAKERS / "result.json").read_text())
    resolver = Resolver.load(SPEAKERS / "model", precision=precision)
    found = resolver(expected["text"]).quotations
    assert [q.speaker.name for q in found] == [q["speaker"] for q in expected["quotations"]]
    assert all("I" in [mention.text for mention in quotation.speaker] for quotation in found)

    # The stored scores are of a choice among entities that were not yet merged.
    monkeypatch.setattr(
        "spanlink.pipeline.steps.merge_entities", lambda _, choices, *__, **___: choices
    )
    scores = [quotation.score for quotation in resolver(expected["text"]).quotations]
    assert scores == pytest.approx([q["score"] for q in expected["quotations"]], abs=tolerance)


def test_a_stored_checkpoint_keeps_its_reading_heads():
    shutil.copytree(STORED / "encoder", "encoder")
    heads = MBAModule.load_from_checkpoint(READING / "best.ckpt").model.reading
    torch.testing.assert_close(
        heads.state_dict(), load_model(READING / "model").reading.state_dict()
    )


def test_a_run_folder_resumes_from_its_checkpoints(spanlink, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "mba" / "model")
    result = spanlink("train", *json.loads((STORED / "mba-overrides.json").read_text()))
    assert (result.status, "joint: resuming" in result.err) == (0, True)
    weights = (load_file(root / "mba/model/weights.safetensors") for root in (tmp_path, STORED))
    torch.testing.assert_close(*weights)


def test_a_run_keeps_the_defaults_that_it_began_with_unless_they_are_asked_for(spanlink, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    overrides = json.loads((STORED / "mba-overrides.json").read_text())
    assert [spanlink("train", *overrides).status for _ in range(2)] == [0, 0]
    result = spanlink("train", *overrides, "model.losses.joint.boundary=0.5")
    assert "stages.joint.losses.boundary: was 0, is now 0.5" in result.err


def test_a_sweep_with_numbered_folders_resumes_and_is_reported(spanlink, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(SWEEPS / "numbered-sweep", "numbered-sweep")  # seeds 1 and 2
    Path("numbered-sweep/1/details.json").unlink()
    overrides = json.loads((SWEEPS / "overrides.json").read_text())
    result = spanlink("train", "-m", *overrides, "seed=0,1,2")
    assert (result.status, "Skipping numbered-sweep/0" in result.err) == (0, True)
    assert "resuming from numbered-sweep/1" in result.err
    assert len(list(Path("numbered-sweep").glob("*/details.json"))) == 3
    assert "| mba | 3 |" in spanlink("report", "numbered-sweep").out


def test_a_sweep_with_named_folders_resumes_and_its_checkpoint_loads(spanlink, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(SWEEPS / "named-sweep", "named-sweep")  # seed 1
    (run,) = Path("named-sweep").iterdir()
    module = MBAModule.load_from_checkpoint(run / "checkpoints" / "best.ckpt")
    torch.testing.assert_close(module.model.state_dict(), load_model(run / "model").state_dict())

    (run / "details.json").unlink()
    overrides = json.loads((SWEEPS / "overrides.json").read_text())[:-1]  # all but its run_dir
    result = spanlink("train", "-m", *overrides, "run_dir=named-sweep", "seed=1")
    assert (result.status, f"resuming from {run}" in result.err) == (0, True)
