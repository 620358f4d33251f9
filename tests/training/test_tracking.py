import json
import runpy
import subprocess
import sys
from pathlib import Path

from support import ROOT

DASHBOARD = runpy.run_path(str(ROOT / "experiments" / "dashboard.py"))


def keys_of(panel):
    if table := getattr(panel, "table_name", None):
        return [table]
    if hasattr(panel, "y"):
        return [panel.x, *panel.y]
    return getattr(panel, "media_keys", None) or panel.metrics


def test_an_offline_run_holds_all_that_the_dashboard_shows(spanlink, quick):
    offline = [override for override in quick if not override.startswith("logger")]
    assert spanlink("train", *offline, "trainer.log_every_n_steps=1").status == 0
    (log,) = Path("run/wandb").glob("offline-run-*/*.wandb")
    summary = subprocess.check_output(
        [sys.executable, "-m", "wandb", "leet", "summary", log], text=True
    )
    workspace = DASHBOARD["workspace"]("someone", "spanlink")
    shown = [key for s in workspace.sections for panel in s.panels for key in keys_of(panel)]
    assert {"joint/dev/conll", "dev/predictions", "dev/alignment_maps"} < set(shown)
    for key in (*shown, "warm_up/train/epoch_alignment_loss", "joint/dev/lea/f1", "dev/muc/recall"):
        assert f'"{key}' in summary
    assert "joint/dev/conll" in workspace._to_model().model_dump_json()

    (table,) = log.parent.glob("files/media/table/dev/predictions*")
    assert json.loads(table.read_text())["columns"] == ["document", "key", "response"]


def test_online_without_a_key_says_so_and_does_not_prompt(spanlink, quick, monkeypatch, tmp_path):
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "none"))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    result = spanlink("train", *quick, "logger.mode=online")
    assert (result.status, "wandb login" in result.err) == (1, True)
