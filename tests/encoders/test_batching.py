"""The path that a GPU takes, run on the CPU."""

import pytest
import torch

from spanlink import Resolver
from spanlink.corpora import load_split
from spanlink.encoders.batching import BatchingEngine, run_in_batches
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.export.quantise import export_encoder
from spanlink.runtime.sessions import open_session
from spanlink.store.spec import EncoderSettings

DOCUMENTS = load_split("sample", "train")[:4]


@pytest.mark.parametrize(
    "family",
    ["bert", "roberta", "modernbert"],
)
@torch.no_grad()
def test_batches_and_int8_give_each_segment_its_own_states(encoders, family, tmp_path):
    encoder = TransformerEncoder.from_pretrained(
        EncoderSettings(name=encoders[family], segment_length=300)
    ).eval()
    segments = [torch.tensor(encoder.segment(document)[0].subword_ids) for document in DOCUMENTS]
    segments.append(torch.cat(segments)[:300])
    alone = [encoder.transformer(input_ids=ids[None]).last_hidden_state[0] for ids in segments]
    torch.testing.assert_close(run_in_batches(encoder.transformer, segments), alone)
    export_encoder(encoder.transformer, segments, tmp_path / "g", max_length=300, largest_step=63)
    session, embed = open_session(tmp_path / "g", 1), encoder.transformer.get_input_embeddings()
    outputs = (session.run(None, {"embeddings": embed(ids[None]).numpy()}) for ids in segments)
    rounded = [torch.tensor(states[0]) for (states,) in outputs]
    torch.testing.assert_close(rounded, alone, atol=0.05, rtol=0)


def test_pipe_encodes_many_documents_in_one_call(tiny_model):
    resolver = Resolver.load(tiny_model, precision="float32")
    alone = [resolver(document).document for document in DOCUMENTS]
    encoder, calls = resolver._model.encoder, []
    encoder.engine = BatchingEngine(encoder.transformer, mixed_precision=False)
    encoder.transformer.register_forward_hook(lambda *_: calls.append(1))
    assert [result.document for result in resolver.pipe(DOCUMENTS)] == alone
    assert len(calls) == 1
