import pytest

from spanlink.encoding.encoder import EncoderSettings
from spanlink.training.stage import Stage
from support import ROOT, config_for

CHOICES = [
    f"{group}={path.stem}"
    for group in ("model", "encoder", "data", "stages", "ablation", "experiment")
    for path in sorted((ROOT / "conf" / group).iterdir())
    if path.stem != "base"
]


@pytest.mark.parametrize("choice", CHOICES)
def test_every_choice_composes_into_valid_settings(choice):
    is_for_pronouns = choice in ("experiment=pronouns", "experiment=untrained")
    config = config_for(choice, *["model=mention_scorer"] * is_for_pronouns)
    assert EncoderSettings(**config["encoder"]).name
    assert all(Stage(name=name, **stage).epochs >= 0 for name, stage in config["stages"].items())


def test_the_papers_set_up():
    config = config_for("experiment=paper")
    network, joint = config["model"]["network"], config["stages"]["joint"]
    assert (config["data"]["name"], config["encoder"]["segment_length"]) == ("conll2012", 384)
    assert config["encoder"]["name"] == "SpanBERT/spanbert-base-cased"
    assert [network[k] for k in ("max_width", "span_ratio", "refinement_layers", "neighbours")] == [
        30,
        0.4,
        2,
        5,
    ]
    assert (joint["encoder_lr"], joint["task_lr"]) == (1e-5, 2e-4)
    assert config_for("experiment=paper", "model=c2f")["model"]["network"]["hidden_size"] == 3000


@pytest.mark.parametrize(("data", "recipe"), [("ontogum", "cpu"), ("conll2012", "paper")])
def test_a_corpus_brings_its_recipe(data, recipe):
    given = (f"data={data}", "run_dir=x")
    assert config_for(*given) == config_for(*given, f"experiment={recipe}")


def test_the_users_choices_beat_the_recipe():
    config = config_for("data=ontogum", "encoder=bert", "model.network.hidden_size=9")
    assert config["encoder"]["name"] == "google-bert/bert-base-cased"
    assert config["model"]["network"]["hidden_size"] == 9


@pytest.mark.parametrize("path", ["my runs/a,b", "lr=1 (é)", "it's", "007"])
def test_paths_need_no_inner_quotes(path):
    assert config_for(f"run_dir={path}")["run_dir"] == path
