"""The labelled documents that a model has learned from, as hashes in its folder."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from spanlink.document import Document
from spanlink.files import read_text
from spanlink.writing import write_text

SEEN_FILE = "seen.txt"


def hashes_of(documents: Iterable[Document]) -> frozenset[str]:
    return frozenset(filter(None, map(_hash_of, documents)))


def seen_among(documents: Sequence[Document], seen: Collection[str]) -> list[Document]:
    return [document for document in documents if _hash_of(document) in seen] if seen else []


def read_seen(folder: Path) -> frozenset[str]:
    """The hashes of the documents that a model read. Empty for a folder without that list."""
    path = folder / SEEN_FILE
    return frozenset(read_text(path).split() if path.exists() else ())


def write_seen(folder: Path, seen: Collection[str]) -> None:
    write_text(folder / SEEN_FILE, "".join(f"{digest}\n" for digest in sorted(seen)))


def _hash_of(document: Document) -> str | None:
    """A hash of its letters and digits, which neither its format, id nor labels change."""
    letters = re.sub(r"[\W_]+", "", normalize("NFKC", "".join(document.words)).casefold())
    return hashlib.sha256(letters.encode()).hexdigest()[:16] if letters else None
