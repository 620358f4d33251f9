"""Time all that a clustering model does after its encoder, as a share of the encoder's time."""

import argparse
import time
from pathlib import Path

from spanlink.corpora import load_split
from spanlink.inference import load_model
from spanlink.pipeline.decoding import choose, join
from spanlink.pipeline.passage import Passage
from spanlink.progress import track
from spanlink.reports.record import Recorder
from spanlink.training import build


def untrained_model():
    module, _ = build(["model=mba", "experiment=cpu"])
    return module.model.eval()


def seconds_for(model, document):
    """Of the encoder's layers, and of everything from word vectors to clusters."""
    backend = model.backend()
    passage = Passage.of(document, segments := backend.segment(document))
    began = time.perf_counter()
    vectors = backend.encode(segments)
    encoded = time.perf_counter()
    join(choose(backend.link(vectors, passage)), model.decoding, singletons=model.singletons)
    return encoded - began, time.perf_counter() - encoded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", nargs="?", help="a model folder (default: untrained MBA, experiment=cpu)"
    )
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder = Recorder()
    documents = load_split("ontogum", "dev")
    model = load_model(arguments.model) if arguments.model else untrained_model()
    seconds_for(model, documents[0])  # the first call sets up kernels and threads
    timings = [seconds_for(model, document) for document in track(documents, "Timing")]
    encoder, head = map(sum, zip(*timings, strict=True))
    print(f"Encoder {encoder:.2f} s, after it {head:.2f} s: {head / encoder:.1%}")
    if arguments.record:
        n_words = sum(len(document.words) for document in documents)
        result = {"encoder_seconds": encoder, "head_seconds": head, "words": n_words}
        config = {"model": arguments.model}
        recorder.write(arguments.record, metrics={"ontogum": {"dev": result}}, config=config)


if __name__ == "__main__":
    main()
