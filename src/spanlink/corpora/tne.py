"""Reading TNE (Elazar et al. 2022): news texts whose base noun phrases are clustered."""

import gzip
import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanlink.document import Document, Span
from spanlink.errors import FileError, first_line
from spanlink.text.words import split_text, with_character_clusters


def read_tne(path: Path) -> list[Document]:
    try:
        with gzip.open(path) as lines:
            return [_document(json.loads(line)) for line in lines]
    except (OSError, EOFError, zlib.error, ValueError, KeyError) as error:
        cause = f"is not TNE's file ({first_line(error)}); delete it, and it is downloaded again"
        raise FileError(path, cause) from error


def _document(record: dict[str, Any]) -> Document:
    phrases = {np["id"]: Span(np["first_char"], np["last_char"]) for np in record["nps"]}
    document = split_text(record["id"], record["text"], whole=phrases.values())
    clusters = ([phrases[name] for name in entity["members"]] for entity in record["coref"])
    return replace(with_character_clusters(document, clusters), genre="news")
