"""`spanlink export`"""

import logging
from argparse import Namespace

from spanlink.export.folders import export_model
from spanlink.export.loading import load_in_torch
from spanlink.store.guard import check_new_folder

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    check_new_folder(arguments.folder.expanduser())
    model = load_in_torch(arguments.model)
    export_model(
        model, arguments.folder, compact=arguments.compact, base=arguments.base, onnx=arguments.onnx
    )
    logger.info("The model is in %s", arguments.folder)
