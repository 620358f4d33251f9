"""`spanlink evaluate`"""

import json
import logging
from argparse import Namespace
from pathlib import Path

from spanlink.cli.score import task_for
from spanlink.corpora import CORPORA, load_split
from spanlink.corpora.download import data_folder
from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.formats import read_documents
from spanlink.progress import track
from spanlink.reports.record import Recorder, is_record
from spanlink.runtime.opening import Predictor, open_ensemble, open_predictor, own_precision
from spanlink.scoring.analyses import LABELS, score_analyses
from spanlink.store.config import RunConfig
from spanlink.store.guard import check_file
from spanlink.store.identity import fingerprint_of
from spanlink.store.model_folders import ModelFolder, open_model_folder
from spanlink.store.run_folders import read_config, read_origin, run_of
from spanlink.store.seen import SEEN_FILE, seen_among
from spanlink.store.spec import ClusteringSpec

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    recorder = Recorder()
    split, folders = arguments.split or "test", list(map(open_model_folder, arguments.model))
    if arguments.record:
        inputs = [Path(arguments.data).expanduser(), data_folder()]
        check_file(arguments.record.expanduser(), inputs=inputs, may_replace=is_record)
    key = _read(arguments, split, run_of(folders[0].path))
    if arguments.data == "sample" and not isinstance(folders[0].spec, ClusteringSpec):
        key = load_split("sample", split, task="pronouns")
    if not arguments.allow_seen and split != "train":
        for name, folder in zip(arguments.model, folders, strict=True):
            _refuse_seen(name, folder, key)
    model = _open(arguments)
    if model.singletons and arguments.singletons == "keep":
        logger.info(
            "This model's singletons are scored; `predict` gives them with --singletons keep"
        )
    response = [model.predict(document) for document in track(key, "Predicting")]
    task = task_for(key, arguments)
    scores = task.score(key, response)
    if read := score_analyses(key, response):
        scores["reading"] = read
    described = scores | task.details(response, model.setting)
    lines = [task.describe(described), *(f"{LABELS[n]:<27}{f1:8.2f}" for n, f1 in read.items())]
    print(json.dumps(scores | task.named_settings) if arguments.json else "\n".join(lines))
    if arguments.record:
        metrics = {arguments.data: {split: described}}
        config = {"model": arguments.model[0] if len(arguments.model) == 1 else arguments.model}
        config |= {
            name: getattr(arguments, name)
            for name in ("precision", "singletons", "gap_rule", "match", "allow_seen")
        }
        tally = task.tally(list(zip(key, response, strict=True)))
        counts = {f"{arguments.data}-{split}": tally.as_text()}
        path = arguments.record.expanduser()
        recorder.write(path, metrics=metrics, config=config, counts=counts, models=arguments.model)


def _refuse_seen(name: str, folder: ModelFolder, key: list[Document]) -> None:
    """Raise if the model trained on any of the documents, unless its own run scored them too."""
    if not (folder.path / SEEN_FILE).exists() and not folder.seen:
        logger.info("%s has no list of its training documents, so any overlap goes unnoticed", name)
    if not (seen := seen_among(key, folder.seen)):
        return
    cause = (
        f"{name} was trained on {len(seen)} of these {len(key)} documents, such as {seen[0].name}"
    )
    origin = read_origin(own_run) if (own_run := run_of(folder.path)) else None
    if not origin or fingerprint_of(key) not in (origin.data.get("dev"), origin.data.get("test")):
        raise SpanlinkError(f"{cause}, so the score would be too high; --allow-seen gives it")
    logger.warning("%s", cause)


def _open(arguments: Namespace) -> Predictor:
    first, *others = arguments.model
    arguments.precision = arguments.precision or own_precision(first)
    if others:
        return open_ensemble(arguments.model, precision=arguments.precision)
    return open_predictor(first, device=None, precision=arguments.precision)


def _read(arguments: Namespace, split: str, run: Path | None) -> list[Document]:
    """Read the labelled documents. On its own corpus, a run keeps its `data.path` and its fold."""
    names = [name for name in CORPORA if name not in ("files", "novels")]
    if arguments.fold is not None and arguments.data != "litbank":
        raise SpanlinkError("--fold is for litbank alone")
    if arguments.data in names:
        own = RunConfig.of(read_config(run)).data if run else None
        options = own.options if own and own.name == arguments.data else {}
        if arguments.fold is not None:
            options["fold"] = arguments.fold
        given = "".join(f", {key} {options[key]}" for key in ("fold", "path") if options.get(key))
        logger.info("Scoring on the %s split of %s%s", split, arguments.data, given)
        if not (documents := load_split(arguments.data, split, **options)):
            raise SpanlinkError(f"{arguments.data} has no {split} split; name another with --split")
        return documents
    if not Path(arguments.data).expanduser().exists():
        raise SpanlinkError(
            f"{arguments.data} is neither a file nor one of the corpora {', '.join(names)}"
        )
    if arguments.split:
        raise SpanlinkError("--split is for named corpora; a file is scored whole")
    return read_documents(arguments.data, encoding=arguments.encoding)
