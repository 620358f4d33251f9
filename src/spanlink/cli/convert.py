"""`spanlink convert`"""

import logging
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from spanlink.cli.faults import Skipping
from spanlink.document import Document
from spanlink.errors import FileError
from spanlink.formats import read_documents, write_documents
from spanlink.formats.dispatch import read_all
from spanlink.formats.reading import Reading
from spanlink.store.guard import check_file, holds_no_foreign_labels

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    source, target = arguments.source.expanduser(), arguments.target.expanduser()
    check_file(target, inputs=[source], may_replace=lambda _: True)
    documents = read_all(
        source, Reading(on_fault=(skip := Skipping()), encoding=arguments.encoding)
    )
    # CoNLL-U and GAP's rows keep their source's look, so an earlier result is known by its content.
    check_file(
        target, may_replace=lambda old: holds_no_foreign_labels(old) or _holds(old, documents)
    )
    write_documents(documents, target)
    logger.info("Wrote %d documents to %s", len(documents), target)
    skip.raise_if_any()


def _holds(path: Path, documents: list[Document]) -> bool:
    """Whether a file holds these very documents, so that replacing it loses nothing."""
    with suppress(FileError):
        return read_documents(path) == documents
    return False
