"""A write is whole or absent, even after a kill, and a damaged cache is rebuilt."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from spanlink import Resolver, SpanlinkError
from spanlink.encoders.cache import FeatureCache
from spanlink.errors import FileError
from spanlink.inference import load_model
from spanlink.runtime.cache import open_cached
from spanlink.runtime.onnx_model import graphs_name
from spanlink.store.model_folders import open_model_folder
from spanlink.writing import replacing, sweep, write_text
from support import ROOT

COMPACT = ROOT / "tests/stored/v4/mba/model"
KILLED_AT_A_CALL = """
import os, signal, sys
from pathlib import Path
from spanlink.writing import replacing

calls_left = int(sys.argv[1])
def count(event, arguments):
    global calls_left
    if event in ("os.rename", "os.remove", "os.rmdir"):
        calls_left -= 1
        if calls_left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
with replacing(Path("folder")) as new:
    new.mkdir()
    for name in "ab":
        (new / name).write_text("new")
"""


def zero_a_block(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(256))


@pytest.mark.parametrize(("n_calls", "content"), [(0, "old"), (1, "old"), (2, "new"), (3, "new")])
def test_a_kill_while_a_folder_is_replaced_leaves_one_of_the_two(n_calls, content):
    for name in "ab":
        write_text(Path("folder", name), "old")
    done = subprocess.run([sys.executable, "-c", KILLED_AT_A_CALL, str(n_calls)])
    assert done.returncode == -signal.SIGKILL
    sweep(Path(), is_idle=n_calls > 1)
    assert [path.name for path in Path().iterdir()] == ["folder"]
    assert [Path("folder", name).read_text() for name in "ab"] == [content, content]


def test_what_a_killed_first_use_left_is_swept_up():
    program = (
        "import os, pathlib; from spanlink.writing import replacing\n"
        "with replacing(pathlib.Path('cache/spanlink/models/a')) as new:\n"
        "    new.mkdir(); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", program])
    assert len(list(Path("cache").rglob("*.part"))) == 1

    def open_it(path):
        if not path.exists():
            raise FileError(path, "missing")

    open_cached("models/b", open_it, lambda path: write_text(path, "built"))
    assert list(Path("cache").rglob("*.part")) == []


def test_a_live_writers_files_are_not_swept():
    with replacing(Path("slow")) as temporary:
        temporary.write_text("slow")
        write_text(Path("quick"), "quick")
    assert Path("slow").read_text() == "slow"


def test_files_are_synced_before_their_rename(monkeypatch):
    target_existed = []
    monkeypatch.setattr(os, "fsync", lambda _: target_existed.append(Path("folder").exists()))
    with replacing(Path("folder")) as new:
        (new / "deep").mkdir(parents=True)
        for name in ("a", "deep/b"):
            (new / name).touch()
    assert target_existed == [False, False]


def test_zeroed_blocks_in_cached_graphs_are_rebuilt(tiny, tiny_model, session_cache, tmp_path):
    name = graphs_name(open_model_folder(tiny_model))
    shutil.copytree(session_cache / "spanlink" / name, tmp_path / "cache/spanlink" / name)
    whole = (path := tmp_path / "cache/spanlink" / name / "embeddings.npy").read_bytes()
    zero_a_block(path)
    Resolver.load(tiny_model)
    assert path.read_bytes() == whole

    shutil.copytree(path.parent, "onnx")
    zero_a_block(Path("onnx/embeddings.npy"))
    with pytest.raises(SpanlinkError, match=r"embeddings\.npy: is damaged"):
        Resolver.load("onnx")


def test_zeroed_blocks_in_an_unpacked_model_are_rebuilt():
    shutil.copytree(ROOT / "tests/stored/v1/encoder", "encoder")
    whole = {n: w.clone() for n, w in load_model(COMPACT).state_dict().items()}
    zero_a_block(*Path("cache").rglob("weights.safetensors"))
    torch.testing.assert_close(load_model(COMPACT).state_dict(), whole)


def test_zeroed_blocks_in_cached_features_are_rebuilt():
    (cache := FeatureCache()).open(Path("features"), ["f"])
    cache.fetch(["a"], lambda: torch.ones(1000))
    zero_a_block(*Path("features").rglob("*.safetensors"))
    assert cache.fetch(["a"], lambda: torch.ones(1000)).all()


def test_writing_keeps_a_link_a_mode_and_a_pipe():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    write_text(Path("link"), "new")
    assert (Path("link").is_symlink(), Path("private").read_text()) == (True, "new")
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe").read_text)
        write_text(Path("pipe"), "through")
    assert (received.result(), Path("pipe").is_fifo()) == ("through", True)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "f"
    path.write_text("old")

    def fill_the_disk():
        with replacing(path) as temporary:
            temporary.write_text("ne")
            raise OSError(28, "No space left on device")

    with pytest.raises(FileError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("f", "old")]
