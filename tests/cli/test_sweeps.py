import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from spanlink.cli.configs import for_each_config
from spanlink.training import ClusteringModule
from support import ROOT


def jobs_of(table, *overrides):
    configs = []
    sweep = [f"+sweep=table{table}", *overrides]
    for_each_config(sweep, configs.append, multirun=True, config_dir=ROOT / "experiments")
    return configs


def test_table_1_has_the_papers_nine_rows():
    rows = {
        (job["model"]["name"], "lstm" if job["encoder"]["lstm_layers"] else job["encoder"]["name"])
        for job in jobs_of(1, "data=conll2012")
    }
    bert, spanbert = "google-bert/bert-base-cased", "SpanBERT/spanbert-base-cased"
    assert rows == {
        *((model, "lstm") for model in ("e2e", "e2e_md", "c2f", "c2f_rl")),
        *((model, bert) for model in ("c2f", "entity_equalization")),
        *((model, spanbert) for model in ("c2f", "corefqa", "mba")),
    }


def test_tables_share_their_runs():
    first, second, fourth, fifth = (
        {job["run_dir"] for job in jobs_of(table)} for table in (1, 2, 4, 5)
    )
    assert second | fifth < first
    assert (len(fourth), len(fourth & first)) == (7, 1)


def test_seeds_and_folds_get_folders_of_their_own_in_one_wandb_group():
    jobs = jobs_of(5, "data=litbank", "+row=mba", "seed=0,1", "data.fold=0,9")
    assert (
        len({job["run_dir"] for job in jobs}) == len({job["logger"]["name"] for job in jobs}) == 4
    )
    assert {job["logger"]["group"] for job in jobs} == {"paper-litbank"}


def test_a_second_sweep_runs_only_the_job_that_crashed(spanlink, quick, monkeypatch):
    build = ClusteringModule.build.__func__

    def crash_at_seed_0(cls, config, train):
        return build(cls, config, train) if config["seed"] else 1 / 0

    with monkeypatch.context() as patch:
        patch.setattr(ClusteringModule, "build", classmethod(crash_at_seed_0))
        first = spanlink("train", *quick, "-m", "seed=0,1")
    assert first.status == 1
    assert "seed=0: ZeroDivisionError" in first.err

    second = spanlink("train", *quick, "-m", "seed=0,1")
    assert (second.status, second.err.count("Training mba")) == (0, 1)
    assert "Skipping run/1" in second.err
    assert "another config" in spanlink("train", *quick, "-m", "seed=0,2").err


def test_a_finished_job_is_taken_up_again_for_a_zero_shot_corpus(spanlink, quick):
    spanlink("train", *quick, "-m")
    result = spanlink("train", *quick, "-m", "zero_shot=sample")
    assert "joint 1/2" not in result.err
    assert "mba on sample, test split" in result.out
    assert "sample-test" in json.loads(Path("run/0/metrics.json").read_text())


@pytest.mark.skipif(sys.platform == "win32", reason="submitit needs POSIX signals")
def test_submitits_local_executor_runs_a_sweep_and_names_its_failure(quick):
    overrides = [o for o in quick if not o.startswith("experiment")]
    overrides += ["hydra/launcher=submitit_local", "encoder.dropped_layers=9,0"]
    result = subprocess.run(
        [sys.executable, "-m", "spanlink", "train", "-m", *overrides],
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 of the sweep's jobs failed" in result.stderr
    assert "encoder.dropped_layers is 9" in result.stderr
    assert Path("run/.submitit").is_dir()
    assert Path("run/1/metrics.json").is_file()
    assert yaml.safe_load(Path("run/1/config.yaml").read_text())["encoder"]["standardise"]
