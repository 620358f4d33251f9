"""Resolving in onnxruntime, in ONNX folders, in threads and in other processes."""

import json
import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event, get_ident

import numpy as np
import onnx
import pytest
import torch

from spanlink import Resolver, SpanlinkError
from spanlink.corpora import load_split
from spanlink.export.mba_graph import export_head
from spanlink.export.onnx_folder import save_onnx
from spanlink.inference import load_model
from spanlink.models.clustering import ClusteringModel
from spanlink.pipeline.given import GivenMentions
from spanlink.pipeline.passage import Passage
from spanlink.runtime.onnx_backend import OnnxBackend
from spanlink.runtime.onnx_model import OnnxModel, graphs_name
from spanlink.store.model_folders import open_model_folder
from support import ROOT, document

DOCUMENTS = load_split("sample", "train")[:4]
STORY = DOCUMENTS[0]
FEATURES = ["speaker", "genre", "distance", "sentence_distance", "segment_distance"]
FEATURES += ["same_words", "overlap", "same_width"]
# The last is the docs' example of a new feature.
exec(re.findall(r"```python\n(.+?)```", (ROOT / "docs/new-system.md").read_text("utf-8"), re.S)[-1])


@pytest.fixture(scope="module")
def exact(tiny_model, tmp_path_factory):
    """An ONNX folder in float32."""
    save_onnx(load_model(tiny_model), folder := tmp_path_factory.mktemp("onnx"), in_int8=False)
    return folder


@pytest.mark.parametrize("window", [None, 48])
def test_both_backends_give_the_same_clusters(exact, tiny_model, window):
    pipelines = [load_model(folder).pipeline(window=window) for folder in (exact, tiny_model)]
    for text in DOCUMENTS:
        ours, theirs = (p.find(text, singletons=True).entities for p in pipelines)
        assert list(map(list, ours)) == list(map(list, theirs)) != []


@pytest.mark.parametrize(
    "settings",
    [
        {"content_scoring": True, "features": FEATURES, "recovery_ratio": 0.2},
        {"biaffine_spans": True, "singleton_weight": 0, "recovery_ratio": 0},
        {"refinement_layers": 0, "singleton_weight": 0, "alignment_scale": None, "min_spans": 40},
        {"product_term": False, "distance_prior": False, "alignment_offset": False},
        {"rescoring": False, "recovery_ratio": 0},
    ],
)
def test_the_heads_graph_scores_as_the_network_does(exact, tiny_model, settings):
    trained, spec = load_model(tiny_model), open_model_folder(exact).spec
    spec = spec.model_copy(update={"settings": spec.settings | settings | {"max_antecedents": 500}})
    model = ClusteringModel.around(trained.encoder, spec).eval()
    for weight in model.network.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    shutil.copytree(exact, "own", ignore=shutil.ignore_patterns("checksums.json"))
    export_head(model.network, model.encoder.standardiser, None, 32, Path("own/head.onnx"))
    Path("own/graphs.json").write_text(
        json.dumps(json.loads((exact / "graphs.json").read_text()) | {"sizes": {}})
    )
    backends = OnnxBackend(Path("own"), spec, threads=1), model.pipeline().backend

    spoken = replace(STORY, speakers=tuple("AB"[n // 30 % 2] for n in range(len(STORY.words))))
    for text, given in ((spoken, None), (spoken, STORY.clusters[0]), (document("Ann left"), None)):
        segments = backends[0].segment(text)
        passage = GivenMentions(given, 8).mark(Passage.of(text, segments))
        ours, theirs = (backend.link(backend.encode(segments), passage) for backend in backends)
        assert ours.spans == theirs.spans
        np.testing.assert_allclose(ours.mention_scores, theirs.mention_scores, atol=2e-3)
        np.testing.assert_allclose(
            np.sort(ours.scores), np.sort(theirs.scores), atol=5e-3, rtol=1e-3
        )


def test_an_onnx_folder_needs_no_cache_and_its_damage_is_named(
    spanlink, tiny, tiny_model, monkeypatch
):
    assert spanlink("export", tiny_model, "onnx", "--onnx").status == 0
    operators = {node.op_type for node in onnx.load("onnx/encoder.onnx").graph.node}
    assert {"MultiHeadAttention", "DynamicQuantizeMatMul"} <= operators
    assert not any(sys.prefix.encode() in file.read_bytes() for file in Path("onnx").iterdir())
    Resolver.load("onnx").save("copy")
    assert Resolver.load("copy")(STORY).clusters == tiny(STORY).clusters
    assert spanlink("evaluate", "copy", "sample").status == 0
    assert not Path("cache").exists()
    monkeypatch.setattr("spanlink.runtime.sessions.has_vnni", lambda: False)
    assert Resolver.load("onnx")(STORY).document.clusters == STORY.clusters
    assert "only predicts" in spanlink("export", "onnx", "other").err

    for name in ("encoder.onnx", "head.onnx", "embeddings.npy", "tokenizer.json"):
        Path("copy", name).write_bytes(Path("onnx", name).read_bytes()[:-9])
        with pytest.raises(SpanlinkError, match=f"{name}: is missing or cut short"):
            Resolver.load("copy")
        shutil.copy(Path("onnx", name), "copy")


def test_a_cache_that_is_damaged_and_cannot_be_written_still_serves(
    tiny, tiny_model, session_cache, monkeypatch, caplog
):
    entry = Path("spanlink", graphs_name(open_model_folder(tiny_model)))
    shutil.copytree(session_cache / entry, "cache" / entry)
    monkeypatch.setattr("spanlink.runtime.cache._is_writable", lambda _: False)
    assert (Resolver.load(tiny_model)(STORY).clusters, caplog.text) == (tiny(STORY).clusters, "")
    ("cache" / entry / "head.onnx").write_bytes(b"")
    assert Resolver.load(tiny_model, precision="int8")(STORY).clusters == tiny(STORY).clusters
    assert "cannot be written" in caplog.text


def test_another_system_keeps_its_head_in_torch_beside_an_int8_encoder():
    resolver = Resolver.load(ROOT / "tests/stored/v1/c2f", precision="int8")
    assert not isinstance(resolver._model, OnnxModel)
    assert resolver._model.encoder.engine
    assert any(result.clusters for result in resolver.pipe(load_split("sample", "dev")))


def test_a_resolver_pickles_without_its_weights(
    load_resolver, tiny_model, shared_cache, monkeypatch
):
    monkeypatch.chdir(tiny_model.parent)
    resolver = load_resolver("model", singletons=True, threshold=0.2)
    pickled = pickle.dumps(resolver)
    monkeypatch.chdir(ROOT)
    result = pickle.loads(pickled)(STORY)
    assert (len(pickled) < 1000, result) == (True, resolver(STORY))
    assert pickle.loads(pickle.dumps(result)).resolved_text == result.resolved_text


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_threads_load_and_share_resolvers(tiny, tiny_model, shared_cache, monkeypatch, precision):
    monkeypatch.setattr("spanlink.pipeline.segmenter._MAX_KNOWN_WORDS", 3)
    with ThreadPoolExecutor(4) as pool:
        load = partial(Resolver.load, precision=precision, threads=2)
        resolver, *_ = pool.map(load, [tiny_model] * 4)
        expected = [resolver(text).clusters for text in DOCUMENTS] * 5
        assert [result.clusters for result in pool.map(resolver, DOCUMENTS * 5)] == expected
    assert [result.clusters for result in resolver.pipe(DOCUMENTS * 5)] == expected
    assert torch.nn.init.uniform_(torch.zeros(9)).any()


def test_results_before_a_bad_source_come_out(load_resolver, tiny_model):
    results = load_resolver(tiny_model, threads=2).pipe(["One.", "Two.", 3])
    assert [next(results).text, next(results).text] == ["One.", "Two."]
    with pytest.raises(SpanlinkError, match="expected a string"):
        next(results)


def test_pipe_keeps_its_model_when_the_folder_is_gone():
    shutil.copytree(ROOT / "tests/stored/v3/mba/model", "own")
    resolver = Resolver.load("own", threads=2)
    shutil.rmtree("own")
    assert list(resolver.pipe(DOCUMENTS)) == [resolver(text) for text in DOCUMENTS]


@pytest.mark.parametrize("window", [None, 200])
def test_a_long_text_is_encoded_on_several_threads_with_the_same_result(
    load_resolver, tiny_model, monkeypatch, window
):
    text, threads, encode = list(STORY.words) * 12, set(), OnnxBackend.encode
    on_one = load_resolver(tiny_model, window=window, threads=1)(text)
    are_several = Event()

    def encode_beside_another(*given):
        threads.add(get_ident())
        if len(threads) > 1:
            are_several.set()
        are_several.wait(5)  # or one thread may finish each segment before the next is handed out
        return encode(*given)

    monkeypatch.setattr(OnnxBackend, "encode", encode_beside_another)
    assert load_resolver(tiny_model, window=window, threads=3)(text) == on_one
    assert on_one.clusters
    assert len(threads - {get_ident()}) > 1
