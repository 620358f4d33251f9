"""`spanlink score`"""

import json
import logging
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from spanlink.document import Document
from spanlink.errors import FileError
from spanlink.formats import gap
from spanlink.formats.dispatch import is_table, read_all
from spanlink.formats.reading import Reading
from spanlink.scoring.gap import log_loss, score_gap
from spanlink.scoring.tasks import PronounTask, Task, task_of

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    key_path, response_path = arguments.key.expanduser(), arguments.response.expanduser()
    reading = Reading(encoding=arguments.encoding)
    if holds_answers(response_path, key_path, reading):
        # Answers need no words, and splitting text into words is slow to start.
        read = gap.read_questions if is_table(key_path, reading) else read_all
        if (task := task_of(key := list(read(key_path, reading)))).name != PronounTask.name:
            raise FileError(key_path, "holds no GAP rows, which a table of answers needs")
        answers = gap.read_answers(response_path, reading)
        scores = score_gap(key=key, response=answers.labels)
        if answers.probabilities:
            scores["log_loss"] = log_loss(key=key, response=answers.probabilities)
        print(json.dumps(scores) if arguments.json else "\n".join(task.table(scores)))
    else:
        key = read_side(key_path, arguments, is_response=False)
        response = read_side(response_path, arguments, is_response=True)
        scores = (task := task_for(key, arguments)).score(key, response)
        print(json.dumps(scores | task.named_settings) if arguments.json else task.describe(scores))


def holds_answers(response: Path, key: Path, reading: Reading) -> bool:
    """Whether a response is a table of GAP's answers."""
    is_unnamed = response.suffix in ("", ".txt") and not response.is_dir()
    return is_table(response, reading) or (is_unnamed and is_table(key, reading))


def read_side(path: Path, arguments: Namespace, *, is_response: bool) -> list[Document]:
    documents = read_all(path, Reading(encoding=arguments.encoding, is_response=is_response))
    if arguments.ignore_words:
        return [replace(document, words=("_",) * len(document.words)) for document in documents]
    return documents


def task_for(key: list[Document], arguments: Namespace) -> Task:
    """The key's task, under the command's scoring options."""
    if arguments.match != "exact":
        _note_missing_heads(key)
    singletons = arguments.singletons == "keep"
    return task_of(key, singletons=singletons, gap_rule=arguments.gap_rule, match=arguments.match)


def _note_missing_heads(key: list[Document]) -> None:
    for document in key:
        marked = [mention for entity in document.marked_entities or () for mention in entity]
        if document.clusters and not any(mention.head for mention in marked):
            has_tree = document.treebank and document.treebank.parents
            logger.warning(
                "the key declares no heads, so they are %s; the official CorefUD scorer takes "
                "each mention's first word, and would give other scores",
                "taken from its tree" if has_tree else "guessed from its words",
            )
            return
