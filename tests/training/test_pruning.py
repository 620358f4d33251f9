import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from spanlink import Resolver
from spanlink.corpora import load_split
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.export.loading import load_in_torch
from spanlink.models.storage import save_model
from spanlink.store.spec import AFTER_HEADS, AFTER_NEURONS, EncoderSettings, KeptUnits
from spanlink.training import MBAModule, build
from spanlink.training.pruning import make_up_for_pruning

KEPT = KeptUnits(head_size=16, heads=[[1], [0, 1], [0]], neurons=[[3, 9], [0], list(range(40))])
SAMPLES = load_split("sample", "train")


def silence(transformer, kept):
    """Zero the weights through which the units that are not kept would act."""
    for name, (axis, indices) in kept.slices().items():
        if axis == 1:
            weight = transformer.get_parameter(name).data
            weight[:, [n for n in range(weight.size(1)) if n not in indices]] = 0


@pytest.fixture
def halved(quick, tiny_model):
    return [*quick, f"pruning.by={tiny_model}", "pruning.heads=0.5", "pruning.neurons=0.5"]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_pruned_encoder_is_the_whole_one_with_the_other_units_silent(encoders, family):
    settings = EncoderSettings(name=encoders[family])
    whole, pruned = (TransformerEncoder.from_pretrained(settings, None, k) for k in (None, KEPT))
    silence(whole.transformer, KEPT)
    torch.testing.assert_close(*(e.eval().encode_document(SAMPLES[0]) for e in (whole, pruned)))


def test_the_units_that_the_guide_does_without_are_taken_out(quick, tiny_model):
    neurons = [list(range(16)), list(range(16, 48)), list(range(16, 64))]
    used = KeptUnits(head_size=16, heads=[[1], [0], [1]], neurons=neurons)
    silence((guide := load_in_torch(tiny_model)).encoder.transformer, used)
    save_model(guide, Path("guide"))
    module, _ = build([*quick, "pruning.by=guide", "pruning.heads=0.5", "pruning.neurons=0.5"])
    assert module.model.encoder.kept == used


def test_the_kept_units_make_up_for_the_others(encoders):
    settings = EncoderSettings(name=encoders["bert"])
    kept = KeptUnits(head_size=16, heads=[[0]] * 3, neurons=[list(range(32))] * 3)
    whole, cut, mended = (
        TransformerEncoder.from_pretrained(settings, None, k).eval() for k in (None, kept, kept)
    )
    make_up_for_pruning(mended, SAMPLES[1:])
    exact, *others = (encoder.encode_document(SAMPLES[0]) for encoder in (whole, cut, mended))
    before, after = ((vectors - exact).norm() for vectors in others)
    assert after < 0.7 * before


def test_a_pruned_model_is_the_same_in_every_form(spanlink, halved, tiny_model):
    shutil.copytree(tiny_model, "guide")
    overrides = [*halved, "pruning.by=guide", "encoder.lora.rank=2", "encoder.trained_layers=2"]
    assert spanlink("train", *overrides).status == 0
    shutil.rmtree("guide")
    assert spanlink("export", "run", "compact", "--compact", "--graphs").status == 0
    models = [load_in_torch(folder) for folder in ("run", "compact")]
    models.append(MBAModule.load_from_checkpoint("run/checkpoints/best.ckpt").model.eval())
    exact, *others = (model.encoder.encode_document(SAMPLES[0]) for model in models)
    for vectors in others:
        torch.testing.assert_close(vectors, exact, atol=0.02, rtol=0)
    assert sum(map(len, models[1].encoder.kept.neurons)) < 3 * 64

    backend = Resolver.load("compact", precision="int8")._pipeline.backend
    in_int8 = torch.from_numpy(backend.encode(backend.segment(SAMPLES[0])))
    assert (models[0].encoder.standardiser(in_int8) - exact).norm() < 0.05 * exact.norm()
    changes = load_file("compact/changes.safetensors")
    for path in (AFTER_HEADS, AFTER_NEURONS):
        assert f"encoder.transformer.{path.format(2)}.weight:left" in changes


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("pruning.by=null", "pruning needs pruning.by"),
        ("pruning.heads=0", "pruning.heads"),
        ("init_from=PARENT", "pruning is for a new clustering model"),
        ("encoder.name=ROBERTA", "must be a clustering model on"),
    ],
)
def test_pruning_that_cannot_work_is_refused(
    spanlink, halved, tiny_model, encoders, override, message
):
    override = override.replace("PARENT", str(tiny_model)).replace("ROBERTA", encoders["roberta"])
    result = spanlink("train", *halved, override)
    assert (result.status, message in result.err) == (1, True), result.err


def test_a_run_that_borrows_pruned_weights_takes_their_shape(quick, halved):
    lender, _ = build(halved)
    lender.export("lender")
    module, _ = build([*quick, "weights_from=lender", "encoder.dropped_layers=1"])
    own, lent = (each.model.encoder.transformer.state_dict() for each in (module, lender))
    assert len(module.model.encoder.kept.heads) == 2
    torch.testing.assert_close(own, {name: lent[name] for name in own})
