"""Checkpoints and runs refer to nothing but the pretrained encoder."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from spanlink import SpanlinkError
from spanlink.inference import load_model
from spanlink.training import MBAModule


@pytest.fixture
def student(quick, tiny_model):
    """Overrides for a run that has a parent and a teacher."""
    for name in ("parent", "teacher"):
        shutil.copytree(tiny_model, name)
    return [*quick, "teacher=teacher", "+model.losses.joint.imitation=1", "encoder.lora.rank=2"]


def weights_of(source):
    return {name: weight.clone() for name, weight in load_model(source).state_dict().items()}


def change_weights(path):
    save_file(
        {name: weight + 0.1 for name, weight in load_file(path).items()}, path, {"format": "pt"}
    )


@pytest.mark.parametrize("key", ["init_from", "weights_from"])
def test_a_lora_checkpoint_and_its_run_outlive_their_parent_and_teacher(spanlink, student, key):
    assert spanlink("train", *student, f"{key}=parent").status == 0
    expected = weights_of("run")
    for name in ("parent", "teacher", "run/model"):
        shutil.rmtree(name)
    MBAModule.load_from_checkpoint("run/checkpoints/best.ckpt").export("exported")
    torch.testing.assert_close(weights_of("exported"), expected, atol=0, rtol=0)
    result = spanlink("train", *student, f"{key}=parent")
    assert result.status == 0, result.err
    torch.testing.assert_close(weights_of("run"), expected, atol=0, rtol=0)

    stored = torch.load("run/checkpoints/best.ckpt", weights_only=True)["state_dict"]
    assert any("layer.2.output.dense.base_layer" in name for name in stored)
    assert not any("layer.1." in name or "word_embeddings" in name for name in stored)


@pytest.mark.parametrize("rank", [0, 2])
def test_below_the_top_layers_a_child_keeps_what_its_parent_learned(spanlink, quick, rank):
    assert spanlink("train", *quick, "encoder.trained_layers=3", "run_dir=parent").status == 0
    parent = weights_of("parent")
    child = [o for o in quick if "trained_layers" not in o]
    child += ["init_from=parent", "top_layers=1", f"encoder.lora.rank={rank}"]
    assert spanlink("train", *child).status == 0
    shutil.rmtree("parent")
    assert "resuming from" in spanlink("train", *child).err
    MBAModule.load_from_checkpoint("run/checkpoints/last-joint.ckpt").export("last")
    assert spanlink("export", "last", "compact", "--compact").status == 0
    for weights in map(weights_of, ("last", "compact")):
        for layer, is_kept in enumerate([True, True, False]):
            name = f"encoder.transformer.encoder.layer.{layer}.output.dense.weight"
            assert weights[name].allclose(parent[name], atol=1e-5) == is_kept


def test_a_parent_that_has_changed_changes_no_checkpoint(spanlink, student):
    assert spanlink("train", *student, "init_from=parent").status == 0
    change_weights("parent/weights.safetensors")
    MBAModule.load_from_checkpoint("run/checkpoints/best.ckpt").export("exported")
    torch.testing.assert_close(weights_of("exported"), weights_of("run"), atol=0, rtol=0)


def test_the_same_command_resumes_once_the_parent_has_another_shape(spanlink, student):
    assert spanlink("train", *student, "init_from=parent").status == 0
    spec = Path("parent/model.json")
    spec.write_text(spec.read_text().replace('"trained_layers": 1', '"trained_layers": 2'))
    assert "resuming from" in spanlink("train", *student, "init_from=parent").err
    assert "keeps its own, 2" in spanlink("train", *student, "init_from=parent", "run_dir=new").err


def test_a_parent_whose_encoder_is_gone_is_stored_whole(spanlink, quick, encoders):
    shutil.copytree(encoders["bert"], "encoder")
    assert spanlink("train", *quick, "encoder.name=encoder", "run_dir=parent").status == 0
    shutil.rmtree("encoder")
    assert spanlink("train", *quick, "encoder.name=encoder", "init_from=parent").status == 0
    shutil.rmtree("parent")
    MBAModule.load_from_checkpoint("run/checkpoints/best.ckpt").export("exported")
    torch.testing.assert_close(weights_of("exported"), weights_of("run"), atol=0, rtol=0)


def test_another_teacher_is_refused_on_resuming(spanlink, student):
    assert spanlink("train", *student).status == 0
    Path("run/checkpoints/last-joint.ckpt").unlink()
    change_weights("teacher/weights.safetensors")
    assert "began with another teacher" in spanlink("train", *student).err


def test_other_pretrained_weights_are_refused(spanlink, quick, encoders):
    shutil.copytree(encoders["bert"], "encoder")
    assert spanlink("train", *quick, "encoder.name=encoder").status == 0
    change_weights("encoder/model.safetensors")
    with pytest.raises(SpanlinkError, match="pretrained weights have changed"):
        MBAModule.load_from_checkpoint("run/checkpoints/best.ckpt")


def test_its_folder_alone_resumes_a_run(spanlink, quick):
    assert spanlink("train", *quick).status == 0
    result = spanlink("train", "run_dir=run", "zero_shot=sample")
    assert "resuming from" in result.err
    assert Path("run/predictions/sample-test.jsonl").is_file()
