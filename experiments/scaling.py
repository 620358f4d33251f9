"""How `spanlink predict --output-dir` scales: speed with workers, and memory with records."""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from spanlink.corpora import load_split
from spanlink.reports.record import Recorder

from bundled_tables import words_per_second

WORKERS = (1, 2)
N_PASSES = 3
N_RECORDS = (10_000, 100_000)
SECONDS_BETWEEN_LOOKS = 0.5
WORDS_IN_A_SHORT_RECORD = 10


def resolve(texts, model, n_workers):
    """Run the command with one thread for each worker. Start-up counts towards its time."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, shards = Path(folder, "corpus.jsonl"), Path(folder, "shards")
        corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        options = ["--model", model, "--output-dir", shards, "--workers", str(n_workers)]
        began, peak = time.perf_counter(), 0
        command = psutil.Popen(
            [sys.executable, "-m", "spanlink", "predict", corpus, "--shard-size", "50", *options],
            env=os.environ | {"OMP_NUM_THREADS": str(n_workers)},
        )
        while psutil.wait_procs([command], SECONDS_BETWEEN_LOOKS)[1]:
            with suppress(psutil.NoSuchProcess):
                family = (command, *command.children(recursive=True))
                peak = max(peak, sum(process.memory_info().rss for process in family))
        seconds = time.perf_counter() - began
        n_results = sum(shard.read_bytes().count(b"\n") for shard in shards.glob("*.jsonl"))
    if n_results != len(texts):
        sys.exit(f"the command resolved {n_results} of {len(texts)} records")
    n_words = sum(len(text.split()) for text in texts)
    return {"words": n_words, "seconds": seconds, "peak_gib": peak / 2**30}


def short_records(texts, count):
    """Each has a number of its own, so that no cache of words or texts could stay small."""
    starts = (" ".join(text.split()[: WORDS_IN_A_SHORT_RECORD - 1]) for text in texts)
    return [f"{number} {start}" for number, start in enumerate(islice(cycle(starts), count))]


def speed(texts, model):
    passes = [{n: resolve(texts, model, n) for n in WORKERS} for _ in range(N_PASSES)]
    speeds = {n: median(words_per_second(found[n]) for found in passes) for n in WORKERS}
    return {"words_a_second": speeds, "passes": passes}


def memory(texts, model):
    found = {n: resolve(short_records(texts, n), model, max(WORKERS)) for n in N_RECORDS}
    return {"peak_gib": {n_records: run["peak_gib"] for n_records, run in found.items()}}


def main():
    figures = {"speed": speed, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, model = Recorder(), arguments.model
    texts = [row.text for row in load_split("gap", "train")]
    resolve(texts[:1], model, 1)  # a first start downloads, unpacks and builds
    metrics = figures[arguments.figure](texts, model)
    print(json.dumps(metrics, indent=2))
    if arguments.record:
        recorder.write(arguments.record, metrics=metrics, config={"model": model})


if __name__ == "__main__":
    main()
