"""OntoGUM's documents as their authors wrote them, from the `# text` lines of its files."""

import re
from dataclasses import replace

from spanlink.corpora.download import data_folder
from spanlink.document import Span


def as_written(document):
    """The document with its raw text, and each word's place in it."""
    source = (data_folder() / "ontogum" / "conllu" / f"{document.id}.conllu").read_text("utf-8")
    text = " ".join(re.findall(r"^# text = (.*)$", source, re.MULTILINE))
    offsets, position = [], 0
    for word in document.words:
        start = text.index(word, position)
        offsets.append(Span(start, position := start + len(word)))
    return replace(document, text=text, offsets=tuple(offsets))
