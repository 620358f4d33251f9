"""`spanlink upgrade`"""

import logging
from argparse import Namespace

from spanlink.store.earlier_models import EarlierRelease
from spanlink.training.upgrading import upgrade

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    upgraded = upgrade(arguments.folder.expanduser(), EarlierRelease(arguments.old.expanduser()))
    for path in upgraded:
        logger.info("%s now stands alone", path)
    if not upgraded:
        logger.info("%s needs no upgrade", arguments.folder)
