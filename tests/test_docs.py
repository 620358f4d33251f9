import os
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from support import ROOT

TABLES = runpy.run_path(str(ROOT / "experiments" / "tables.py"))


@pytest.mark.parametrize("page", TABLES["PAGES"], ids=lambda page: page.name)
def test_tables_show_the_recorded_runs(page):
    text = page.read_text("utf-8")
    assert TABLES["BLOCK"].search(text)
    assert TABLES["filled"](text) == text, "run `make tables`"


def test_links_lead_to_files():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_new_system_of_the_docs_trains_and_is_reported(quick, tmp_path):
    page = (ROOT / "docs" / "new-system.md").read_text("utf-8")
    shutil.copytree(ROOT / "src" / "spanlink", "src/spanlink")
    shutil.copytree(ROOT / "conf", "conf")
    files = re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.+?)```", page, re.DOTALL)
    for name, content in files:
        (tmp_path / name).write_text(content)
    shutil.move("conf", "src/spanlink/conf")

    train, report = (line.split()[1:] for line in re.findall(r"^spanlink .+", page, re.MULTILINE))
    for arguments in ([*train[:2], *quick, *train[2:]], report):
        output = subprocess.check_output(
            [sys.executable, "-m", "spanlink", *arguments],
            env={**os.environ, "PYTHONPATH": str(tmp_path / "src")},
            text=True,
        )
    assert (len(files), "| dot | 1 |" in output) == (2, True)
