"""LoRA, and settings that depend on the encoder."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer, BertTokenizer

from spanlink.corpora import load_split
from spanlink.inference import load_model
from spanlink.training import MBAModule, build

STORY = load_split("sample", "train")[0]


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_lora_trains_small_changes_that_export_merges_in(
    spanlink, quick, encoders, two_documents, family
):
    overrides = [f"encoder.name={encoders[family]}", "encoder.lora.rank=2"]
    assert spanlink("train", *quick, *overrides, "stages.joint.encoder_lr=0.05").status == 0
    trained = [
        name
        for name in torch.load("run/checkpoints/best.ckpt")["state_dict"]
        if "transformer" in name
    ]
    assert trained
    assert all(".lora_" in name and ".2." in name for name in trained)

    module = MBAModule.load_from_checkpoint("run/checkpoints/last-joint.ckpt").eval()
    module.export("merged")
    pretrained = load_file(f"{encoders[family]}/model.safetensors")
    merged = load_model("merged").encoder
    weights = merged.transformer.state_dict()
    ranks = {
        int(torch.linalg.matrix_rank(w - pretrained[n], atol=1e-5))
        for n, w in weights.items()
        if w.dim() == 2
    }
    assert ranks == {0, 2}
    adapted = module.model.encoder.encode_document(STORY)
    torch.testing.assert_close(merged.encode_document(STORY), adapted, atol=1e-3, rtol=0)

    assert spanlink("export", "merged", "small", "--compact").status == 0
    assert "conll" in json.loads(spanlink("evaluate", "small", "sample", "--json").out)
    factors = [t for key, t in load_file("small/changes.safetensors").items() if ":left" in key]
    assert {factor.shape[1] for factor in factors} == {2}
    unpacked = load_model("small").encoder.transformer.state_dict()
    torch.testing.assert_close(unpacked, weights, atol=1e-3, rtol=0)


def test_lora_shares_cached_features_by_its_frozen_layers_alone(quick, tmp_path):
    for layers, rank in ((1, 0), (1, 2), (2, 2)):
        module, _ = build([*quick, f"encoder.trained_layers={layers}", f"encoder.lora.rank={rank}"])
        module.open_cache()
        module.model.fill_cache(STORY)
    assert len(list((tmp_path / "cache/spanlink/features").iterdir())) == 2


def test_the_papers_recipe_reads_lower_case_with_an_uncased_encoder(quick, encoders, tmp_path):
    cased = BertTokenizer.from_pretrained(encoders["bert"])
    pieces = dict.fromkeys(
        p if p in cased.all_special_tokens else p.lower() for p in cased.get_vocab()
    )
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained("uncased")
    for name in ("config.json", "model.safetensors"):
        (tmp_path / "uncased" / name).symlink_to(f"{encoders['bert']}/{name}")
    for name, expected in (("uncased", "marit"), (encoders["bert"], "Marit")):
        module, _ = build([*quick, "experiment=paper", f"encoder.name={name}"])
        encoder = module.model.encoder
        assert encoder.tokenizer.decode(*encoder.segmenter.subwords(["Marit"])) == expected


@pytest.fixture
def bare_encoder(encoders):
    """A cased encoder's folder as old checkpoints have it: weights, a config and a vocab.txt."""
    shutil.copytree(encoders["bert"], "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    vocabulary = AutoTokenizer.from_pretrained(encoders["bert"]).get_vocab()
    Path("bare/vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    return "encoder.name=bare"


def test_a_cased_vocabulary_keeps_its_capitals(spanlink, quick, bare_encoder):
    assert spanlink("train", *quick, bare_encoder).status == 0
    tokenizer = load_model("run").encoder.tokenizer
    assert tokenizer.encode("The") != tokenizer.encode("the")


def test_a_run_that_began_in_lower_case_goes_on_so(spanlink, quick, bare_encoder):
    assert spanlink("train", *quick, bare_encoder, "encoder.lower_case=null").status == 0
    assert "resuming" in spanlink("train", *quick, bare_encoder).err
    tokenizer = load_model("run").encoder.tokenizer
    assert tokenizer.encode("The") == tokenizer.encode("the")


def test_an_encoder_without_a_vocabulary_is_refused(spanlink, quick, bare_encoder):
    Path("bare/vocab.txt").unlink()
    assert "bare has no vocabulary" in spanlink("train", *quick, bare_encoder).err


def test_an_encoder_decoder_is_refused_as_that(spanlink, quick, encoders):
    shutil.copytree(encoders["bert"], "mt5")
    AutoConfig.for_model("mt5").save_pretrained("mt5")
    assert "is an encoder-decoder (mt5)" in spanlink("train", *quick, "encoder.name=mt5").err


@pytest.mark.parametrize("precision", ["bf16-true", "16-true", "64"])
def test_a_precision_that_converts_the_weights_is_refused(spanlink, quick, precision):
    assert "use bf16-mixed" in spanlink("train", *quick, f"trainer.precision={precision}").err


@pytest.mark.parametrize("is_frozen", [True, False])
def test_the_table_of_subwords_can_stay_as_it_is_while_all_layers_train(spanlink, quick, is_frozen):
    overrides = ["encoder.trained_layers=null", f"encoder.frozen_embeddings={is_frozen}"]
    assert spanlink("train", *quick, *overrides).status == 0
    assert spanlink("export", "run", "small", "--compact").status == 0
    changed = " ".join(load_file("small/changes.safetensors"))
    assert ("word_embeddings" in changed, "layer.0." in changed) == (not is_frozen, True)
