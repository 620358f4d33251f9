"""Every clustering system, from config to saved model."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from spanlink import SpanlinkError
from spanlink.corpora import load_split
from spanlink.formats import write_documents
from spanlink.inference import load_model
from spanlink.training import build

SYSTEMS = {
    "mba": [],
    "c2f": [],
    "c2f-lstm": ["encoder=lstm", "encoder.lstm_size=16", "encoder.lstm_layers=2"],
    "e2e": ["encoder.lstm_size=16"],
    "e2e_md": ["encoder.lstm_size=16"],
    "c2f_rl": ["model.network.n_trajectories=4"],
    "entity_equalization": [],
    **{system: [] for system in ("s2e", "word_level", "lingmess", "maverick")},
    "corefqa": [
        "encoder.dropped_layers=1",
        "encoder.trained_layers=2",
        "model.network.training_queries=null",
    ],
}


def overrides_for(system):
    return [f"model={system.partition('-')[0]}", *SYSTEMS[system]]


def opening_of(document):
    end = document.sentence_starts[3]
    clusters = [[span for span in cluster if span.end <= end] for cluster in document.clusters]
    return replace(
        document, words=document.words[:end], clusters=[c for c in clusters if len(c) > 1]
    )


@pytest.mark.parametrize(
    "system",
    SYSTEMS,
)
def test_each_system_overfits_two_documents(spanlink, quick, system):
    write_documents(
        [opening_of(d) for d in load_split("sample", "train")[:2]], corpus := "two.jsonl"
    )
    overrides = ["stages.warm_up.epochs=1", "stages.joint.epochs=4", "model.network.dropout=0"]
    overrides += ["stages.joint.task_lr=3e-3", "stages.joint.encoder_lr=3e-3", "encoder.dropout=0"]
    # An epoch's end costs more than its steps, so each epoch reads the documents many times.
    overrides += [f"data.train=[{','.join([corpus] * 18)}]", f"data.dev={corpus}"]
    overrides += ["stages.joint.epochs=7"] * (system == "corefqa")  # its encoder must learn to read
    overrides += ["stages.warm_up.epochs=5"] * (system == "e2e")  # no later loss mends its pruning
    assert spanlink("train", *quick, *overrides_for(system), *overrides).status == 0
    scores = json.loads(spanlink("evaluate", "run/model", corpus, "--json").out)
    assert scores["conll"] >= 95
    stored = json.loads(Path("run/metrics.json").read_text())
    assert scores["conll"] == pytest.approx(stored["dev"]["conll"])
    rescored = spanlink("score", corpus, "run/predictions/dev.jsonl", "--json")
    assert json.loads(rescored.out) == scores


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_trains_in_mixed_precision_and_reads_one_word(spanlink, quick, system):
    overrides = [*overrides_for(system), "trainer.precision=bf16-mixed", "stages.joint.epochs=1"]
    assert spanlink("train", *quick, *overrides).status == 0
    assert json.loads(Path("run/details.json").read_text())["precision"] == "bf16-mixed"
    Path("word.jsonl").write_text('{"tokens": ["Yes"]}')
    assert spanlink("evaluate", "run", "word.jsonl").status == 0


def test_the_lstm_reads_a_glove_file_and_its_model_then_needs_none(spanlink, quick, two_documents):
    Path("glove.txt").write_text("the 0.1 0.2 0.3\nshe 0.4 0.5 0.6\n")
    overrides = [*overrides_for("e2e"), "encoder.vectors=glove.txt", "encoder.name=absent"]
    assert "stand in for GloVe" not in spanlink("train", *quick, *overrides).err
    Path("glove.txt").unlink()
    assert spanlink("evaluate", "run", two_documents).status == 0


def test_corefqa_trains_saves_and_loads_a_reader_of_its_own(
    spanlink, quick, encoders, two_documents
):
    overrides = [*quick, "model=corefqa", "experiment=tables", "encoder.dropped_layers=0"]
    overrides += [f"model.reader.name={encoders['roberta']}", "model.reader.dropped_layers=2"]
    overrides += ["encoder.segment_length=32", "model.reader.segment_length=24", "link_bias=9"]
    result = spanlink("train", *overrides)
    assert result.status == 0, result.err
    scores = json.loads(spanlink("evaluate", "run", two_documents, "--json").out)
    stored = json.loads(Path("run/metrics.json").read_text())["dev"]["conll"]
    assert scores["conll"] == pytest.approx(stored)
    assert stored > 0
    trained = torch.load("run/checkpoints/last-joint.ckpt")["optimizer_states"][0]
    assert set(trained["param_groups"][0]["params"]) <= trained["state"].keys()
    assert "on one transformer" in spanlink("export", "run", "small", "--compact").err

    borrower = [*overrides, "weights_from=run", "run_dir=borrower"]
    module, _ = build(borrower)
    torch.testing.assert_close(module.model.state_dict(), load_model("run").state_dict())
    with pytest.raises(SpanlinkError, match=r"must have the same model\.reader\.name"):
        build([*borrower, f"model.reader.name={encoders['bert']}"])


def test_corefqa_refuses_the_lstm_and_a_segment_that_leaves_no_room(spanlink, quick):
    corefqa = [*quick, *overrides_for("corefqa")]
    assert "choose another encoder" in spanlink("train", *corefqa, "encoder=lstm").err
    words = ["a"] * 510
    Path("long.jsonl").write_text(json.dumps({"tokens": words, "clusters": [[[0, 0], [1, 1]]]}))
    long = ["data.train=long.jsonl", "encoder.segment_length=512", "run_dir=long"]
    long += ["encoder.overlap=false"]
    assert "segment_length to 445 or less" in spanlink("train", *corefqa, *long).err
