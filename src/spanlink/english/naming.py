"""What to call an entity."""

from collections import Counter
from collections.abc import Sequence

from spanlink.document import Document, Span
from spanlink.english.names import read_name
from spanlink.english.phrases import short_length
from spanlink.text import lexicon


def representative_of(document: Document, cluster: Sequence[Span]) -> Span:
    """The first name that holds the most frequent one, or else the first that is no pronoun."""
    bare = {span: lexicon.without_clitic(document.words[slice(*span)]) for span in cluster}
    types = {span: lexicon.mention_type(words) for span, words in bare.items()}
    if names := [span for span in cluster if types[span] == "name"]:
        ((usual, _),) = Counter(bare[span] for span in names).most_common(1)
        return next(span for span in names if set(usual) <= set(bare[span]))
    return next((span for span in cluster if types[span] != "pronoun"), cluster[0])


def names_of(document: Document, cluster: Sequence[Span]) -> list[str]:
    """The entity's name, and then its other names, the most frequent first.

    Its name is the most frequent one, in a form of two words or more if there is one.
    An entity without any goes by its
    speaker, or else by its first noun phrase.
    """
    counts, names = Counter[str](), {}
    for span in cluster:
        short = _shortened(document, span)
        if name := read_name(document.words[slice(*short)]):
            text = _within_sentence(document.spelled(short))
            counts[text] += 1
            names[text] = name
    if not names:
        return [_speaker_of(document, cluster) or _description_of(document, cluster)]
    ranked = [text for text, _ in counts.most_common()]
    ranked = [text for text in ranked if names[text].parts] or ranked  # "Sir" alone is no name
    fuller = (text for text in ranked if names[ranked[0]].words <= names[text].words)
    fullest = max(fuller, key=lambda text: sum(len(word) > 1 for word in names[text].words) > 1)
    return [fullest, *(text for text in ranked if text != fullest)]


def _shortened(document: Document, span: Span) -> Span:
    words = lexicon.without_clitic(document.words[slice(*span)])
    return Span(span.start, span.start + (short_length(words, is_many=True) or len(words)))


def _within_sentence(text: str) -> str:
    first, space, rest = text.partition(" ")
    is_common = space and first.lower() in lexicon.DETERMINERS | lexicon.PRONOUNS - {"i", "us"}
    return f"{first.lower()} {rest}" if is_common else text


def _speaker_of(document: Document, cluster: Sequence[Span]) -> str:
    said = (s.start for s in cluster if document.phrase(s).lower() in lexicon.FIRST_PERSON)
    speakers = Counter(document.speakers[word] for word in said if document.speakers)
    return max(speakers, key=speakers.__getitem__, default="")


def _description_of(document: Document, cluster: Sequence[Span]) -> str:
    return _within_sentence(
        document.spelled(_shortened(document, representative_of(document, cluster)))
    )
