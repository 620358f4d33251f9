"""Time the bundled models and fastcoref on the same raw texts, each in a process of its own."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from matplotlib.figure import Figure

from spanlink.corpora import load_split
from spanlink.corpora.download import data_folder
from spanlink.formats import write_documents
from spanlink.reports.record import Recorder

from bundled_tables import MODELS, scores_of, words_per_second
from texts import as_written

WORKER = Path(__file__).with_name("speed_worker.py")
# These show how time and memory grow. fastcoref would score all pairs of a book's spans at once.
OURS_ALONE = ("ten times the snippets", "book")
SENTENCE = "Lena lost her map, so Omar lent her his."


def workloads():
    """The book is left out where the data folder lacks it."""
    snippets = [row.text for row in load_split("gap", "dev")]
    texts = {
        "snippets": snippets[:45],
        "ten times the snippets": snippets[:450],
        "documents": [as_written(document).text for document in load_split("ontogum", "dev")],
    }
    if (path := data_folder() / "books" / "persuasion.txt").exists():
        book = path.read_text("utf-8")
        texts |= {"tenth of the book": [book[: len(book) // 10]], "book": [book]}
    return texts


def measure(python, system, texts):
    request = json.dumps({"system": system, "sentence": SENTENCE, "workloads": texts})
    began = time.time()
    done = subprocess.run([python, WORKER], input=request, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{system} failed:\n{done.stderr}")
    figures = json.loads(done.stdout.splitlines()[-1])
    return {"start_up_seconds": figures.pop("ready_at") - began, **figures}


def command_seconds():
    with tempfile.TemporaryDirectory() as folder:
        write_documents(load_split("sample", "dev"), key := f"{folder}/key.conll")
        commands = {"help": ["--help"], "score": ["score", key, key]}
        return {name: min(run_once(words) for _ in range(3)) for name, words in commands.items()}


def run_once(arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "spanlink", *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def plot(figures, path):
    """Each model's speed against the recorded F1 of the same int8 configuration."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="Words a second", ylabel="CoNLL F1 on OntoGUM test")
    for system, found in figures.items():
        speed = words_per_second(found["documents"])
        if system == "fastcoref":
            axes.axvline(speed, color="grey", linestyle="--", label="fastcoref; F1 not measured")
        elif system in MODELS:
            axes.scatter(speed, scores_of(system, "ontogum", "int8")["conll"], label=system)
    axes.set_xlim(left=0)
    axes.margins(y=0.4)
    axes.legend()
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="the Python of an environment that has fastcoref")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--plot", type=Path, help="draw speed against F1 here")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, texts = Recorder(), workloads()
    runs = {
        "fastcoref": (
            arguments.peer_python,
            {k: v for k, v in texts.items() if k not in OURS_ALONE},
        )
    }
    runs |= dict.fromkeys(arguments.models, (sys.executable, texts))
    figures = {}
    for system, (python, ours) in runs.items():
        measure(python, system, {})  # a first start downloads, unpacks and builds
        figures[system] = measure(python, system, ours)
        print(system, json.dumps(figures[system], indent=2), flush=True)
    print(commands := command_seconds())
    if arguments.record:
        metrics = {"systems": figures, "command_seconds": commands}
        recorder.write(arguments.record, metrics=metrics, config={"models": arguments.models})
    if arguments.plot:
        plot(figures, arguments.plot)


if __name__ == "__main__":
    main()
