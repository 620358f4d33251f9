"""A run is never taken for another."""

import shutil
from pathlib import Path

import pytest
import torch

from spanlink.formats import read_documents, write_documents


@pytest.fixture
def local(quick, two_documents, encoders, monkeypatch):
    """Overrides whose paths are all relative to the folder `project`, which is entered."""
    shutil.copytree(encoders["bert"], "project/encoder")
    shutil.copy(two_documents, "project/mine.jsonl")
    monkeypatch.chdir("project")
    return [*quick, "data.train=mine.jsonl", "data.dev=mine.jsonl", "encoder.name=encoder"]


def test_changed_data_is_refused_by_resume_by_a_sweep_and_by_report(spanlink, local):
    spanlink("train", *local, "-m")
    (folder,) = (path.parent for path in Path("run").glob("*/config.yaml"))
    one, other = read_documents("mine.jsonl")
    write_documents([one.with_clusters(one.clusters[1:]), other], "mine.jsonl")
    for more in ("-m", f"run_dir={folder}"):
        assert "other data; changed: train, dev" in spanlink("train", *local, more).err
    assert "scored on another dev split" in spanlink("report", "run").err


def test_a_run_resumes_and_is_reported_from_elsewhere_and_after_a_move(
    spanlink, local, monkeypatch
):
    spanlink("train", *local)
    monkeypatch.chdir("..")
    assert spanlink("report", "project/run").status == 0
    Path("project").rename("moved")
    assert spanlink("report", "moved/run").status == 0
    Path("moved/mine.jsonl").rename("renamed.jsonl")
    paths = ["data.train=renamed.jsonl", "data.dev=renamed.jsonl", "encoder.name=moved/encoder"]
    assert "joint: resuming" in spanlink("train", *local, *paths, "run_dir=moved/run").err


def test_trainer_settings_count_if_they_change_the_result(spanlink, quick):
    sweep = spanlink("train", *quick, "-m", "+trainer.accumulate_grad_batches=1,2")
    assert sweep.err.count("Training mba") == 2
    report = spanlink("report", "run").out
    assert "| mba | 1 |" in report
    assert r"(trainer.accumulate\_grad\_batches=" in report
    assert "Skipping" in spanlink("train", *quick, "-m", "trainer.log_every_n_steps=3").err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("trainer.precision=bf16-mixed", "was 32-true, is now bf16-mixed"),
        ("+trainer.limit_train_batches=1", "was None, is now 1"),
        ("+model.losses.joint.alignment=1", "stages.joint.losses.alignment: was 0, is now 1"),
        ("optimizer.weight_decay=0.1", "optimizer.weight_decay"),
    ],
)
def test_a_changed_or_added_setting_is_refused(spanlink, quick, tiny_model, override, message):
    shutil.copytree(tiny_model.parent, "run")
    assert message in spanlink("train", *quick, override).err


def test_a_stage_that_stopped_early_stays_stopped(spanlink, quick):
    stopping = ["callbacks=early_stopping", "callbacks.early_stopping.min_delta=101"]
    stopping += ["callbacks.early_stopping.patience=1", "stages.joint.epochs=9"]
    for _ in ("trained", "resumed"):
        assert spanlink("train", *quick, *stopping).status == 0
        assert torch.load("run/checkpoints/last-joint.ckpt")["global_step"] == 2 * 2


def test_runs_on_other_training_data_are_not_averaged_as_seeds(spanlink, local, two_documents):
    spanlink("train", *local, f"data.dev={two_documents}")
    write_documents(read_documents(two_documents)[:1], "mine.jsonl")
    spanlink("train", *local, f"data.dev={two_documents}", "seed=1", "run_dir=later")
    assert "| mba (other data) | 1 |" in spanlink("report", "run", "later").out
