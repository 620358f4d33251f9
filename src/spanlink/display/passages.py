"""Documents with their mentions in colour, for a terminal, a notebook or a browser."""

from collections.abc import Iterable

from rich.text import Text

from spanlink.display.brackets import pieces
from spanlink.display.markup import render
from spanlink.document import Document
from spanlink.errors import printable

_COLOURS = ("red", "green", "blue", "magenta", "cyan", "yellow")


def terminal_text(document: Document) -> Text:
    """The text in colour, with brackets as in `[her]1 map`, so that it reads without colour too."""
    text, styles = Text(), [""]
    for kind, content, entity in pieces(document):
        if kind == "open":
            styles.append(_COLOURS[(entity - 1) % len(_COLOURS)])
            text.append("[", styles[-1])
        elif kind == "close":
            text.append(f"]{entity}", styles.pop())
        else:
            text.append(printable(content), styles[-1])
    return text


def html_fragment(document: Document) -> str:
    return render("fragment.html", passage=pieces(document))


def html_page(documents: Iterable[Document]) -> str:
    return render("documents.html", passages=((d.name, pieces(d)) for d in documents))
