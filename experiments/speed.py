"""Time the bundled models and fastcoref on the same raw texts, each in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from spanlink.corpora import load_split
from spanlink.corpora.download import data_folder
from spanlink.formats import write_documents
from spanlink.reports.record import Recorder

from bundled_tables import MODELS
from texts import as_written

WORKER = Path(__file__).with_name("speed_worker.py")
TIMED = ("snippets", "documents")
# These show how time and memory grow. fastcoref would score all pairs of a book's spans at once.
GROWING = ("snippets", "ten times the snippets", "tenth of the book", "book")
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


def measure(python, system, source, texts):
    """In a new process. A `source` is the src folder of another checkout."""
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    request = json.dumps({"system": system, "sentence": SENTENCE, "workloads": texts})
    began = time.time()
    done = subprocess.run(
        [python, WORKER], input=request, capture_output=True, text=True, env=environment
    )
    if done.returncode:
        sys.exit(f"{system} failed:\n{done.stderr}")
    figures = json.loads(done.stdout.splitlines()[-1])
    return {"start_up_seconds": figures.pop("ready_at") - began, **figures}


def medians(passes):
    if isinstance(passes[0], dict):
        return {key: medians([figures[key] for figures in passes]) for key in passes[0]}
    return median(passes)


def command_seconds():
    with tempfile.TemporaryDirectory() as folder:
        write_documents(load_split("sample", "dev"), key := f"{folder}/key.conll")
        commands = {
            "help": ["-m", "spanlink", "--help"],
            "score": ["-m", "spanlink", "score", key, key],
            "import_torch": ["-c", "import torch"],
        }
        return {name: min(run_once(words) for _ in range(3)) for name, words in commands.items()}


def run_once(arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="the Python of an environment that has fastcoref")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--earlier", type=Path, help="another checkout, whose models are timed too")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, texts = Recorder(), workloads()
    runs = {"fastcoref": (arguments.peer_python, "fastcoref", None)}
    runs |= {model: (sys.executable, model, None) for model in arguments.models}
    if earlier := arguments.earlier:
        commit = subprocess.check_output(
            ["git", "-C", earlier, "rev-parse", "--short", "HEAD"], text=True
        ).strip()
        source = earlier / "src"
        had = [
            model for model in arguments.models if (source / "spanlink/bundled" / model).exists()
        ]
        runs |= {f"{model} at {commit}": (sys.executable, model, source) for model in had}
    for run in runs.values():
        measure(*run, {})  # a first start downloads, unpacks and builds

    # The systems take turns, so that a drift in the machine's speed falls on all alike.
    timed = {name: texts[name] for name in TIMED}
    passes = [
        {name: measure(*run, timed) for name, run in runs.items()} for _ in range(arguments.passes)
    ]
    growing = {name: texts[name] for name in GROWING if name in texts}
    metrics = {
        "systems": medians(passes),
        "growth": {model: measure(*runs[model], growing) for model in arguments.models},
        "command_seconds": command_seconds(),
    }
    print(json.dumps(metrics, indent=2))
    if arguments.record:
        recorder.write(
            arguments.record,
            metrics=metrics,
            config={"models": arguments.models},
            models=arguments.models,
            passes=passes,
        )


if __name__ == "__main__":
    main()
