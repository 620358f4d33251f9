"""What format version 1 stored must open, and predict the same, in every later release."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from spanlink.formats import read_documents
from spanlink.inference import load_model
from support import ROOT

STORED = ROOT / "tests" / "stored" / "v1"


@pytest.mark.parametrize("name", ["mba", "c2f", "scorer", "static_scorer", "heuristic"])
def test_a_model_folder_predicts_as_it_did(name):
    expected = read_documents(STORED / name / "predictions" / "dev.jsonl")
    model = load_model(STORED / name / "model")
    assert any(document.clusters for document in expected)
    assert [model.predict(document.with_clusters([])) for document in expected] == expected


def test_a_run_folder_resumes_from_its_checkpoints(spanlink, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "mba" / "model")
    result = spanlink("train", *json.loads((STORED / "mba-overrides.json").read_text()))
    assert (result.status, "joint: resuming" in result.err) == (0, True)
    weights = (load_file(root / "mba/model/weights.safetensors") for root in (tmp_path, STORED))
    torch.testing.assert_close(*weights)
