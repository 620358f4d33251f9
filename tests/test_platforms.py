"""What can be shown on Linux of how Windows, macOS and Apple's GPUs behave."""

import io
import os
import pickle
import threading
from pathlib import Path

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from spanlink.cli.main import main
from spanlink.encoders.cache import FeatureCache
from spanlink.formats import read_documents
from spanlink.formats.reading import Reading
from spanlink.formats.sources import read_requests
from spanlink.inference import load_model
from spanlink.models.alignments import inspect_alignments
from spanlink.training import processes


class WithoutFloat64(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **kwargs or {})
        assert getattr(result, "dtype", None) != torch.float64, func
        return result


def test_a_model_computes_nothing_in_float64(tiny_model, two_documents):
    model, documents = load_model(tiny_model), read_documents(two_documents)
    with WithoutFloat64():
        assert inspect_alignments(model, documents)["excerpt"]
        assert model.predict(documents[0]).clusters


def test_cached_features_are_computed_outside_the_accelerators_autocast(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("mps"))
    with torch.autocast("mps"):
        assert torch.is_autocast_enabled("mps")
        assert not FeatureCache().fetch([], lambda: torch.tensor(torch.is_autocast_enabled("mps")))


def test_a_run_on_another_drive_than_its_working_folder(spanlink, quick, monkeypatch):
    relpath = os.path.relpath

    def across_drives(path, start=None):
        if start is not None and "run" in Path(start).parts:
            raise ValueError("path is on mount 'C:', start on mount 'D:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert spanlink("train", "-m", *quick).status == 0
    assert spanlink("report", "run").status == 0


def test_standard_output_keeps_a_texts_line_ends(tiny, tiny_model, shared_cache, monkeypatch):
    Path("a.txt").write_bytes(b"Yes.\r\nNo.\r\n")
    monkeypatch.setattr("sys.stdout", stdout := io.TextIOWrapper(io.BytesIO(), newline="\r\n"))
    assert main(["predict", "a.txt", "--model", str(tiny_model), "--format", "resolved"]) == 0
    assert stdout.buffer.getvalue() == b"Yes.\r\nNo.\r\n"


def test_processes_are_asked_to_stop_and_not_terminated():
    class Group:
        def join(self, grace_period):
            if not must_stop.is_set():
                raise KeyboardInterrupt
            return True

    must_stop = threading.Event()
    assert processes._wait_for(Group(), must_stop) is None


@pytest.mark.parametrize(("name", "content"), [("a.jsonl", "[]"), ("a.srt", "Hi")])
def test_what_goes_to_a_worker_and_back_holds_no_path(name, content):
    Path(name).write_text(content)
    (request,) = read_requests([Path(name)], None, Reading(language="en"))
    request.documents((faults := []).append)
    assert len(faults) == 1
    assert b"pathlib" not in pickle.dumps((request, faults))


def test_a_folder_with_only_the_finders_file_is_empty(spanlink, quick):
    for folder in ("run", "exported"):
        Path(folder).mkdir()
        Path(folder, ".DS_Store").touch()
    assert spanlink("train", *quick).status == 0
    assert spanlink("export", "run", "exported").status == 0
