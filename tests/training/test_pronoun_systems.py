"""Each pronoun system on the sample, with a tiny encoder and a tiny extractor."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

from spanlink import Span
from spanlink.corpora import load_split
from spanlink.corpora.sample import read_row
from spanlink.document import GapAnswer
from spanlink.formats import write_documents
from spanlink.formats.gap import with_words
from spanlink.inference import load_model
from spanlink.scoring.gap import answer_from_clusters
from spanlink.training.modules.attention_heuristic import compare_heads

needs_parser = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs the parser extra")
SYSTEMS = [
    "model=mention_scorer",
    "model=mention_scorer_glove",
    "model=attention_heuristic",
    "experiment=gap_best",
    pytest.param("model=parallelism", marks=needs_parser),
]


@pytest.fixture
def train(spanlink, encoders, extractor):
    def run(*overrides):
        tiny = [f"encoder.name={encoders['bert']}", f"model.candidates.extractor={extractor}"]
        if "experiment=gap_best" in overrides:
            tiny += ["encoder.trained_layers=1", f"model.attention_features={encoders['bert']}"]
        plain = ["data=sample", "logger.mode=disabled", "trainer.precision=32-true", "run_dir=run"]
        return spanlink("train", *tiny, *plain, *overrides)

    return run


def read(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_trains_answers_and_never_sees_a_or_b(spanlink, train, system):
    result = train(system)
    assert "Setting: snippet-context" in result.out
    assert "hold 100.0% of the right names" in result.out

    rows = load_split("sample", "test", task="pronouns")
    write_documents(rows, "key.tsv")
    scores = json.loads(spanlink("score", "key.tsv", "run/predictions/test.tsv", "--json").out)
    assert list(scores) == ["overall", "masculine", "feminine", "bias"]
    assert json.loads(spanlink("evaluate", "run", "sample", "--json").out) == scores | {
        "rule": "nested"
    }
    assert {name: read("run/metrics.json")["test"][name] for name in scores} == scores

    model = load_model("run")
    for row in rows:
        moved = replace(row.question, a=Span(1, 3), b=Span(0, 1), answer=GapAnswer(False, True))
        other = with_words(replace(row, question=moved))
        assert model.candidates(other) == model.candidates(row) != []
        assert model.predict(other).clusters == model.predict(row).clusters

    nameless = read_row("x", "[A the cook] saw [b the maid] as [p she] left.")
    assert answer_from_clusters(model.predict(nameless)) == (False, False)
    long = read_row(
        "x",
        "[b Wendy Clarke] left. " + "It rained. " * 400 + "[A Vera Simmons] said [p she] was cold.",
    )
    assert [long.phrase(name) for name in model.candidates(long)] == [
        "Wendy Clarke",
        "Vera Simmons",
    ]
    assert all(long.pronoun in cluster for cluster in model.predict(long).clusters)


def test_the_mention_scorer_overfits_the_sample(train):
    write_documents(load_split("sample", "train", task="pronouns"), "rows.tsv")
    data = ["data=files", "data.train=rows.tsv", "data.dev=rows.tsv"]
    result = train(
        "model=mention_scorer",
        *data,
        "stages.joint.epochs=10",
        "stages.joint.batch_size=6",
        "model.network.dropout=0",
        "stages.joint.task_lr=1e-3",
    )
    assert result.status == 0, result.err
    assert read("run/metrics.json")["dev"]["overall"] >= 95


def test_training_survives_rows_without_candidates(train):
    write_documents([read_row("x", "[A the cook] saw [b the maid] as [p she] left.")], "rows.tsv")
    result = train("model=mention_scorer", "data=files", "data.train=rows.tsv", "data.dev=rows.tsv")
    assert "hold 0.0% of the right names" in result.out


def test_a_second_run_computes_no_frozen_feature_again(train, tmp_path):
    train("model=mention_scorer")
    entries = {
        path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.safetensors")
    }
    assert len(entries) == 2 * 40  # names and states, for each row
    train("model=mention_scorer", "run_dir=again", "seed=1")
    assert {p: p.stat().st_mtime_ns for p in (tmp_path / "cache").rglob("*.safetensors")} == entries


def test_gold_two_mention_is_labelled_and_offers_a_and_b(spanlink, train):
    result = train("model=attention_heuristic", "model.candidates.setting=gold-two-mention")
    assert "Setting: gold-two-mention" in result.out
    assert "gold-two-mention" in spanlink("evaluate", "run", "sample").out
    row = read_row("x", "[A the cook] saw Vera and [b the maid] as [p she] left.")
    assert [row.phrase(name) for name in load_model("run").candidates(row)] == [
        "the cook",
        "the maid",
    ]


def test_the_head_is_the_best_on_dev_unless_one_is_given(train):
    train("model=attention_heuristic")
    details = read("run/details.json")
    layer, head = load_model("run").head
    assert details["head_accuracy"][layer][head] == max(map(max, details["head_accuracy"]))
    assert Path("run/head-accuracy.png").read_bytes().startswith(b"\x89PNG")
    train("model=attention_heuristic", "model.head=[2,1]", "run_dir=given")
    assert load_model("given").head == (2, 1)


def test_the_overlap_of_two_heads_errors():
    by_head = [[0, 0, 0, 0, 1], [1, 1, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]]
    found = compare_heads(torch.tensor(by_head).T.reshape(5, 2, 2).bool())
    assert found["head_accuracy"] == [[20, 40], [60, 0]]
    assert found["best_heads"] == [[1, 0], [0, 1]]
    assert found["errors_of_best_heads"] == {
        "both": 1,
        "first_only": 1,
        "second_only": 2,
        "neither": 1,
    }


def test_a_vector_file_goes_into_the_model(train):
    Path("my vectors.txt").write_text("the 1 2\nVera 3 4\n")
    assert train("model=mention_scorer_glove", "model.vectors=my vectors.txt").status == 0
    Path("my vectors.txt").unlink()
    assert load_model("run").encoder(["The", "Vera", "vera"]).tolist() == [[1, 2], [3, 4], [0, 0]]


def test_a_clustering_model_is_scored_on_gap_rows_zero_shot(spanlink, quick):
    spanlink("train", *quick)
    write_documents(load_split("sample", "test", task="pronouns"), "rows.tsv")
    assert (
        "by the nested rule" in spanlink("evaluate", "run", "rows.tsv", "--gap-rule", "nested").out
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=parallelism", "model.parser=xx_absent"], "-m spacy download xx_absent"),
        (["model=mention_scorer", "experiment=cpu"], "no recipe for model=mention_scorer"),
        (["model=attention_heuristic", "model.head=[9,0]"], "model.head must be from"),
        (["model=mention_scorer", "data.task=clusters"], "needs GAP rows"),
        (["model=mention_scorer", "model.candidates.types=[PERSON]"], "are: PER"),
        (["model=mention_scorer", "model.candidates.setting=gold"], "model.candidates.setting"),
        (["model=mention_scorer_glove", "model.vectors=absent.txt"], "absent.txt: cannot be read"),
    ],
)
def test_a_mistake_gets_a_message_before_training(train, overrides, message):
    result = train(*overrides)
    assert (result.status, message in result.err, Path("run").exists()) == (1, True, False)
