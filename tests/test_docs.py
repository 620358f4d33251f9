import re
import runpy

import pytest

from spanlink.store.model_folders import open_model_folder
from support import ROOT

import speed_plot
from records import RESULTS, record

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


def test_the_plot_shows_the_recorded_runs():
    assert repr(speed_plot.points()).encode() in (ROOT / "docs" / "speed.png").read_bytes()


@pytest.mark.parametrize("model", ["large", "default", "fast"])
def test_the_records_are_of_the_shipped_weights(model):
    names = [f"bundled/{path.stem}" for path in RESULTS.glob(f"bundled/{model}-*.json")]
    measured = [name for name in ("speed", "speed-heads", *names) if not name.endswith("training")]
    hashes = {name: record(name)["model_hashes"][model] for name in measured}
    assert hashes == dict.fromkeys(measured, open_model_folder(model).content_hash())
