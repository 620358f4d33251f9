"""`spanlink score`"""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from spanlink.document import Document, are_gap_rows
from spanlink.errors import FileError
from spanlink.formats import gap, read_documents
from spanlink.formats.dispatch import is_table
from spanlink.reports.scores import score_table
from spanlink.scoring import score_clusters, score_gap
from spanlink.scoring.clusters import Scores, pair_documents
from spanlink.scoring.gap import answer_from_clusters


def run(arguments: Namespace) -> None:
    key_path, response_path = arguments.key, arguments.response
    if is_table(response_path) or (is_table(key_path) and response_path.suffix in ("", ".txt")):
        # Answers need no words, and splitting text into words is slow to start.
        key = list(gap.read_questions(key_path)) if is_table(key_path) else read_documents(key_path)
        if not are_gap_rows(key):
            raise FileError(key_path, "holds no GAP rows, which a table of answers needs")
        scores = score_gap(key=key, response=gap.read_answers(response_path))
        print(json.dumps(scores) if arguments.json else score_table(scores))
    else:
        key, response = read_documents(key_path), read_documents(response_path)
        if arguments.ignore_words:
            key, response = _without_spelling(key), _without_spelling(response)
        print_scores(score_documents(key, response, arguments), arguments)


def _without_spelling(documents: list[Document]) -> list[Document]:
    return [replace(document, words=("_",) * len(document.words)) for document in documents]


def score_documents(
    key: Sequence[Document], response: Sequence[Document], arguments: Namespace
) -> Scores:
    if not are_gap_rows(key):
        return score_clusters(key=key, response=response, singletons=arguments.singletons == "keep")
    answers = {
        gold.id: answer_from_clusters(gold.with_clusters(predicted.clusters), arguments.gap_rule)
        for gold, predicted in pair_documents(key, response)
    }
    return score_gap(key=key, response=answers)


def print_scores(scores: Scores, arguments: Namespace) -> None:
    settings = {"singletons": arguments.singletons == "keep", "gap_rule": arguments.gap_rule}
    print(json.dumps(scores) if arguments.json else score_table(scores, settings))
