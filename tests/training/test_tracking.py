import subprocess
import sys
from pathlib import Path


def test_an_offline_run_holds_losses_metrics_recalls_and_throughput(spanlink, quick):
    offline = [override for override in quick if not override.startswith("logger")]
    assert spanlink("train", *offline).status == 0
    (log,) = Path("run/wandb").glob("offline-run-*/*.wandb")
    summary = subprocess.check_output(
        [sys.executable, "-m", "wandb", "leet", "summary", log], text=True
    )
    for key in (
        *("warm_up/train/epoch_alignment_loss", "warm_up/train/epoch_detection_loss"),
        *("joint/train/epoch_cluster_loss", "joint/train/words_per_second"),
        *("joint/dev/conll", "joint/dev/lea/f1", "joint/dev/mention_recall"),
        *("joint/dev/antecedent_recall", "joint/dev/recovered_gold_mentions", "dev/muc/recall"),
    ):
        assert f'"{key}"' in summary


def test_online_without_a_key_says_so_and_does_not_prompt(spanlink, quick, monkeypatch, tmp_path):
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "none"))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    result = spanlink("train", *quick, "logger.mode=online")
    assert (result.status, "wandb login" in result.err) == (1, True)
