"""Table 3: the speed of MBA, C2F-Coref and CorefQA, with one encoder and on the same documents.

The models are untrained. Each keeps a fixed number of spans and pairs, whatever its weights.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median

import torch

from spanlink.corpora import load_split
from spanlink.reports.record import Recorder
from spanlink.training import build

SYSTEMS = {
    "MBA": ("model=mba", "experiment=paper"),
    "MBA, small head": ("model=mba", "experiment=tables"),
    "C2F-Coref": ("model=c2f", "experiment=paper"),
    "C2F-Coref, small head": ("model=c2f", "experiment=tables"),
    "CorefQA": ("model=corefqa", "experiment=paper"),
}
ENCODER = ("encoder=roberta", "encoder.dropped_layers=4", "encoder.segment_length=384")
MIN_SECONDS = 0.5


def seconds_for(model, document, bfloat16):
    """From words to clusters. A fast system repeats the document until the clock can tell."""
    began, n_done = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < MIN_SECONDS:
        with torch.autocast("cpu", enabled=bfloat16):
            model.predict(document)
        n_done += 1
    return seconds / n_done


def most_typical(documents, count):
    middle = median(len(document.words) for document in documents)
    return sorted(documents, key=lambda document: abs(len(document.words) - middle))[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", default=ENCODER, help="to choose the encoder")
    parser.add_argument(
        "--documents",
        type=int,
        default=5,
        help="the N of OntoGUM dev that are nearest its median length",
    )
    parser.add_argument("--rows", type=int, default=50, help="the first N of GAP validation")
    parser.add_argument("--bfloat16", action="store_true", help="mixed precision, for all systems")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder = Recorder()
    corpora = {
        "ontogum": most_typical(load_split("ontogum", "dev"), arguments.documents),
        "gap": load_split("gap", "dev")[: arguments.rows],
    }
    speeds, seconds = ({name: {} for name in corpora} for _ in range(2))
    for label, overrides in SYSTEMS.items():
        module, _ = build([*overrides, "data=sample", *arguments.overrides])
        model = module.model.eval()
        for layer in model.modules():
            if arguments.bfloat16 and isinstance(layer, torch.nn.Linear):
                layer.bfloat16()  # once, or autocast would do it at each call
        timed = partial(seconds_for, model, bfloat16=arguments.bfloat16)
        timed(load_split("sample", "dev", task="pronouns")[0])  # sets up kernels
        for name, documents in corpora.items():
            seconds[name][label] = list(map(timed, documents))
            speeds[name][label] = 1 / fmean(seconds[name][label])
            print(
                f"{label:<22} {name:<8} {speeds[name][label]:9.4f} documents a second", flush=True
            )
    if arguments.record:
        lengths = {name: [len(d.words) for d in documents] for name, documents in corpora.items()}
        metrics = {name: {"dev": by_system} for name, by_system in speeds.items()}
        config = {"systems": SYSTEMS, "encoder": arguments.overrides, "words": lengths}
        config["precision"] = "bf16-mixed" if arguments.bfloat16 else "32-true"
        recorder.write(arguments.record, metrics=metrics, config=config, seconds=seconds)


if __name__ == "__main__":
    main()
