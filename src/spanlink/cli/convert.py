"""`spanlink convert`"""

import logging
from argparse import Namespace

from spanlink.cli.faults import skipping_faults
from spanlink.errors import FileError
from spanlink.formats import write_documents
from spanlink.formats.dispatch import read_all

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    source, target = arguments.source, arguments.target
    if (
        source.exists()
        and target.exists()
        and (target.samefile(source) or source.resolve() in target.resolve().parents)
    ):
        raise FileError(target, "is also the input; give another name")
    with skipping_faults() as skip:
        documents = read_all(source, skip)
        write_documents(documents, target)
        logger.info("Wrote %d documents to %s", len(documents), target)
