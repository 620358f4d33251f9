import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from spanlink import SpanlinkError
from spanlink.encoders.standardiser import Standardiser
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.store.spec import EncoderSettings
from support import document

TEXT = document("Marit polished the unpolishable lamp .")
FAMILIES = ("bert", "roberta", "modernbert")


def load(name, **settings):
    return TransformerEncoder.from_pretrained(EncoderSettings(name=str(name), **settings)).eval()


def encode(encoder, found=TEXT):
    return encoder(encoder.segmenter(found))


def entries(folder):
    return sorted(folder.rglob("*.safetensors"))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("pooling", "pool"), [("mean", lambda s: s.mean(0)), ("first", lambda s: s[0])]
)
def test_words_pool_the_transformers_own_states(encoders, family, pooling, pool):
    encoder = load(encoders[family], pooling=pooling)
    (segment,) = encoder.segmenter(TEXT)
    states = AutoModel.from_pretrained(encoders[family])(torch.tensor(segment.subword_ids)[None])[
        0
    ][0]
    expected = torch.stack([pool(states[segment.subword_words == word]) for word in range(6)])
    torch.testing.assert_close(encode(encoder), expected)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("dropped", "trained"), [(0, 0), (0, 1), (0, 2), (1, 1)])
def test_the_cache_changes_no_vector(encoders, tmp_path, family, dropped, trained):
    long_text = document("the lamp " * 90 + ".")  # beyond ModernBERT's local attention
    encoder = load(encoders[family], dropped_layers=dropped, trained_layers=trained)
    expected = encode(encoder, long_text)
    encoder.cache_in(tmp_path)
    for _ in ("computed", "read back"):
        torch.testing.assert_close(encode(encoder, long_text), expected)
    assert entries(tmp_path)


def test_a_segment_is_encoded_once_while_it_is_remembered(encoders):
    encoder, calls = load(encoders["bert"], segment_length=16), []
    segments = encoder.segment(document("Marit polished the lamp . " * 3 + "Then she lit it ."))
    expected = encoder(segments)
    encoder.transformer.register_forward_hook(lambda *_: calls.append(1))
    with encoder.remembering():
        encoder(segments[-1:])
        torch.testing.assert_close(encoder(segments), expected)
    n_different = len({tuple(segment.subword_ids) for segment in segments})
    assert len(calls) == n_different > 1
    encoder(segments[-1:])
    assert len(calls) == n_different + 1


def test_only_the_trained_layers_learn_and_drop_out(encoders, tmp_path):
    encoder = load(encoders["bert"], dropped_layers=1, trained_layers=1).train()
    encoder.cache_in(tmp_path)
    encode(encoder).square().sum().backward()
    learning = {name.split(".")[3] for name, p in encoder.named_parameters() if p.grad is not None}
    assert learning == {"1"}
    assert [layer.training for layer in encoder.transformer.encoder.layer] == [False, True]


def test_entries_are_keyed_by_encoder_text_and_settings(encoders, tmp_path):
    def n_entries_after(family, found=TEXT, **settings):
        encoder = load(encoders[family], **settings)
        encoder.cache_in(tmp_path)
        encode(encoder, found)
        return len(entries(tmp_path))

    assert n_entries_after("bert", trained_layers=2) == 1
    assert n_entries_after("bert", trained_layers=1, dropped_layers=1) == 1  # the same frozen layer
    assert n_entries_after("bert", trained_layers=1) == 2
    assert n_entries_after("bert", document("other text"), trained_layers=1) == 3
    assert n_entries_after("roberta", trained_layers=1) == 4


def test_entries_in_bfloat16_are_close_and_kept_apart(encoders, tmp_path):
    vectors = []
    for precision in ("float32", "bfloat16"):
        encoder = load(encoders["bert"], trained_layers=1, cache_precision=precision)
        encoder.cache_in(tmp_path)
        vectors.append(encode(encoder))
    assert len(entries(tmp_path)) == 2
    assert not torch.equal(*vectors)
    torch.testing.assert_close(*vectors, atol=0.05, rtol=0)


def test_a_damaged_entry_is_rebuilt_at_full_precision(encoders, tmp_path):
    encoder = load(encoders["bert"], trained_layers=1)
    encoder.cache_in(tmp_path)
    encode(encoder)
    (entry,) = entries(tmp_path)
    whole = entry.read_bytes()
    entry.write_bytes(whole[:100])
    with torch.autocast("cpu", torch.bfloat16):
        encode(encoder)
    assert entry.read_bytes() == whole


def test_a_checkpoint_like_spanberts_keeps_its_case(encoders, tmp_path):
    """It has half-precision .bin weights, a vocabulary and no tokenizer config."""
    source = Path(encoders["bert"])
    shutil.copy(source / "config.json", tmp_path)
    weights = load_file(source / "model.safetensors")
    torch.save({name: w.half() for name, w in weights.items()}, tmp_path / "pytorch_model.bin")
    vocabulary = load(source).tokenizer.get_vocab()
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))

    encoder = load(tmp_path, lower_case=False)
    assert encoder.segmenter.subwords(["Marit"]) == [[vocabulary["Marit"]]]
    assert encode(encoder).dtype == torch.float32


def test_weights_under_other_names_are_refused_not_left_random(encoders):
    shutil.copytree(encoders["bert"], "renamed")
    weights = load_file(Path(encoders["bert"]) / "model.safetensors")
    renamed = {name.replace("layer.2.", "block.2."): weight for name, weight in weights.items()}
    save_file(renamed, "renamed/model.safetensors")
    with pytest.raises(SpanlinkError, match=r"lacks 16 of the weights .* encoder\.layer\.2"):
        load("renamed")


@pytest.mark.parametrize(
    "setting", [{"segment_length": 600}, {"trained_layers": 4}, {"dropped_layers": 3}]
)
def test_settings_beyond_the_encoder_are_refused(encoders, setting):
    with pytest.raises(SpanlinkError, match=f"encoder.{next(iter(setting))} is"):
        load(encoders["bert"], **setting)


def test_the_standardiser_learns_in_training_alone():
    standardiser = Standardiser(2)
    words = torch.randn(500, 2) * torch.tensor([30, 0.1]) + 7
    scaled = standardiser(words)
    torch.testing.assert_close(
        torch.std_mean(scaled, dim=0), (torch.ones(2), torch.zeros(2)), atol=0.01, rtol=0
    )
    standardiser.eval()(words + 100)
    torch.testing.assert_close(standardiser(words), scaled)
