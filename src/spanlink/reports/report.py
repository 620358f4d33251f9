"""One report on many runs, as Markdown, LaTeX and a self-contained HTML page."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from spanlink.display.markup import render
from spanlink.files import read_json
from spanlink.reports.breakdown import breakdown_tables
from spanlink.reports.differences import Difference, differences
from spanlink.reports.systems import System, contenders
from spanlink.reports.tables import Table, paper_tables
from spanlink.store.guard import check_file, check_folder
from spanlink.writing import write_bytes, write_json, write_text

_TABLES = "tables.json"
# Each page, and how ours begins.
_PAGES = {
    "report.md": rb"# spanlink report\r?\n",
    "report.tex": rb"% Compile with lualatex, which reads any Unicode text\.",
    "report.html": rb"(?s).{0,200}<title>spanlink report</title>",
}
_CAPTIONS = {
    "alignment_ranks": "Figure 3. Where {} ranks a word of the same entity among all words, on dev",
    "alignment_maps": "The alignment scores of {} on a passage of dev",
}


@dataclass
class Picture:
    file: str
    caption: str
    png: bytes

    @property
    def base64(self) -> str:
        return base64.b64encode(self.png).decode()


def check_report_folder(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder in which a report would replace anything but an earlier report."""
    check_folder(folder)
    for name in (*_PAGES, _TABLES, *map(_file_of, _CAPTIONS)):
        check_file(folder / name, inputs=inputs, may_replace=_is_of_a_report)


def write_report(systems: Sequence[System], folder: Path) -> list[Table]:
    """Write the report's tables, figures and pages, and return its main tables.

    The first system is the reference, and Table 6 compares the second with it.
    """
    tables, breakdowns = list(paper_tables(systems)), list[Table]()
    compared: list[Difference] = []
    for corpus in dict.fromkeys(system.config.data.name for system in systems):
        scored = [c for c in contenders(systems, corpus, "dev") if c.runs[0].task.labels_entities]
        if scored:
            breakdowns += breakdown_tables(scored, f"{corpus} dev")
        if len(scored) > 1:
            compared += differences(scored)
    heading = "Table 6. Where two systems differ, on dev"
    write_pages(folder, tables + breakdowns, _pictures(systems), compared, heading)
    write_json(folder / _TABLES, {"tables": [asdict(table) for table in tables]})
    return tables


def write_pages(
    folder: Path,
    tables: Sequence[Table],
    pictures: Sequence[Picture],
    compared: Sequence[Difference],
    heading: str,
) -> None:
    """Write the report's pages. `heading` stands above the passages that are `compared`."""
    for picture in pictures:
        write_bytes(folder / picture.file, picture.png)
    content = {"tables": tables, "pictures": pictures, "differences": compared, "heading": heading}
    for name in _PAGES:
        write_text(folder / name, render(name, **content))


def _pictures(systems: Sequence[System]) -> list[Picture]:
    """The figures of the first system that aligns words."""
    for system in systems:
        if (path := system.runs[0].folder / "alignments.json").is_file():
            from spanlink.display.figures import alignment_figures  # matplotlib is slow to load

            pictures = []
            for name, figure in alignment_figures(read_json(path)).items():
                figure.savefig(png := io.BytesIO(), format="png", dpi=110)
                caption = _CAPTIONS[name].format(system.label)
                pictures.append(Picture(_file_of(name), caption, png.getvalue()))
            return pictures
    return []


def _file_of(picture: str) -> str:
    return f"{picture.replace('_', '-')}.png"


def _is_of_a_report(path: Path) -> bool:
    if path.suffix == ".png":  # it belongs to the report that lies beside it
        page = path.with_name("report.md")
        return page.is_file() and _is_of_a_report(page)
    opening = _PAGES.get(path.name, rb'\{\s*"tables": \[\s*\{\s*"title": "Table ')
    with path.open("rb") as file:
        return bool(re.match(opening, file.read(1000)))
