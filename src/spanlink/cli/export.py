"""`spanlink export`"""

import logging
from argparse import Namespace

from spanlink.inference.compact import save_compact
from spanlink.inference.folder import load_model, refuse_to_overwrite, save_model

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    refuse_to_overwrite(folder := arguments.folder.expanduser())
    save = save_compact if arguments.compact else save_model
    save(load_model(arguments.model), folder)
    logger.info("The model is in %s", folder)
