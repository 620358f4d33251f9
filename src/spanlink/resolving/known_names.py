"""Noticing the names that a user listed, but that no text holds."""

import logging
from collections.abc import Iterable, Iterator

from spanlink.pipeline.known import KnownEntities, spelling_of
from spanlink.resolving.resolver import Names
from spanlink.resolving.result import Result

logger = logging.getLogger(__name__)


class NameTracker:
    def __init__(self, entities: Names | None) -> None:
        self._known = KnownEntities(entities or ())
        self.found: set[str] = set()  # as `spelling_of` spells them

    def watching(self, results: Iterable[Result]) -> Iterator[Result]:
        """Pass the results on, and note the names in their texts."""
        for result in results:
            self.found.update(self._known.spellings_in(result.document))
            yield result

    def warn_of_the_rest(self) -> None:
        listed = (name for names in self._known.names for name in names)
        if unused := [name for name in listed if spelling_of(name) not in self.found]:
            shown = ", ".join(map(repr, unused[:20])) + (", …" if len(unused) > 20 else "")
            logger.warning("--entities: %d names occur in no text: %s", len(unused), shown)
