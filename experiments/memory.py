"""The peak memory of a training step in each system's paper recipe, on a very long document.

The encoder has the shape of SpanBERT-base and random weights, which take as much memory.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import AutoConfig, AutoModel, AutoTokenizer

from spanlink.corpora import load_split
from spanlink.formats import write_documents
from spanlink.reports.record import Recorder
from spanlink.store.config import RunConfig
from spanlink.training import compose
from spanlink.training.config.composing import as_plain
from spanlink.training.data.unlabelled import joined
from spanlink.training.run.check import longest_steps

HERE = Path(__file__).parent
ROWS = sorted(path.stem for path in (HERE / "row").glob("*.yaml"))


def write_inputs(folder, encoder, n_words):
    """Write an untrained encoder, and as each split OntoGUM's documents joined into a long one."""
    AutoModel.from_config(AutoConfig.from_pretrained(encoder)).save_pretrained(folder / "encoder")
    AutoTokenizer.from_pretrained(encoder).save_pretrained(folder / "encoder")
    for split in ("train", "dev"):
        documents = joined(load_split("ontogum", split), n_words)
        write_documents([max(documents, key=lambda d: len(d.words))], folder / f"{split}.jsonl")


def steps_of(folder, overrides, row):
    inputs = [f"data.{split}={folder / split}.jsonl" for split in ("train", "dev")]
    inputs += [f"{key}={folder / 'encoder'}" for key in ("encoder.name", "bert")]
    chosen = ["experiment=paper", f"+row={row}", "data=files", f"run_dir={folder / row}"]
    config = RunConfig.of(as_plain(compose([*chosen, *inputs, *overrides], config_dir=HERE)))
    return {
        step.stage: {"subwords": step.n_subwords, "peak_gib": step.peak_gib}
        for step in longest_steps(config)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for every system")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--encoder", default="google-bert/bert-base-cased", help="gives the shape")
    parser.add_argument("--words", type=int, default=4500, help="the document's greatest length")
    parser.add_argument("--jobs", type=int, default=1, help="systems that are measured at once")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()

    recorder, found = Recorder(), {}
    # Each system has a process of its own, since a peak cannot be reset.
    pool = ProcessPoolExecutor(arguments.jobs, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as name, pool:
        write_inputs(folder := Path(name), arguments.encoder, arguments.words)
        measured = pool.map(partial(steps_of, folder, arguments.overrides), arguments.rows)
        for row, steps in zip(arguments.rows, measured, strict=True):
            found[row] = steps
            print(f"{row}: {max(step['peak_gib'] for step in steps.values()):.1f} GiB", flush=True)
    if arguments.record:
        config = {key: getattr(arguments, key) for key in ("overrides", "encoder", "words")}
        recorder.write(arguments.record, metrics=found, config=config)


if __name__ == "__main__":
    main()
