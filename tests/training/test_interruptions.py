"""However a run stops, the same command takes it to the weights of one that never did."""

import os
import pickle
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from spanlink.cli.main import main
from spanlink.training import ClusteringModule


@pytest.fixture(scope="module")
def overrides(quick, two_documents):
    return [*quick, f"data.train=[{two_documents},{two_documents}]", "encoder.dropout=0.1"]


@pytest.fixture(scope="module")
def whole(overrides, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    assert main(["train", *overrides, f"run_dir={folder}/run", f"cache_dir={folder}/cache"]) == 0
    return folder / "run"


def assert_same_weights(run, whole):
    for read in (
        lambda folder: torch.load(f"{folder}/checkpoints/last-joint.ckpt")["state_dict"],
        lambda folder: load_file(f"{folder}/model/weights.safetensors"),
    ):
        torch.testing.assert_close(read(run), read(whole), atol=0, rtol=0)


def watch_steps(patch, at_step):
    step = ClusteringModule.training_step

    def watched(module, batch):
        at_step((module.stage.name, module.global_step))
        return step(module, batch)

    patch.setattr(ClusteringModule, "training_step", watched)


STEPS = [*(("warm_up", step) for step in range(4)), *(("joint", step) for step in range(8))]


@pytest.mark.parametrize(
    ("number", "stop"),
    [(signal.SIGINT, 1), (signal.SIGTERM, 3), (signal.SIGTERM, 6), (signal.SIGINT, 8)],
)
def test_a_signal_loses_no_step(spanlink, overrides, whole, monkeypatch, number, stop):
    taken = []

    def at_step(step):
        taken.append(step)
        if step == STEPS[stop]:
            os.kill(os.getpid(), number)

    watch_steps(monkeypatch, at_step)
    stopped = spanlink("train", *overrides)
    assert (stopped.status, taken) == (130, STEPS[: stop + 1])
    assert "run_dir=run resumes" in stopped.err
    assert (spanlink("train", *overrides).status, taken) == (0, STEPS)
    assert_same_weights("run", whole)


def test_averaged_weights_resume_and_become_the_model(spanlink, overrides, whole, monkeypatch):
    averaging = [*overrides, "callbacks=weight_averaging"]
    assert spanlink("train", *averaging, "run_dir=unbroken").status == 0
    watch_steps(monkeypatch, lambda step: step == STEPS[6] and os.kill(os.getpid(), signal.SIGINT))
    assert [spanlink("train", *averaging).status for _ in range(2)] == [130, 0]
    assert_same_weights("run", "unbroken")

    last, plain = (torch.load(f"{run}/checkpoints/last-warm_up.ckpt") for run in ("run", whole))
    torch.testing.assert_close(last["current_model_state"], plain["state_dict"], atol=0, rtol=0)
    best = torch.load("run/checkpoints/best.ckpt")
    exported = load_file("run/model/weights.safetensors")
    name = next(name for name in exported if name.endswith("span_scorer.output.weight"))
    assert torch.equal(exported[name], best["state_dict"][f"model.{name}"])
    assert not torch.equal(exported[name], best["current_model_state"][f"model.{name}"])


def test_a_kill_during_a_save(spanlink, overrides, whole):
    program = """
import os, pathlib, torch
from spanlink.cli.main import main
torch.set_num_threads(1)
write, n_saves = pathlib.Path.write_bytes, 0
def write_half_and_die(path, data):
    global n_saves
    n_saves += "last-joint" in str(path)
    if n_saves == 3:
        write(path, data[:999])
        os.kill(os.getpid(), 9)
    return write(path, data)
pathlib.Path.write_bytes = write_half_and_die
main()
"""
    command = [sys.executable, "-c", program, "train", *overrides, "checkpoint_seconds=0"]
    assert subprocess.run(command, capture_output=True).returncode == -9
    assert torch.load("run/checkpoints/last-joint.ckpt")["global_step"] == 2
    assert spanlink("train", *overrides).status == 0
    assert_same_weights("run", whole)
    assert not list(Path("run").rglob("*.part"))


@pytest.mark.parametrize("stop", [("warm_up", 2), ("joint", 5)])
def test_a_full_disk(spanlink, overrides, whole, monkeypatch, stop):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(step):
        if step == stop:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))

    try:
        with monkeypatch.context() as patch:
            watch_steps(patch, fill_the_disk)
            stopped = spanlink("train", *overrides, "checkpoint_seconds=0")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (stopped.status, ".ckpt: cannot be written" in stopped.err) == (1, True)
    assert spanlink("train", *overrides).status == 0
    assert_same_weights("run", whole)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("trap was run",)


def test_a_checkpoint_that_holds_code_is_refused_and_can_be_deleted(spanlink, quick):
    spanlink("train", *quick)
    for dump in (torch.save, lambda content, path: path.write_bytes(pickle.dumps(content, 2))):
        dump({"state_dict": Trap()}, Path("run/checkpoints/best.ckpt"))
        assert "best.ckpt: not a readable checkpoint" in spanlink("train", *quick).err
    assert not Path("trap was run").exists()
    Path("run/checkpoints/best.ckpt").unlink()
    assert spanlink("train", *quick).status == 0
