"""The biases, the alignment diagnostics, and what a record holds for paired intervals."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from spanlink.export.folders import export_model
from spanlink.formats import read_documents, write_documents
from spanlink.inference import load_model
from spanlink.models.alignments import count_aligned
from spanlink.scoring.metrics import Counts
from spanlink.store.spec import Calibration, Decoding


def test_dev_picks_the_link_bias_and_the_model_keeps_it(spanlink, quick, two_documents):
    result = spanlink("train", *quick, "link_bias=[-50,0,8,50]", "record=record.json")
    assert result.status == 0, result.err
    record = json.loads(Path("record.json").read_text())
    scores, dev = record["dev_by_link_bias"], record["metrics"]["files"]["dev"]
    assert scores["-50"] == 0 < scores[str(record["link_bias"])] == max(scores.values())
    assert record["link_bias"] > 0
    evaluated = json.loads(spanlink("evaluate", "run", two_documents, "--json").out)
    assert evaluated["conll"] == pytest.approx(dev["conll"]) == max(scores.values())

    assert [len(curve) for curve in record["dev_by_epoch"].values()] == [1, 2]
    lines = np.loadtxt(record["counts"]["files-dev"]["b3"])
    assert lines.shape == (4, 2)
    assert 100 * Counts(*lines.sum(axis=1)).f1 == pytest.approx(dev["b3"]["f1"], rel=1e-5)


def test_dev_picks_both_biases_and_every_runtime_applies_them(spanlink, quick, two_documents):
    biases = "link_bias=[-50,-40]", "singleton_bias=[-50,50]"  # so that only singletons can score
    result = spanlink("train", *quick, "model.singletons=true", *biases, "record=record.json")
    assert result.status == 0, result.err
    record = json.loads(Path("record.json").read_text())
    assert (record["link_bias"], record["singleton_bias"]) == (-40, 50)
    scores = record["dev_by_singleton_bias"]
    assert scores["-50"] == 0 < scores["50"] == record["dev_by_link_bias"]["-40"]
    for models, precision in ("run", "float32"), ("run", "int8"), ("run run", "float32"):
        options = "--json", "--precision", precision
        evaluated = json.loads(spanlink("evaluate", *models.split(), two_documents, *options).out)
        assert evaluated["conll"] == pytest.approx(scores["50"], rel=0.2)


@pytest.mark.parametrize("window", [None, 12])
@torch.no_grad()
def test_biases_tried_together_give_what_each_gives_alone(tiny_model, two_documents, window):
    pipeline, key = load_model(tiny_model).pipeline(window=window), read_documents(two_documents)[0]
    assert pipeline.fits_one_window(key) == (window is None)
    pairs = [Decoding(link_bias=a, singleton_bias=b) for a in (-50, 0) for b in (-50, 50)]
    each = [replace(pipeline, decoding=p).find(key, singletons=True).entities for p in pairs]
    assert pipeline.entities_under(key, pairs, singletons=True) == each
    assert len(set(map(str, each))) == len(pairs)


def test_a_singleton_bias_needs_singletons(spanlink, quick):
    result = spanlink("train", *quick, "model.singletons=false", "singleton_bias=1")
    assert "predicts no singletons" in result.err


@pytest.mark.parametrize("key", ["link_bias", "singleton_bias"])
@pytest.mark.parametrize("value", ["[]", "high", "nan"])
def test_a_bias_must_be_a_number_or_some(spanlink, quick, key, value):
    assert key in spanlink("train", *quick, "model.singletons=true", f"{key}={value}").err


@torch.no_grad()
def test_aligned_mentions_equal_a_plain_count(tiny_model, two_documents):
    model, key = load_model(tiny_model), read_documents(two_documents)[0]
    words = model.encoder.encode_document(key)
    counts = count_aligned(model, key)
    for side, end_of in (("heads", lambda s: s.start), ("tails", lambda s: s.end - 1)):
        matrix = model.network.aligners()[side](words).among(torch.arange(len(words)))
        best = matrix.fill_diagonal_(-torch.inf).argmax(dim=1)
        hits = [
            any(best[end_of(span)] == end_of(other) for other in cluster)
            for cluster in key.clusters
            if len(cluster) > 1
            for span in cluster
        ]
        assert (counts[f"aligned_{side}"], counts["mentions_with_partner"]) == (
            sum(hits),
            len(hits),
        )


def test_both_sides_align_after_training(tiny_model):
    found = json.loads((tiny_model.parent / "metrics.json").read_text())["dev"]["diagnostics"]
    assert min(found["head_alignment"], found["tail_alignment"]) > 80


@pytest.mark.parametrize(("n_dev", "is_kept"), [(1, True), (24, False)])
def test_fine_tuning_fits_the_calibration_anew_unless_dev_is_small(
    spanlink, tiny_model, two_documents, n_dev, is_kept
):
    parent = load_model(tiny_model)
    parent.decoding = parent.decoding.changed(calibration=Calibration(link=(0.5, 1)))
    export_model(parent, "parent")
    known = read_documents(two_documents)[0]
    write_documents([replace(known, id=str(n)) for n in range(n_dev)], "dev.jsonl")
    overrides = ["experiment=fine_tune", "init_from=parent", f"data.train={two_documents}"]
    overrides += ["data.dev=dev.jsonl", "stages.joint.epochs=1", "logger.mode=disabled"]
    assert spanlink("train", *overrides, "run_dir=run").status == 0
    found = load_model("run").decoding.calibration
    assert found != Calibration()
    assert (found == parent.decoding.calibration) == is_kept
