"""Giving a key and a response the same words, where one of them split raw text in its own way."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate, pairwise

from spanlink.document import Document, Span


def on_shared_words(key: Document, response: Document) -> tuple[Document, Document]:
    """Put a key and a response on the same words.

    They are the key's, cut further where a mention of the response ends inside one.

    They stay as they are unless their words differ in their breaks alone.
    """
    letters = ["".join("".join(side.words).split()) for side in (key, response)]
    is_raw = key.offsets or response.offsets
    if key.words == response.words or not is_raw or letters[0] != letters[1]:
        return key, response
    ours, theirs = (
        list(accumulate((len("".join(word.split())) for word in side.words), initial=0))
        for side in (key, response)
    )
    further = {theirs[end] for cluster in response.clusters for span in cluster for end in span}
    cuts = sorted([*ours, *further.difference(ours)])

    def moved(document: Document, places: list[int]) -> tuple[tuple[Span, ...], ...]:
        return tuple(
            tuple(Span(*(bisect_left(cuts, places[end]) for end in span)) for span in cluster)
            for cluster in document.clusters
        )

    if len(cuts) > len(ours):
        if key.question:  # which needs its offsets
            return key, response
        key = Document(
            id=key.id,
            part=key.part,
            genre=key.genre,
            words=tuple(letters[0][start:end] for start, end in pairwise(cuts)),
            sentence_starts=tuple(bisect_left(cuts, ours[word]) for word in key.sentence_starts),
            clusters=moved(key, ours),
        )
    return key, replace(key.with_clusters(()), clusters=moved(response, theirs))
