"""Time all that a clustering model does after its encoder, as a share of the encoder's time."""

import argparse
import time
from pathlib import Path

import torch

from spanlink.cli.configs import for_each_config
from spanlink.corpora import load_split
from spanlink.inference import load_model
from spanlink.networks.decoding import decode
from spanlink.progress import track
from spanlink.reports.record import Recorder
from spanlink.training import MBAModule


def untrained_model(documents):
    configs = []
    for_each_config(["model=mba", "experiment=cpu"], configs.append)
    return MBAModule.build(configs[0], documents).model.eval()


@torch.inference_mode()
def seconds_for(model, document):
    """Of the encoder's layers, and of everything from word vectors to clusters."""
    segments = model.encoder.segmenter(document)
    began = time.perf_counter()
    words, inputs = model.read(document, segments)
    encoded = time.perf_counter()
    links = model.network(words, inputs)
    decode(links, singletons=model.singletons)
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
    model = load_model(arguments.model) if arguments.model else untrained_model(documents)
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
