"""Names as anchors for the entities of a long text, for a model without a merger.

Chained links alone would let one mistake fuse two people for the rest of a book.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from spanlink.document import Document
from spanlink.english.names import read_name
from spanlink.pipeline.constraints import Constraints, trait
from spanlink.pipeline.decoding import Choice, best_links, components
from spanlink.pipeline.namesakes import Namesakes


def anchor_names(constraints: Constraints, document: Document, choices: Sequence[Choice]) -> None:
    """Tie the mentions of each name, and keep two names apart unless some name holds both."""
    linked, words = components(best_links(choices).items()), set(document.words)
    mentions = defaultdict(list)
    for span, score, *_ in choices:
        if (span in linked or score > 0) and (found := read_name(document.words[slice(*span)])):
            name = found.titles + found.parts
            if len(name) > 1 or name[0] not in words:  # or its capital may only open a sentence
                mentions[name].append(span)
    namesakes = Namesakes(mentions)
    for name, spans in mentions.items():
        constraints.ties += pairwise(spans)
        constraints.traits[spans[0]].append(trait("name", name, *namesakes.fuller_than(name)))
