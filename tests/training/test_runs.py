"""Whole runs, with a tiny encoder."""

import json
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

from spanlink.corpora import load_split
from spanlink.formats import read_documents, write_documents
from spanlink.training import ClusteringModule
from support import ROOT

ABLATIONS = sorted(
    path.stem for path in (ROOT / "conf" / "ablation").iterdir() if "as_printed_" not in path.stem
)
UNLIKE_A_QUICK_RUN = {"additive_features", "bert", "longer", "no_link_bias", "none"}


def read(path):
    return json.loads(Path(path).read_text())


def last_weights(run):
    return torch.load(f"{run}/checkpoints/last-joint.ckpt")["state_dict"]


def weights(run):
    return load_file(f"{run}/model/weights.safetensors")


@pytest.mark.parametrize("ablation", sorted({*ABLATIONS} - UNLIKE_A_QUICK_RUN))
def test_each_ablation_trains_and_changes_the_result(spanlink, quick, ablation):
    spanlink("train", *quick)
    quick = [
        override for override in quick if ablation != "no_warm_up" or "warm_up" not in override
    ]
    assert spanlink("train", *quick, f"ablation={ablation}", "run_dir=ablated").status == 0
    name = "model.network.span_scorer.output.weight"
    assert not last_weights("run")[name].equal(last_weights("ablated")[name])


def test_each_stage_has_its_own_rates_and_frozen_weights_stay_out(spanlink, quick):
    spanlink("train", *quick, "stages.warm_up.task_lr=0.004", "stages.joint.encoder_lr=0.0003")
    for stage, rates in (("warm_up", [1e-4, 0.004]), ("joint", [0.0003, 1e-3])):
        checkpoint = torch.load(f"run/checkpoints/last-{stage}.ckpt", weights_only=True)
        assert checkpoint["lr_schedulers"][0]["base_lrs"] == rates
        assert not any("word_embeddings" in name for name in checkpoint["state_dict"])


def test_the_best_epoch_is_exported_not_the_last(spanlink, quick, monkeypatch):
    finish = ClusteringModule.on_validation_epoch_end

    def peak_at_joint_1(module):
        finish(module)
        module.evaluation.scores["conll"] = (module.stage.name, module.current_epoch) == (
            "joint",
            0,
        )

    monkeypatch.setattr(ClusteringModule, "on_validation_epoch_end", peak_at_joint_1)
    spanlink("train", *quick)
    assert read("run/details.json")["best"] == {"stage": "joint", "epoch": 1}
    exported = weights("run")["network.head_aligner.compatibility"]
    best, last = (
        torch.load(f"run/checkpoints/{name}.ckpt")["state_dict"][
            "model.network.head_aligner.compatibility"
        ]
        for name in ("best", "last-joint")
    )
    assert exported.equal(best)
    assert not exported.equal(last)


def test_a_folder_is_kept_from_other_runs(spanlink, quick, tmp_path):
    spanlink("train", *quick)
    assert "seed: was 0, is now 1" in spanlink("train", *quick, "seed=1").err
    with FileLock("run/.lock"):
        assert "another run is using" in spanlink("train", *quick).err
    assert "not empty" in spanlink("train", *quick, f"run_dir={tmp_path}").err


def test_a_loss_that_is_not_finite_names_the_document(spanlink, quick):
    result = spanlink("train", *quick, "stages.warm_up.task_lr=1e30")
    assert result.status == 1
    assert any(f"not finite on document {name}" in result.err for name in ("lighthouse", "bridge"))


def test_singletons_are_predicted_if_the_corpus_marks_them(spanlink, quick, two_documents):
    spanlink("train", *quick)
    assert read("run/model/model.json")["model"]["singletons"] is False
    marked = [d.with_clusters([*d.clusters, [(2, 3)]]) for d in read_documents(two_documents)]
    write_documents(marked, "marked.jsonl")
    spanlink("train", *quick, "data.train=marked.jsonl", "run_dir=marked")
    assert read("marked/model/model.json")["model"]["singletons"] is True


def test_a_clustering_model_trains_on_gap_rows_with_a_warning(spanlink, quick):
    write_documents(load_split("sample", "dev", task="pronouns"), "rows.tsv")
    result = spanlink("train", *quick, "data.train=rows.tsv", "data.dev=rows.tsv")
    assert "teaches how they link" in result.err
    assert "Overall F1" in result.out


def test_another_corpus_joins_through_an_adapter_that_the_model_leaves_out(spanlink, quick):
    assert spanlink("train", *quick, "+stages.joint.other_corpora.sample=0.2").status == 0
    assert last_weights("run")["schemes.sample.weight"].abs().sum() > 0
    assert torch.load("run/checkpoints/last-joint.ckpt")["global_step"] == 2 * (2 + 4)
    assert not any("schemes" in name for name in weights("run"))


def test_fine_tuning_starts_from_a_model_and_holds_out_its_own_dev(spanlink, tiny_model):
    write_documents(load_split("sample", "train")[:3], "mine.jsonl")
    options = ["experiment=fine_tune", "data.train=mine.jsonl", f"init_from={tiny_model}"]
    options += ["run_dir=run", "logger.mode=disabled", "stages.joint.epochs=1", "allow_seen=true"]
    assert "is no C2F model" in spanlink("train", *options, "model=c2f").err
    before = load_file(tiny_model / "weights.safetensors")["network.span_scorer.widths"].clone()
    assert spanlink("train", *options).status == 0
    assert read("run/metrics.json")["dev"]["conll"] > 80  # only the first model has seen it
    assert not last_weights("run")["model.network.span_scorer.widths"].equal(before)
    assert load_file(tiny_model / "weights.safetensors")["network.span_scorer.widths"].equal(before)


def test_a_student_learns_from_its_teacher_what_no_label_says(
    spanlink, quick, tiny_model, two_documents, encoders
):
    labelled, unlabelled = read_documents(two_documents)
    write_documents([labelled], "labelled.jsonl")
    write_documents([unlabelled.with_clusters([])] * 30, "texts.jsonl")
    write_documents([unlabelled], "key.jsonl")
    options = ["data.train=labelled.jsonl", "data.dev=key.jsonl", f"teacher={tiny_model}"]
    options += [f"encoder.name={encoders['roberta']}", "stages.joint.unlabelled=[texts.jsonl]"]
    options += ["+model.losses.joint.imitation=1", "stages.joint.task_lr=3e-3"]
    options.append("allow_seen=true")  # only the teacher knows the key
    assert spanlink("train", *quick, *options, "stages.joint.epochs=3").status == 0
    assert read("run/metrics.json")["dev"]["conll"] > 80
    assert "to_teacher.weight" in last_weights("run")
