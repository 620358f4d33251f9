import csv
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from spanlink.formats import read_documents
from spanlink.store.config import RunConfig
from spanlink.training.run.tracking import make_logger
from support import ROOT, config_for

DASHBOARD = runpy.run_path(str(ROOT / "experiments" / "dashboard.py"))


def keys_of(panel):
    if table := getattr(panel, "table_name", None):
        return [table]
    if hasattr(panel, "y"):
        return [panel.x, *panel.y]
    return getattr(panel, "media_keys", None) or panel.metrics


def steps_of(log):
    command = [sys.executable, "-m", "wandb", "leet", "history", log, "--keys", "dev/conll"]
    return list(
        map(int, re.findall(r'"_?step": *(\d+)', subprocess.check_output(command, text=True)))
    )


def test_an_offline_run_holds_all_that_the_dashboard_shows(spanlink, quick):
    offline = [override for override in quick if not override.startswith("logger")]
    assert spanlink("train", *offline, "trainer.log_every_n_steps=1").status == 0
    (log,) = Path("run/wandb").glob("offline-run-*/*.wandb")
    summary = subprocess.check_output(
        [sys.executable, "-m", "wandb", "leet", "summary", log, "--keys", "*"], text=True
    )
    workspace = DASHBOARD["workspace"]("someone", "spanlink")
    shown = [key for s in workspace.sections for panel in s.panels for key in keys_of(panel)]
    assert {"joint/dev/conll", "dev/predictions", "joint/train/task_lr"} < set(shown)
    for key in (*shown, "warm_up/train/epoch_alignment_loss", "joint/dev/lea/f1", "dev/muc/recall"):
        assert f'"{key}' in summary
    assert "joint/dev/conll" in workspace._to_model().model_dump_json()

    (table,) = log.parent.glob("files/media/table/dev/predictions*")
    assert json.loads(table.read_text())["columns"] == ["document", "key", "response"]


def test_a_resumed_run_continues_its_wandb_run_with_later_steps(spanlink, quick):
    for _ in range(2):
        assert spanlink("train", *quick, "logger.mode=offline").status == 0
    first, second = sorted(Path("run/wandb").glob("offline-run-*/*.wandb"))
    assert first.name == second.name
    steps = [steps_of(log) for log in (first, second)]
    assert max(steps[0]) < min(steps[1])
    assert (
        make_logger(
            RunConfig.of(config_for(*quick, "logger.mode=offline")), Path("run")
        )._wandb_init["resume"]
        == "allow"
    )


def test_each_runs_texts_stay_in_its_own_folder(
    spanlink, quick, two_documents, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert spanlink("train", "-m", *quick, "logger.mode=offline", "seed=0,1").status == 0
    name = read_documents(two_documents)[0].id.encode()
    holders = [p for p in Path().rglob("*") if p.is_file() and name in p.read_bytes()]
    assert {path.parts[0] for path in holders} == {"run"}
    assert len({path.parts[1] for path in holders if "staging" in path.parts}) == 2


def test_the_csv_logger_gets_each_stages_curves_and_the_final_scores(spanlink, quick):
    overrides = [override for override in quick if not override.startswith("logger")]
    assert spanlink("train", *overrides, "logger=csv", "trainer.log_every_n_steps=1").status == 0
    rows = list(csv.DictReader(Path("run/csv/version_0/metrics.csv").read_text().splitlines()))

    def column(name):
        return [float(row[name]) for row in rows if row[name]]

    assert (len(column("warm_up/dev/conll")), len(column("joint/dev/conll"))) == (1, 2)
    assert column("joint/train/task_lr") == pytest.approx(
        [1e-3, 1e-3 / 1.2, 1e-3 / 1.8, 1e-3 / 3.6]
    )
    assert min(column("joint/train/encoder_gradient_norm")) > 0
    stored = json.loads(Path("run/metrics.json").read_text())["dev"]["diagnostics"]
    assert column("dev/mention_recall") == pytest.approx([stored["mention_recall"]])


def test_tensorboard_gets_the_curves(spanlink, quick):
    overrides = [override for override in quick if not override.startswith("logger")]
    assert spanlink("train", *overrides, "logger=tensorboard").status == 0
    events = b"".join(path.read_bytes() for path in Path("run/tensorboard").glob("events*"))
    assert b"joint/dev/conll" in events


def test_online_without_a_key_says_so_and_does_not_prompt(spanlink, quick, monkeypatch, tmp_path):
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "none"))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    result = spanlink("train", *quick, "logger.mode=online")
    assert (result.status, "wandb login" in result.err) == (1, True)
