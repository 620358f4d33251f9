"""Time trained models on OntoGUM dev, from words to clusters, in float32 and with no cache.

The models take turns at each document, so that a drift of the machine reaches all alike.
"""

import argparse
import time
from pathlib import Path

from spanlink.corpora import load_split
from spanlink.inference import load_model
from spanlink.progress import track
from spanlink.reports.record import Recorder
from spanlink.store.model_folders import open_model_folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="run folders, each of another network")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, documents = Recorder(), load_split("ontogum", "dev")
    models = {open_model_folder(run).spec.network: load_model(run) for run in arguments.runs}
    if len(models) < len(arguments.runs):
        parser.error("two of the runs have one network")
    seconds = dict.fromkeys(models, 0.0)
    for model in models.values():
        model.predict(documents[0])  # sets up kernels
    for document in track(documents, "Timing"):
        for network, model in models.items():
            began = time.perf_counter()
            model.predict(document)
            seconds[network] += time.perf_counter() - began
    n_words = sum(len(document.words) for document in documents)
    speeds = {network: n_words / total for network, total in seconds.items()}
    for network, speed in speeds.items():
        print(f"{network:<12} {speed:7,.0f} words a second")
    if arguments.record:
        config = {"runs": arguments.runs}
        recorder.write(arguments.record, metrics=speeds, config=config, models=arguments.runs)


if __name__ == "__main__":
    main()
