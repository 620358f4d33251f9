import hydra
import pytest

from spanlink import SpanlinkError
from spanlink.settings import flatten
from spanlink.store.config import RunConfig
from spanlink.training import compose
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
    models = ["model=mention_scorer"] * is_for_pronouns + ["model=e2e_md"] * ("additive" in choice)
    is_idle_by_default = choice in ("ablation=no_link_bias", "ablation=longer")
    recipes = ["experiment=tables"] * is_idle_by_default
    config = config_for(choice, *models, *recipes)
    assert RunConfig.of(config).stages.keys() == config["stages"].keys()


@pytest.mark.parametrize(
    "ablation", ["bert", "no_recovery", "no_refinement", "no_rescoring", "no_singleton_pruning"]
)
def test_an_ablation_as_printed_changes_what_its_two_parts_change(ablation):
    def settings(name):
        config = config_for("experiment=tables", f"ablation={name}")
        return dict(flatten({key: config[key] for key in ("model", "encoder", "link_bias")}))

    whole, printed, ablated = map(settings, ("none", "as_printed", ablation))
    changes = {key: value for key, value in ablated.items() if value != whole[key]}
    assert changes
    assert settings(f"as_printed_{ablation}") == printed | changes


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


def test_mba_as_printed_has_none_of_our_additions():
    config = config_for("experiment=tables", "ablation=as_printed")
    network, stages = config["model"]["network"], config["stages"]
    added = ("alignment_offset", "alignment_scale", "product_term", "distance_prior", "min_spans")
    assert not any(network[key] for key in added)
    assert network["features"] == ["speaker", "genre", "distance"]
    losses = [{name for name, weight in s["losses"].items() if weight} for s in stages.values()]
    assert losses == [{"alignment", "detection"}, {"cluster"}]
    assert (config["link_bias"], config["encoder"]["standardise"]) == (None, False)


@pytest.mark.parametrize("model", ["c2f", "c2f_rl", "entity_equalization", "e2e", "e2e_md"])
def test_a_baseline_as_printed_has_no_warm_up_and_no_coarse_loss(model):
    stages = config_for(f"model={model}", "ablation=as_printed")["stages"]
    assert (stages["warm_up"]["epochs"], stages["joint"]["losses"].get("coarse", 0)) == (0, 0)


@pytest.mark.parametrize(
    ("choice", "epochs"), [("model=mba", 8), ("encoder=lstm", 14), ("model=c2f", 14)]
)
def test_the_tables_recipe_trains_on_whole_documents_and_slow_learners_for_longer(choice, epochs):
    joint = config_for("experiment=cpu", "experiment=tables", choice)["stages"]["joint"]
    assert (joint["max_segments"], joint["epochs"]) == (None, epochs)


@pytest.mark.parametrize("recipe", ["sample", "cpu", "tables", "paper"])
def test_corefqas_segments_overlap_in_every_recipe(recipe):
    assert config_for("model=corefqa", f"experiment={recipe}")["encoder"]["overlap"]


@pytest.mark.parametrize(("data", "recipe"), [("ontogum", "cpu"), ("conll2012", "paper")])
def test_a_corpus_brings_its_recipe(data, recipe):
    given = (f"data={data}", "run_dir=x", "logger=csv")  # wandb's names show the overrides
    assert config_for(*given) == config_for(*given, f"experiment={recipe}")


def test_the_users_choices_beat_the_recipe():
    config = config_for("data=ontogum", "encoder=bert", "model.network.hidden_size=9")
    assert config["encoder"]["name"] == "google-bert/bert-base-cased"
    assert config["model"]["network"]["hidden_size"] == 9


@pytest.mark.parametrize("path", ["my runs/a,b", "lr=1 (é)", "it's", "007"])
def test_paths_need_no_inner_quotes(path):
    assert config_for(f"run_dir={path}")["run_dir"] == path


@pytest.mark.parametrize("choice", ["model=mba", "model=e2e", "model=corefqa", "model=parallelism"])
def test_compose_gives_the_commands_config_inside_another_hydra_program(choice):
    overrides = [choice, "data=ontogum", "run_dir=a=b", "logger=csv"]
    with hydra.initialize(version_base="1.3"):
        composed = compose(overrides)
        assert hydra.compose(overrides=["+theirs=1"]) == {"theirs": 1}
    assert composed == config_for(*overrides)


def test_compose_finds_further_configs():
    assert compose(["+row=c2f_bert"], config_dir=ROOT / "experiments").label == "c2f on BERT"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=e2e", "ablation=bert"], "the encoder is an LSTM"),
        (["ablation=bert", "encoder=bert"], "ablation=bert has no effect"),
        (["experiment=default_model", "ablation=no_refinement"], "already decide"),
        (["model=e2e", "encoder.lora.rank=4"], "no effect on the LSTM"),
        (["init_from=default", "encoder=bert"], "keeps its own, FacebookAI/roberta-base"),
        (["init_from=default", "encoder.trained_layers=1"], "keeps its own, 9; .* top_layers"),
        (["init_from=default", "model.network.hidden_size=9"], "keeps its own, 128"),
        (["init_from=default", "ablation=no_rescoring"], "its model's own encoder and network"),
        (["top_layers=2"], "whose init_from has a transformer"),
        (["init_from=default", "top_layers=10"], "trains only 9"),
        (["init_from=default", "weights_from=fast"], "without init_from"),
        (["model=mention_scorer", "weights_from=fast"], "for clustering models"),
    ],
)
def test_a_setting_without_effect_is_refused(overrides, message):
    with pytest.raises(SpanlinkError, match=message):
        config_for(*overrides)


def test_the_config_says_what_will_be_built(caplog):
    config = config_for("experiment=fine_tune", "encoder=roberta", "ablation=plain_loss")
    assert (config["encoder"]["dropped_layers"], config["model"]["network"]["min_spans"]) == (3, 16)
    assert compose(["model=e2e", "encoder.trained_layers=2"]).encoder.trained_layers is None
    assert "encoder.trained_layers has no effect on the LSTM" in caplog.text


def test_a_missing_extra_gets_its_install_command(monkeypatch):
    monkeypatch.setattr("spanlink.errors.find_spec", lambda _: None)
    with pytest.raises(SpanlinkError, match=r"pip install '\.\[optuna\]'"):
        config_for("hydra/sweeper=optuna")
