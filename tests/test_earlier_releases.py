"""Folders that earlier releases write, with their bundled models, open in this one.

The releases come from git's history, and run here on tiny data.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from spanlink import SpanlinkError
from spanlink.corpora import load_split
from spanlink.formats import read_documents, write_documents
from spanlink.inference import load_model
from spanlink.training import MBAModule
from support import ROOT

pytestmark = [
    pytest.mark.usefixtures("shared_cache"),
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs git's history"),
    pytest.mark.xdist_group("earlier releases"),
]

COMMON = ["data=files", "data.train=two.jsonl", "data.dev=two.jsonl", "logger.mode=disabled"]
COMMON += ["trainer.precision=32-true", "stages.warm_up.epochs=0", "stages.joint.epochs=1"]
RUNS = {
    "tuned": ["experiment=fine_tune", "init_from=fast"],
    "lora": ["experiment=fine_tune", "init_from=fast", "encoder.lora.rank=2"],
    "borrowed": ["experiment=distil", "teacher=null", "weights_from=fast"],
    "student": ["experiment=sample", "encoder.name=encoder", "encoder.trained_layers=1"],
}
RUNS["borrowed"] += ["model.losses.warm_up.imitation=0", "model.losses.joint.imitation=0"]
RUNS["student"] += ["teacher=fast", "+model.losses.joint.imitation=1", "stages.joint.epochs=2"]
RUNS["sweep"] = ["-m", "seed=0,1", *RUNS["student"][:3]]
RUNS["pronouns"] = ["model=mention_scorer", "model.candidates.setting=gold-two-mention"]
RUNS["pronouns"] += ["model.attention_features=null", "encoder.name=encoder"]
RUNS["pronouns"] += ["data.train=rows.jsonl", "data.dev=rows.jsonl"]
RUNS["raw"] = [*RUNS["student"][:3], "data.train=raw.jsonl", "data.dev=raw.jsonl"]
# spaCy keeps "a/c" and "e-mail@x.org" whole.
RAW = {"text": "Ida wrote of her a/c to e-mail@x.org.", "clusters": [[[0, 3], [13, 16]]]}
WRITTEN_BY = {"880ddf5": ["tuned", "student"], "49e6108": list(RUNS)}
# The student stops as its second epoch begins.
PROGRAM = """
import json, sys
from pytorch_lightning.trainer import call
from spanlink.cli.main import main

def stop(trainer, name, *arguments, **options):
    if name == "on_train_epoch_start" and trainer.current_epoch == 1:
        raise KeyboardInterrupt
    return call_hooks(trainer, name, *arguments, **options)

call_hooks, call._call_callback_hooks = call._call_callback_hooks, stop
for words in json.loads(sys.argv[1]):
    assert main(words) in (0, 130)
"""


def command(run):
    common = [word for word in COMMON if run != "pronouns" or "warm_up" not in word]
    return ["train", *common, *RUNS[run], f"run_dir={run}"]


@pytest.fixture(scope="module")
def written(tmp_path_factory, two_documents, encoders, session_cache):
    """For a commit, a folder with its package as `old`, and with the runs that it wrote."""
    folders = {}

    def folder_of(commit):
        if commit not in folders:
            folder = tmp_path_factory.mktemp(commit)
            archive = subprocess.check_output(["git", "archive", commit, "src", "conf"], cwd=ROOT)
            (old := folder / "old").mkdir()
            subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
            shutil.move(old / "conf", old / "src/spanlink")
            # Its own metadata hides this release's entry points from spaCy.
            (metadata := old / "src/spanlink-0.1.0.dist-info").mkdir()
            (metadata / "METADATA").write_text("Name: spanlink\nVersion: 0.1.0\n")
            shutil.copy(two_documents, folder / "two.jsonl")
            write_documents(load_split("sample", "dev", task="pronouns"), folder / "rows.jsonl")
            (folder / "raw.jsonl").write_text(json.dumps(RAW))
            shutil.copytree(encoders["bert"], folder / "encoder")
            variables = {"PYTHONPATH": str(old / "src"), "XDG_CACHE_HOME": str(folder / "cache")}
            commands = json.dumps(list(map(command, WRITTEN_BY[commit])))
            subprocess.run(
                [sys.executable, "-c", PROGRAM, commands],
                cwd=folder,
                env=os.environ | variables,
                check=True,
            )
            folders[commit] = folder
        return folders[commit]

    return folder_of


@pytest.fixture
def copy_of(written):
    """Copy a run into the working folder, and give the path of the release that wrote it."""

    def copy(commit, run):
        folder = written(commit)
        for data in folder.glob("*.jsonl"):
            shutil.copy(data, ".")
        for name in (run, "encoder"):
            shutil.copytree(folder / name, name)
        return folder / "old"

    return copy


def weights_of(run):
    return {name: weight.clone() for name, weight in load_model(run).state_dict().items()}


@pytest.mark.parametrize("commit", WRITTEN_BY)
def test_a_fine_tuned_run_resumes_as_it_is(spanlink, copy_of, commit):
    old, expected = copy_of(commit, "tuned"), weights_of("tuned")
    assert "needs no upgrade" in spanlink("upgrade", "tuned", "--from", old).err
    shutil.rmtree("tuned/model")
    result = spanlink("train", "run_dir=tuned")
    assert result.status == 0, result.err
    torch.testing.assert_close(weights_of("tuned"), expected)
    assert "trained on" in spanlink("evaluate", "tuned", "two.jsonl").err


def test_the_same_command_resumes_it_too_and_its_checkpoint_loads(spanlink, copy_of):
    _, expected = copy_of("49e6108", "tuned"), weights_of("tuned")
    MBAModule.load_from_checkpoint("tuned/checkpoints/best.ckpt").export("exported")
    torch.testing.assert_close(weights_of("exported"), expected)
    assert "resuming from" in spanlink(*command("tuned")).err


def test_a_sweep_skips_its_runs_and_takes_a_further_seed(spanlink, copy_of):
    copy_of("49e6108", "sweep")
    result = spanlink(*command("sweep"), "seed=0,1,2")
    assert result.err.count("Skipping") == 2
    assert "| mba | 3 |" in spanlink("report", "sweep").out


def test_a_pronoun_system_keeps_the_rule_that_it_learned_under(spanlink, copy_of):
    copy_of("49e6108", "pronouns")
    result = spanlink(*command("pronouns"))
    assert "resuming from" in result.err
    assert "by the alias rule" in result.out


def test_a_run_on_raw_text_keeps_the_words_that_it_began_with(spanlink, copy_of):
    copy_of("49e6108", "raw")
    (stored,), (today,) = map(read_documents, ("raw/predictions/dev.jsonl", "raw.jsonl"))
    assert stored.words != today.words
    for _ in ("as it was written", "as this release writes it back"):
        assert "resuming from" in spanlink(*command("raw")).err
    assert spanlink(*command("raw"), "run_dir=new").status == 0
    assert read_documents("new/predictions/dev.jsonl")[0].words == today.words
    assert "other data) | 1 |" in spanlink("report", "raw", "new").out


@pytest.mark.parametrize("run", ["lora", "borrowed"])
def test_frozen_weights_of_a_bundled_parent_come_by_an_upgrade(spanlink, copy_of, run):
    old, expected = copy_of("49e6108", run), weights_of(run)
    assert "spanlink upgrade FOLDER --from OLD" in spanlink(*command(run)).err
    with pytest.raises(SpanlinkError, match="spanlink upgrade"):
        MBAModule.load_from_checkpoint(f"{run}/checkpoints/best.ckpt")

    assert "now stands alone" in spanlink("upgrade", run, "--from", old).err
    MBAModule.load_from_checkpoint(f"{run}/checkpoints/best.ckpt").export("exported")
    torch.testing.assert_close(weights_of("exported"), expected)
    assert spanlink(*command(run)).status == 0
    torch.testing.assert_close(weights_of(run), expected)
    assert "needs no upgrade" in spanlink("upgrade", run, "--from", old).err


@pytest.mark.parametrize("commit", WRITTEN_BY)
def test_an_unfinished_student_gets_its_teacher_by_an_upgrade(spanlink, copy_of, commit):
    old = copy_of(commit, "student")
    assert "spanlink upgrade FOLDER --from OLD" in spanlink("train", "run_dir=student").err
    assert spanlink("upgrade", "student", "--from", old).status == 0
    result = spanlink("train", "run_dir=student")
    assert result.status == 0, result.err
    assert "joint 2/2" in result.err
    assert "joint 1/2" not in result.err


def test_another_release_is_refused_and_nothing_changes(spanlink, copy_of, written):
    copy_of("49e6108", "lora")
    before = Path("lora/checkpoints/best.ckpt").read_bytes()
    result = spanlink("upgrade", "lora", "--from", written("880ddf5") / "old")
    assert "does not hold fast_v3" in result.err
    assert Path("lora/checkpoints/best.ckpt").read_bytes() == before


def test_make_upgrades_a_folder_with_a_base(spanlink, tmp_path):
    shutil.copytree(ROOT / "tests/stored/v5/mba", "my model")
    assert "spanlink upgrade" in spanlink("evaluate", "my model", "sample").err
    variables = [
        f"BIN={Path(sys.executable).parent}",
        "READY=",
        f"FOLDER={tmp_path}/my model/model",
    ]
    subprocess.run(["make", "-C", ROOT, "upgrade", *variables], check=True)
    expected, model = read_documents("my model/predictions/dev.jsonl"), load_model("my model")
    assert [model.predict(document.with_clusters([])) for document in expected] == expected
