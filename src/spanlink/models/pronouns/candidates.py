"""The names that a pronoun may be linked to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import validate_call
from torch import nn

from spanlink.document import Document, Span, words_covering
from spanlink.encoders.extractor import NameExtractor
from spanlink.encoders.pretrained import inferred_lower_case
from spanlink.errors import SpanlinkError
from spanlink.store.spec import CandidatesSpec

Setting = Literal["snippet-context", "gold-two-mention"]


class Candidates(nn.Module):
    """The extractor's names; or, with no extractor, GAP's own A and B."""

    def __init__(self, extractor: NameExtractor | None, types: Sequence[str]) -> None:
        super().__init__()
        self.extractor = extractor
        self.types = list(types)

    @property
    def setting(self) -> Setting:
        return "gold-two-mention" if self.extractor is None else "snippet-context"

    def forward(self, document: Document) -> list[Span]:
        """The candidate antecedents of a row's pronoun, in text order."""
        if self.extractor is None:
            names = [words_covering(document.offsets, n) for n in document.gap_question.names]
        else:
            names = self.extractor(document, self.types)
        return sorted({name for name in names if not name.overlaps(document.pronoun)})

    def save(self, folder: Path) -> CandidatesSpec:
        probe = None if self.extractor is None else self.extractor.save(folder / "extractor")
        return CandidatesSpec(probe=probe, types=self.types)

    @classmethod
    def restore(cls, spec: CandidatesSpec, folder: Path) -> Self:
        extractor = NameExtractor.restore(spec.probe, folder / "extractor") if spec.probe else None
        return cls(extractor, spec.types)


@validate_call
def load_candidates(*, setting: Setting, extractor: str, types: list[str]) -> Candidates:
    if setting == "gold-two-mention":
        return Candidates(None, ())
    names = NameExtractor.from_pretrained(extractor, lower_case=inferred_lower_case(extractor))
    if not types or not names.types >= set(types):
        raise SpanlinkError(
            f"model.candidates.types is {types}, but the entity types of {extractor} are: "
            f"{', '.join(sorted(names.types)) or 'none'}"
        )
    return Candidates(names, types)
