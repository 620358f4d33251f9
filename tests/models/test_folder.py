import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from spanlink import Document, SpanlinkError
from spanlink.corpora import load_split
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.inference import load_model
from spanlink.models.clustering import ClusteringModel
from spanlink.models.storage import save_model
from spanlink.pipeline.passage import Passage
from spanlink.store.spec import EncoderSettings
from support import config_for


def untrained(encoder_name, model="mba"):
    encoder = TransformerEncoder.from_pretrained(
        EncoderSettings(name=encoder_name, dropped_layers=1, trained_layers=1, standardise=True)
    )
    encoder.standardiser.mean += 1
    settings = config_for(f"model={model}")["model"]["network"]
    return ClusteringModel(
        encoder, network=model.upper(), settings=settings, genres=["news"], singletons=True
    ).eval()


@pytest.fixture
def folder(encoders, tmp_path):
    save_model(untrained(encoders["bert"]), tmp_path / "model")
    return tmp_path / "model"


def edit(folder, change):
    content = json.loads((folder / "model.json").read_text())
    change(content)
    (folder / "model.json").write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("family", "model"), [("bert", "c2f"), ("roberta", "mba"), ("modernbert", "mba")]
)
def test_a_folder_holds_the_whole_model(encoders, tmp_path, family, model):
    original, folder = untrained(encoders[family], model), tmp_path / "model"
    save_model(original, folder)
    edit(folder, lambda content: content["model"]["encoder"]["settings"].update(name="gone"))
    found = load_split("sample", "train")[1]
    scores = (
        m(Passage.of(found, m.encoder.segment(found))).scores
        for m in (load_model(folder), original)
    )
    torch.testing.assert_close(*scores)


def test_a_document_without_words_has_no_clusters(folder):
    assert load_model(folder).predict(Document(id="empty", words=())).clusters == ()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.update(format_version=99), "model.json: has format version 99"),
        (lambda c: c.update({"class": "os.system"}), "unknown Model 'os.system'"),
        (lambda c: c["model"].update(network="Linear"), "unknown Linker 'Linear'"),
        (lambda c: c["model"].pop("genres"), "model.json: has a missing or invalid setting"),
        (lambda c: c["model"]["settings"].update(hidden_size=7), "safetensors: does not fit"),
        (lambda c: c["model"]["encoder"]["probe"].update(her=[1]), "tokenizer reads 'her' as"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(folder, change, message):
    edit(folder, change)
    with pytest.raises(SpanlinkError, match=message):
        load_model(folder)


def test_an_old_position_buffer_is_passed_over_and_a_missing_weight_is_not(folder):
    path = folder / "weights.safetensors"
    weights = {name: weight.clone() for name, weight in load_file(path).items()}
    save_file(weights | {"encoder.transformer.embeddings.position_ids": torch.arange(9)}, path)
    assert load_model(folder).state_dict().keys() == weights.keys()
    save_file(dict(list(weights.items())[1:]), path)
    with pytest.raises(SpanlinkError, match="Missing key"):
        load_model(folder)


def test_truncated_weights_are_named(folder):
    weights = folder / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(SpanlinkError, match=r"weights\.safetensors: cannot be read"):
        load_model(folder)


def test_loading_is_quiet_and_leaves_the_training_stack_and_the_seed_alone(folder):
    program = f"""
import sys, torch
from spanlink.inference import load_model
state = torch.get_rng_state()
load_model({str(folder)!r})
stack = {{"pytorch_lightning", "hydra", "wandb"}}
print(state.equal(torch.get_rng_state()), stack & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True set()\n", "")


def test_a_hub_id_is_pinned_to_a_commit(tiny_model, monkeypatch, tmp_path):
    commit = "a" * 40
    shutil.copytree(tiny_model, f"hub/models--someone--tiny/snapshots/{commit}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert load_model(f"someone/tiny@{commit}").task == "clusters"
    with pytest.raises(SpanlinkError, match="neither a folder nor"):
        load_model(f"someone/tiny@{'b' * 40}")


def test_export_needs_only_the_pinned_encoder(
    spanlink, tiny_model, encoders, monkeypatch, tmp_path
):
    commit = "a" * 40  # and no `refs/main`, as a pinned download leaves the hub's cache
    shutil.copytree(encoders["bert"], f"hub/models--someone--bert/snapshots/{commit}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert spanlink("export", tiny_model, "pinned", "--compact").status == 0
    content = json.loads(Path("pinned/model.json").read_text())
    content["model"]["encoder"]["settings"]["name"] = "someone/bert"
    content["model"]["encoder"]["revision"] = commit
    Path("pinned/model.json").write_text(json.dumps(content))
    assert spanlink("export", "pinned", "again", "--compact").status == 0
    assert commit in Path("again/model.json").read_text()
