"""`spanlink report`"""

import logging
from argparse import Namespace

from spanlink.display.markup import render
from spanlink.reports.report import check_report_folder, write_report
from spanlink.reports.systems import read_systems

logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    folder = arguments.output.expanduser()
    check_report_folder(folder)
    tables = write_report(read_systems(arguments.runs, arguments.encoding), folder)
    print(render("report.md", tables=tables, pictures=[], differences=[]), end="")
    logger.info("The whole report is in %s", folder / "report.html")
