"""A document's analysis as the labels of the reading heads."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from spanlink.devices import on_device
from spanlink.document import Analysis, Document, Span
from spanlink.errors import SpanlinkError
from spanlink.networks.reading import UNKNOWN, Labels
from spanlink.networks.spans import Spans
from spanlink.pipeline.reading import GENDERS
from spanlink.store.config import ModelConfig
from spanlink.store.spec import ReadingSpec
from spanlink.text.lexicon import mention_type

# The part of an analysis that teaches each head, and where a CoNLL-U file has it.
_SOURCES = {
    "tags": ("tags", "XPOS or UPOS"),
    "trees": ("parents", "HEAD and DEPREL"),
    "mentions": ("mentions", "an `etype` in Entity="),
    "empty": ("empty", "trees, and an `etype` in Entity="),
}


def reading_spec(model: ModelConfig, train: Sequence[Document]) -> ReadingSpec:
    """The heads that `model.reads` names, with the labels that the training documents use."""
    analyses = [document.analysis for document in train if document.analysis]
    for name in filter(_SOURCES.get, model.reads):
        part, columns = _SOURCES[name]
        if all(getattr(analysis, part) is None for analysis in analyses):
            raise SpanlinkError(
                f"model.reads={name} needs training documents in CoNLL-U with {columns}, "
                "as data=ontogum and data=gum have"
            )
    if "genders" in model.reads and "mentions" not in model.reads:
        raise SpanlinkError("model.reads=genders needs mentions too, since it reads their heads")
    referents = (referent for a in analyses for referent in (a.mentions or {}).values())
    return ReadingSpec(
        **model.reading.model_dump(exclude={"losses"}),
        reads=list(dict.fromkeys(model.reads)),
        tags=sorted({tag for a in analyses for tag in a.tags or ()} - {"_", ""}),
        relations=sorted({relation for a in analyses for relation in a.relations or ()} - {"_"}),
        types=sorted({referent.type for referent in referents} - {""}),
    )


class Labeller:
    """Gives the labels of any segment of one document."""

    def __init__(self, document: Document, spec: ReadingSpec, device: torch.device) -> None:
        self._document, self._spec, self._device = document, spec, device
        self._analysis = document.analysis or Analysis()
        self._genders = _genders_of(document) if "genders" in spec.reads else {}

    def __call__(self, words: Span) -> Labels:
        analysis, spec, labels = self._analysis, self._spec, Labels()
        if analysis.tags is not None:
            labels.tags = self._numbered(analysis.tags[slice(*words)], spec.tags)
        if analysis.parents is not None and analysis.relations is not None:
            labels.parents = self._tensor(self._parent_of(word, words) for word in range(*words))
            relations = self._numbered(analysis.relations[slice(*words)], spec.relations)
            labels.relations = relations.masked_fill(labels.parents == UNKNOWN, UNKNOWN)
        if analysis.mentions is not None:
            referents = {s: found for s, found in analysis.mentions.items() if words.contains(s)}
            labels.mentions = self._spans(list(referents), words)
            labels.heads = self._tensor(found.head - words.start for found in referents.values())
            labels.types = self._numbered((found.type for found in referents.values()), spec.types)
        if analysis.empty is not None:
            labels.empty = self._tensor(
                word in analysis.empty if self._document.words[word].lower() == "it" else UNKNOWN
                for word in range(*words)
            )
        if gendered := list(filter(words.contains, self._genders)):
            labels.gendered = self._spans(gendered, words)
            labels.genders = self._tensor(self._genders[span] for span in gendered)
        return labels

    def _parent_of(self, word: int, words: Span) -> int:
        """A word's parent, counted within `words`, if that holds it and its sentence does too."""
        assert self._analysis.parents is not None
        parent = self._analysis.parents[word]
        sentence = self._document.sentence_around(word)
        is_known = max(words.start, sentence.start) <= parent < min(words.end, sentence.end)
        return parent - words.start if is_known else UNKNOWN

    def _spans(self, spans: Sequence[Span], words: Span) -> Spans:
        firsts = self._tensor(span.start - words.start for span in spans)
        return Spans(firsts, self._tensor(span.end - 1 - words.start for span in spans))

    def _numbered(self, labels: Iterable[str], known: Sequence[str]) -> Tensor:
        numbers = {label: number for number, label in enumerate(known)}
        return self._tensor(numbers.get(label, UNKNOWN) for label in labels)

    def _tensor(self, numbers: Iterable[int]) -> Tensor:
        return on_device(list(numbers), self._device, torch.long)


def _genders_of(document: Document) -> dict[Span, int]:
    """The gender of each name and noun phrase, where the pronouns of its entity show one."""
    genders = {}
    for cluster in document.clusters:
        phrases = [document.phrase(span).lower() for span in cluster]
        shown = Counter(
            n for phrase in phrases for n, forms in enumerate(GENDERS) if phrase in forms
        )
        for span in cluster if shown else ():
            if mention_type(document.words[slice(*span)]) != "pronoun":
                genders[span] = shown.most_common(1)[0][0]
    return genders
