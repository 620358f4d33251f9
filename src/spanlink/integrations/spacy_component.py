"""The spaCy component `spanlink`. An entry point registers it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from spanlink.document import Document, Span
from spanlink.resolving.resolver import Resolver
from spanlink.resolving.result import Result
from spanlink.text.tokens import find_sentences
from spanlink.text.words import PLAIN


class SpanlinkComponent:
    """Puts each cluster in `doc.spans`, as PREFIX_1, PREFIX_2 and so on.

    It also sets `doc._.resolved_text`, and `doc._.entities`: each cluster's name, aliases and type.
    """

    def __init__(self, resolver: Resolver, prefix: str, entities: list[list[str]]) -> None:
        self._resolver = resolver
        self._prefix = prefix
        self._entities = entities

    def __call__(self, doc: Doc) -> Doc:
        return self._fill(doc, self._resolver(_as_document(doc), entities=self._entities))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        docs, copies = tee(docs)
        return map(
            self._fill,
            docs,
            self._resolver.pipe(map(_as_document, copies), entities=self._entities),
        )

    def _fill(self, doc: Doc, result: Result) -> Doc:
        for key in list(doc.spans):
            if key.startswith(f"{self._prefix}_") and key.rpartition("_")[2].isdecimal():
                del doc.spans[key]
        tokens = [token.i for token in doc if not token.is_space]
        for number, cluster in enumerate(result.clusters, start=1):
            spans = [doc[tokens[m.word_start] : tokens[m.word_end - 1] + 1] for m in cluster]
            attributes = {
                "scores": [mention.score for mention in cluster],
                "representative": cluster.index(cluster.representative),
                "name": cluster.name,
                "aliases": cluster.aliases,
                "type": cluster.type,
            }
            name = f"{self._prefix}_{number}"
            doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=attributes)
        for extension in ("resolved_text", "entities"):
            if not Doc.has_extension(extension):  # here, since a pickled copy skips `__init__`
                Doc.set_extension(extension, default=None)
        doc._.resolved_text = result.resolved_text
        doc._.entities = [
            {"name": c.name, "aliases": c.aliases, "type": c.type} for c in result.clusters
        ]
        return doc


def _as_document(doc: Doc) -> Document:
    """The document of spaCy's words. If it marks no sentences, our rules find them."""
    tokens = [token for token in doc if not token.is_space]
    offsets = tuple(Span(token.idx, token.idx + len(token)) for token in tokens)
    if doc.has_annotation("SENT_START"):
        starts = [bisect_left(offsets, (sentence.start_char,)) for sentence in doc.sents]
    else:
        starts = list(find_sentences(doc.text.translate(PLAIN), offsets))
    return Document(
        id="doc",
        text=doc.text,
        words=tuple(token.text for token in tokens),
        offsets=offsets,
        sentence_starts=tuple(starts),
    )


@Language.factory(
    "spanlink",
    assigns=["doc.spans", "doc._.resolved_text", "doc._.entities"],
    default_config={
        "model": "default",
        "threshold": 0.0,
        "singletons": False,
        "prefix": "coref_clusters",
        "entities": [],
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float,
    singletons: bool,
    prefix: str,
    entities: list[list[str]],
) -> SpanlinkComponent:
    resolver = Resolver.load(model, threshold=threshold, singletons=singletons)
    return SpanlinkComponent(resolver, prefix, entities)
