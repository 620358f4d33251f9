"""`spanlink evaluate`"""

import logging
from argparse import Namespace
from pathlib import Path

from spanlink.cli.score import print_scores, score_documents
from spanlink.corpora import CORPORA, load_split
from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.formats import read_documents
from spanlink.inference.evaluation import gap_details
from spanlink.inference.runtime import load_for_speed
from spanlink.progress import track
from spanlink.reports.record import Recorder

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    recorder = Recorder()
    split = arguments.split or "test"
    key = _read(arguments, split)
    model = load_for_speed(arguments.model, device=None, precision=arguments.precision)
    if arguments.data == "sample":  # it has documents for each task
        key = load_split("sample", split, task=model.task)
    response = [model.predict(document) for document in track(key, "Predicting")]
    scores = score_documents(key, response, arguments)
    described = scores | gap_details(model, response, arguments.gap_rule)
    print_scores(scores if arguments.json else described, arguments)
    if arguments.record:
        metrics = {arguments.data: {split: described}}
        names = ("model", "precision", "singletons", "gap_rule")
        config = {name: getattr(arguments, name) for name in names}
        recorder.write(arguments.record, metrics=metrics, config=config)


def _read(arguments: Namespace, split: str) -> list[Document]:
    names = [name for name in CORPORA if name != "files"]
    if arguments.fold is not None and arguments.data != "litbank":
        raise SpanlinkError("--fold is for litbank alone")
    if arguments.data in names:
        logger.info("Scoring on the %s split of %s", split, arguments.data)
        options = {} if arguments.fold is None else {"fold": arguments.fold}
        return load_split(arguments.data, split, **options)
    if not Path(arguments.data).expanduser().exists():
        raise SpanlinkError(
            f"{arguments.data} is neither a file nor one of the corpora {', '.join(names)}"
        )
    if arguments.split:
        raise SpanlinkError("--split is for named corpora; a file is scored whole")
    return read_documents(arguments.data)
