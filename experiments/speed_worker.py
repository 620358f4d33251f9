"""Time one system for speed.py: each line of its input lists texts, and it answers with a line."""

import json
import os
import resource
import sys
import time
from pathlib import Path

# F-coref's architecture, with an untrained head. Its speed does not depend on its weights.
PEER_ENCODER = "distilbert/distilroberta-base"
PEER_HEAD = {
    **{"max_span_length": 30, "top_lambda": 0.25, "ffnn_size": 1024},
    **{"dropout_prob": 0.3, "max_segment_len": 512},
}
PEER_FOLDER = Path(sys.prefix) / "untrained-f-coref"


def load_fastcoref():
    import spacy
    from fastcoref import FCoref

    if not (PEER_FOLDER / "tokenizer.json").exists():
        from fastcoref.coref_models.modeling_fcoref import FCorefModel
        from transformers import AutoConfig, AutoTokenizer

        config = AutoConfig.from_pretrained(PEER_ENCODER)
        config.coref_head = PEER_HEAD
        FCorefModel.from_pretrained(PEER_ENCODER, config=config).save_pretrained(PEER_FOLDER)
        AutoTokenizer.from_pretrained(PEER_ENCODER).save_pretrained(PEER_FOLDER)
    peer = FCoref(str(PEER_FOLDER), "cpu", spacy.blank("en"), enable_progress_bar=False)
    return lambda texts: (result.get_clusters() for result in peer.predict(texts))


def load_spanlink(model):
    from spanlink import Resolver

    resolver = Resolver.load(model, device="cpu")
    return lambda texts: (result.clusters for result in resolver.pipe(texts))


def seconds_for(resolve, texts):
    began = time.perf_counter()
    for _ in resolve(texts):
        pass
    return time.perf_counter() - began


def peak_gib():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**30
    # On Linux, getrusage would count the parent's memory at the fork.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**20


if __name__ == "__main__":
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libraries may print
    resolve = load_fastcoref() if sys.argv[1] == "fastcoref" else load_spanlink(sys.argv[1])
    for line in sys.stdin:
        seconds = seconds_for(resolve, json.loads(line))
        print(
            json.dumps({"seconds": seconds, "peak_gib_so_far": peak_gib()}),
            file=answers,
            flush=True,
        )
