"""`spanlink convert`"""

import logging
from argparse import Namespace

from spanlink.errors import FileError
from spanlink.formats import read_documents, write_documents

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    source, target = arguments.source, arguments.target
    documents = read_documents(source)
    if target.exists() and (
        target.samefile(source) or source.resolve() in target.resolve().parents
    ):
        raise FileError(target, "is also the input; give another name")
    write_documents(documents, target)
    logger.info("Wrote %d documents to %s", len(documents), target)
