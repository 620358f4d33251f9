"""Time the bundled models and fastcoref on the same raw texts, each in a process of its own.

The systems take many short turns, so that a drift in the machine's speed falls on all alike. A
ratio is the median of the turns' ratios.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

from spanlink.corpora import load_split
from spanlink.corpora.download import data_folder
from spanlink.files import cache_folder
from spanlink.formats import write_documents
from spanlink.reports.record import Recorder
from spanlink.runtime.onnx_model import graphs_name
from spanlink.store.model_folders import ONNX, open_model_folder, write_spec

from bundled_tables import MODELS
from texts import as_written

WORKER = Path(__file__).with_name("speed_worker.py")
SENTENCE = "Lena lost her map, so Omar lent her his."
TEXTS_A_TURN = {"snippets": 20, "documents": 6}
PARTS = ("systems", "heads", "book", "commands")
N_STARTS, N_SENTENCES = 3, 20


class System(NamedTuple):
    python: str
    model: str
    source: Path | None = None  # the src folder of another checkout


class Worker(ExitStack):
    """A process that has loaded a system, and times it on the texts that it is given."""

    def __init__(self, system, *, on_one_core=False):
        super().__init__()
        self._system, self._errors = system, self.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        environment = os.environ | ({"PYTHONPATH": str(system.source)} if system.source else {})
        pin = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if on_one_core else []
        began = time.perf_counter()
        self._process = self.enter_context(
            subprocess.Popen(
                [*pin, system.python, WORKER, system.model],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                text=True,
                env=environment,
            )
        )
        self.time([SENTENCE])
        self.start_up_seconds = time.perf_counter() - began
        self.time([SENTENCE] * 4)  # several texts at once take another path

    def time(self, texts):
        print(json.dumps(texts), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            self._errors.seek(0)
            sys.exit(f"{self._system.model} failed:\n{self._errors.read()}")
        return {"words": sum(len(text.split()) for text in texts), **json.loads(answer)}


def workloads():
    return {
        "snippets": [row.text for row in load_split("gap", "dev")],
        "documents": [as_written(document).text for document in load_split("ontogum", "dev")],
    }


def start_up_seconds(system):
    seconds = []
    for _ in range(1 + N_STARTS):  # the first start downloads, unpacks and builds
        with Worker(system) as worker:
            seconds.append(worker.start_up_seconds)
    return median(seconds[1:])


def take_turns(workers, batches):
    """Each system's timing of each batch. A different one goes first each time."""
    names, timings = list(workers), {name: [] for name in workers}
    for turn, texts in enumerate(batches):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            timings[name].append(workers[name].time(texts))
    return timings


def batches_of(texts, size, n_turns):
    return [[texts[(turn * size + n) % len(texts)] for n in range(size)] for turn in range(n_turns)]


def speed_of(timings):
    return median(timing["words"] / timing["seconds"] for timing in timings)


def lead_of(ours, theirs):
    return median(
        other["seconds"] / own["seconds"] for own, other in zip(ours, theirs, strict=True)
    )


def compared(systems, texts, n_turns):
    """Each system's figures, and the timings of all turns."""
    figures = {name: {"start_up_seconds": start_up_seconds(s)} for name, s in systems.items()}
    batches = {"sentence": [[SENTENCE]] * N_SENTENCES}
    batches |= {name: batches_of(texts[name], size, n_turns) for name, size in TEXTS_A_TURN.items()}
    with ExitStack() as stack:
        workers = {name: stack.enter_context(Worker(system)) for name, system in systems.items()}
        turns = {workload: take_turns(workers, own) for workload, own in batches.items()}
    for name, system in systems.items():
        figures[name]["latency_seconds"] = median(t["seconds"] for t in turns["sentence"][name])
        figures[name]["peak_gib"] = turns["documents"][name][-1]["peak_gib_so_far"]
        rivals = [
            n for n in systems if n != name and systems[n].model in ("fastcoref", system.model)
        ]
        for workload in TEXTS_A_TURN:
            timings = turns[workload]
            figures[name][workload] = {
                "words_per_second": speed_of(timings[name]),
                "against": {rival: lead_of(timings[name], timings[rival]) for rival in rivals},
            }
    return figures, turns


def cost_of_heads(model, texts, n_turns):
    """The share of its speed that a model pays for its reading heads, merger and speaker head.

    It is timed beside a copy of its cached graphs in which they are switched off.
    """
    folder = open_model_folder(model)
    unread = folder.spec.model_copy(update=dict.fromkeys(("reading", "merger", "speaker_head")))
    whole = System(sys.executable, model)
    with Worker(whole) as with_heads, tempfile.TemporaryDirectory() as copy:  # it fills the cache
        shutil.copytree(cache_folder() / graphs_name(folder), copy, dirs_exist_ok=True)
        write_spec(Path(copy), unread, ONNX)
        with Worker(System(sys.executable, copy)) as without:
            workers = {"with": with_heads, "without": without}
            turns = {
                name: take_turns(workers, batches_of(texts[name], size, n_turns))
                for name, size in TEXTS_A_TURN.items()
            }
    return {name: 1 - lead_of(own["with"], own["without"]) for name, own in turns.items()}


def at_length(system, snippets, book, n_turns):
    """How time and memory grow with the text, and what all cores gain over one on a book.

    fastcoref has no such figures, since it would score all pairs of a book's spans at once.
    """
    texts = {"snippets": snippets[:45], "ten times the snippets": snippets[:450]}
    texts["tenth of the book"] = [book[: len(book) // 10]]
    with Worker(system) as on_all, Worker(system, on_one_core=True) as on_one:
        figures = {name: on_all.time(own) for name, own in texts.items()}
        turns = take_turns({"all": on_all, "one": on_one}, [[book]] * n_turns)
    lead = lead_of(turns["all"], turns["one"])
    return figures | {"book": turns["all"][0], "against_one_core": lead, "book_turns": turns}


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


def systems_of(arguments):
    systems = {"fastcoref": System(arguments.peer_python, "fastcoref")}
    systems |= {model: System(sys.executable, model) for model in arguments.models}
    if earlier := arguments.earlier:
        command = ["git", "-C", earlier, "rev-parse", "--short", "HEAD"]
        commit, source = subprocess.check_output(command, text=True).strip(), earlier / "src"
        had = (m for m in arguments.models if (source / "spanlink/bundled" / m).exists())
        systems |= {f"{m} at {commit}": System(sys.executable, m, source) for m in had}
    return systems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", help="the Python of an environment that has fastcoref")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--book-models", nargs="*", default=["default", "fast"])
    parser.add_argument("--turns", type=int, default=10)
    parser.add_argument("--book-turns", type=int, default=3)
    parser.add_argument("--earlier", type=Path, help="another checkout, whose models are timed too")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, texts, metrics, turns = Recorder(), workloads(), {}, {}
    if "systems" in arguments.parts:
        metrics["systems"], turns = compared(systems_of(arguments), texts, arguments.turns)
    if "heads" in arguments.parts:
        costs = {model: cost_of_heads(model, texts, arguments.turns) for model in arguments.models}
        metrics["cost_of_heads"] = costs
    if "book" in arguments.parts and (path := data_folder() / "books" / "persuasion.txt").exists():
        given = texts["snippets"], path.read_text("utf-8"), arguments.book_turns
        systems = {model: System(sys.executable, model) for model in arguments.book_models}
        metrics["growth"] = {model: at_length(system, *given) for model, system in systems.items()}
    if "commands" in arguments.parts:
        metrics["command_seconds"] = command_seconds()
    print(json.dumps(metrics, indent=2))
    if arguments.record:
        config = {"models": arguments.models}
        recorder.write(
            arguments.record, metrics=metrics, config=config, models=arguments.models, turns=turns
        )


if __name__ == "__main__":
    main()
