"""The options that every reader takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from spanlink.errors import OnFault, stop
from spanlink.files import stem_of


@dataclass(frozen=True, kw_only=True)
class Reading:
    on_fault: OnFault = stop
    encoding: str | None = None  # of files without a byte-order mark. None: UTF-8
    is_response: bool = False  # a record's `predicted_clusters` count, and not its `clusters`
    language: str | None = None  # given for text that is to be resolved, which needs no labels
    is_prose: bool = True  # such text has its markup and its speakers' labels read
    text_field: str | None = None  # of records and rows, whose other fields then pass through
    id_field: str | None = None
    # For each of several files, what stands for it in the ids of documents that have none.
    names: Mapping[Path, str] = field(default_factory=dict)

    def name_of(self, path: Path) -> str:
        return self.names.get(path) or stem_of(path)
