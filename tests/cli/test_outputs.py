"""No output of any command lands on an input, in a model, or on a file that is not ours."""

import json
import os
import shutil
from pathlib import Path

import pytest

from spanlink import SpanlinkError
from spanlink.export.folders import export_model
from spanlink.inference import load_model

GOLD = '{"text": "Bo left. He ran.", "clusters": [[[0, 2], [9, 11]]]}\n'


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "cache")
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def place(tiny_model):
    """A working folder with a run, a model, gold files and a user's own notes."""
    shutil.copytree(tiny_model.parent, "old")
    shutil.copytree(tiny_model, "m")
    Path("corpus").mkdir()
    for name in ("gold.jsonl", "other.jsonl", "corpus/a.jsonl"):
        Path(name).write_text(GOLD)
    Path("link.jsonl").symlink_to("gold.jsonl")
    Path("door").symlink_to("m")
    os.link("gold.jsonl", "twin.json")
    Path("notes.json").write_text('{"mine": 1}')
    Path("story.txt").write_text("Bo left.")
    Path("story.ann").write_text("T1\tPerson 0 2\tBo\n")


@pytest.mark.usefixtures("place")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate m gold.jsonl --record gold.jsonl", "also an input"),
        ("evaluate m gold.jsonl --record link.jsonl", "also an input"),
        ("evaluate m gold.jsonl --record twin.json", "also an input"),
        ("evaluate m corpus --record corpus/a.jsonl", "also an input"),
        ("evaluate m gold.jsonl --record notes.json", "not spanlink's to replace"),
        ("evaluate m gold.jsonl --record m/record.json", "inside the model"),
        ("evaluate m gold.jsonl --record old/metrics.json", "belongs to the run"),
        ("predict story.txt --model m --output m/model.json", "inside the model"),
        ("predict story.txt --model m --output door/encoder/new.txt", "inside the model"),
        ("predict story.txt --model m --output-dir m/shards", "inside the model"),
        ("predict story.txt --model m --output old/checkpoints/best.ckpt", "belongs to the run"),
        ("predict story.txt --model m --output other.jsonl", "not spanlink's to replace"),
        ("predict story.ann --model m --output story.txt", "also an input"),
        ("convert gold.jsonl m/model.json", "inside the model"),
        ("convert story.ann other.jsonl", "not spanlink's to replace"),
        ("export m m/copy", "inside the model"),
        ("report old --output m", "inside the model"),
        ("compare gold.jsonl other.jsonl --output m/report", "inside the model"),
    ],
)
def test_a_command_refuses_the_output_and_changes_nothing(spanlink, command, cause):
    before = snapshot()
    assert cause in spanlink(*command.split()).err
    assert snapshot() == before


@pytest.mark.usefixtures("place")
@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("data.dev=gold.jsonl record=gold.jsonl", "also an input"),
        ("record=notes.json", "not spanlink's to replace"),
        ("record=run/config.yaml", "belongs to the run"),
        ("record=run/model/model.json", "belongs to the run"),
        ("record=run", "is the run's folder"),
        ("run_dir=m/run", "inside the model"),
        ("cache_dir=m/cache", "inside the model"),
        ("data.train=corpus run_dir=corpus/run", "within the input"),
        ("-m run_dir=m/sweep", "inside the model"),
    ],
)
def test_training_refuses_the_output_and_changes_nothing(spanlink, quick, overrides, cause):
    before = snapshot()
    assert cause in spanlink("train", *quick, *overrides.split()).err
    assert snapshot() == before


@pytest.mark.usefixtures("place")
@pytest.mark.parametrize(
    "command",
    [
        "evaluate m gold.jsonl --record old/record.json",
        "predict story.txt --model m --precision float32 --format conll --output out.conll",
        "predict gold.jsonl --model m --precision float32 --format jsonl --output out.jsonl",
        "convert gold.jsonl out.conllu",
        "convert gold.jsonl out.jsonl",
        "report old --output old/report",
        "compare gold.jsonl other.jsonl --output paper",
    ],
)
def test_a_command_replaces_its_own_earlier_output(spanlink, command):
    assert [spanlink(*command.split()).status for _ in range(2)] == [0, 0]


@pytest.mark.usefixtures("place")
@pytest.mark.parametrize("command", ["report old", "compare gold.jsonl other.jsonl"])
@pytest.mark.parametrize("name", ["report.tex", "report.md", "tables.json", "alignment-maps.png"])
def test_a_report_leaves_the_users_files_of_the_same_name(spanlink, command, name):
    Path("paper").mkdir()
    Path("paper", name).write_text("Mine.")
    assert f"{name}: is not spanlink's" in spanlink(*command.split(), "--output", "paper").err
    assert [path.read_text() for path in Path("paper").iterdir()] == ["Mine."]


@pytest.mark.usefixtures("place")
def test_python_saves_no_model_inside_another():
    with pytest.raises(SpanlinkError, match="inside the model"):
        export_model(load_model("m"), "m/copy")


def test_a_second_zero_shot_score_joins_the_first(spanlink, quick, two_documents, monkeypatch):
    monkeypatch.setenv("SPANLINK_DATA", "data")
    Path("data/conll2012/test").mkdir(parents=True)
    Path("data/conll2012/test/a.gold_conll").write_text("Bo\t(1)\nhe\t(1)\n")
    for corpus in ("sample", "conll2012"):
        assert spanlink("train", *quick, f"zero_shot={corpus}", "record=r.json").status == 0
    names = {"sample-test", "conll2012-test"}
    assert names < json.loads(Path("run/metrics.json").read_text()).keys()
    record = json.loads(Path("r.json").read_text())
    assert record["metrics"].keys() == {"files", "sample", "conll2012"}
    assert names < record["counts"].keys()
