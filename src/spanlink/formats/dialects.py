"""Other projects' records, rewritten in our own layout."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, groupby
from typing import Any

from spanlink.errors import SpanlinkError
from spanlink.formats.reading import Reading

Record = dict[str, Any]

PREDICTED = "predicted_clusters"
_SPECIAL_PIECES = ("[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>")
_LIKE_CLUSTERS = re.compile("cluster|coref|chain", re.IGNORECASE)


def in_our_layout(record: Record, reading: Reading) -> list[Record]:
    """Convert another tool's record into spanlink's layout.

    It gives one record for each part. Keys that were read under another name are left out.
    """
    if reading.is_response and PREDICTED in record:
        record = _without(record, PREDICTED, "mention_clusters", "span_clusters") | {
            "clusters": record[PREDICTED]
        }
    name, convert = _dialect_of(record)
    try:
        parts = convert(record)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise SpanlinkError(f"looks like a record of {name}, but is not: {error!r}") from error
    for key, value in parts[0].items() if parts else ():
        is_unread = _LIKE_CLUSTERS.search(str(key)) and value and isinstance(value, list | dict)
        if is_unread and "clusters" not in parts[0] and not reading.language:
            raise SpanlinkError(
                f'its clusters are under {key!r}; spanlink reads them from "clusters"'
            )
    return parts


def _dialect_of(record: Record) -> tuple[str, Callable[[Record], list[Record]]]:
    sentences = record.get("sentences")
    first = sentences[0] if isinstance(sentences, list) and sentences else None
    if isinstance(first, dict):
        return "Hugging Face's OntoNotes", _from_hugging_face
    if "subtoken_map" in record or (isinstance(first, list) and first[:1] == ["[CLS]"]):
        return "subwords", _from_subwords
    if "mention_clusters" in record and sentences is not None and "clusters" not in record:
        return "PreCo", _from_preco
    if "cased_words" in record:
        return "wl-coref", _from_wl_coref
    if "messages" in record and not record.keys() & {"text", "tokens", "sentences", "turns"}:
        return "chat messages", _from_messages
    return "spanlink", lambda record: [record]


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def _in_sentences(items: list[Any], sentence_ids: list[Any]) -> list[list[Any]]:
    runs = groupby(zip(sentence_ids, items, strict=True), key=lambda pair: pair[0])
    return [[item for _, item in run] for _, run in runs]


def _from_messages(record: Record) -> list[Record]:
    def text_of(content: Any) -> Any:
        if isinstance(content, list):  # of parts, among which may be images
            return "\n".join(p if isinstance(p, str) else p.get("text") or "" for p in content)
        return content or ""

    turns = [
        {"speaker": message.get("name") or message["role"], "text": text_of(message.get("content"))}
        for message in record["messages"]
    ]
    return [_without(record, "messages") | {"turns": turns}]


def _from_preco(record: Record) -> list[Record]:
    """Convert a record of PreCo.

    A mention is [sentence, start, end). A sentence of one blank stands between paragraphs.
    """
    sentences: list[Any] = [
        words if "".join(words).strip() else [] for words in record["sentences"]
    ]
    starts = list(accumulate(map(len, sentences), initial=0))
    clusters = [
        [[starts[int(row)] + start, starts[int(row)] + end - 1] for row, start, end in cluster]
        for cluster in record["mention_clusters"]
    ]
    return [_without(record, "mention_clusters") | {"sentences": sentences, "clusters": clusters}]


def _from_wl_coref(record: Record) -> list[Record]:
    """Convert a record of wl-coref.

    Its spans leave out their ends. `span_clusters` are its predictions, or a head file's key.
    """
    read = ("cased_words", "sent_id", "document_id", "part_id", "speaker", "span_clusters")
    words, clusters = (
        record["cased_words"],
        record.get("span_clusters", record.get("clusters")) or [],
    )
    ours = {
        "id": record.get("document_id"),
        "part": int(record.get("part_id", 0)),
        "sentences": _in_sentences(words, record.get("sent_id", [0] * len(words))),
        "speakers": record.get("speaker", []),
        "clusters": [[[start, end - 1] for start, end in cluster] for cluster in clusters],
    }
    return [_without(record, *read) | _without(ours, *["id"] * (ours["id"] is None))]


def _from_hugging_face(record: Record) -> list[Record]:
    """Convert a record of Hugging Face's OntoNotes.

    Each sentence has its `coref_spans`, as [entity, first, last], numbered anew in each part.
    """
    parts = []
    for part, run in groupby(record["sentences"], key=lambda sentence: sentence.get("part_id", 0)):
        sentences, speakers, clusters = [], list[Any](), defaultdict(list)
        for sentence in run:
            for entity, first, last in sentence["coref_spans"]:
                clusters[entity].append([len(speakers) + first, len(speakers) + last])
            sentences.append(sentence["words"])
            speakers += [sentence.get("speaker")] * len(sentence["words"])
        ours = {"part": part, "sentences": sentences, "speakers": speakers}
        named = {"id": record["document_id"]} if "document_id" in record else {}
        parts.append(
            _without(record, "document_id") | named | ours | {"clusters": [*clusters.values()]}
        )
    return parts


def _from_subwords(record: Record) -> list[Record]:
    """Convert a record that counts in BERT's subwords.

    Its `sentences` are segments of pieces, which `clusters` and `speakers` count.
    """
    pieces = [piece for segment in record["sentences"] for piece in segment]
    opens = (piece not in _SPECIAL_PIECES and not piece.startswith("##") for piece in pieces)
    word_of = record.get("subtoken_map") or [max(0, count - 1) for count in accumulate(opens)]
    segment_ids = [n for n, segment in enumerate(record["sentences"]) for _ in segment]
    speakers = [name for segment in record.get("speakers", []) for name in segment]
    columns = word_of, record.get("sentence_map") or segment_ids, speakers or [None] * len(pieces)

    words: dict[int, list[Any]] = {}  # each one's spelling, sentence and speaker
    for piece, word, sentence, speaker in zip(pieces, *columns, strict=True):
        if piece not in _SPECIAL_PIECES:
            spelling = piece.removeprefix("##") if word in words else piece
            words.setdefault(word, ["", sentence, speaker])[0] += spelling.lstrip("Ġ▁")
    place_of = {word: place for place, word in enumerate(words)}
    spellings, sentence_ids, speakers = (
        list(column) for column in zip(*words.values(), strict=True)
    )
    if len(record.get("tokens", ())) == len(words):  # pieces may have lost case and accents
        spellings = record["tokens"]
    ours = {"sentences": _in_sentences(spellings, sentence_ids), "speakers": speakers}
    if "clusters" in record:
        ours["clusters"] = [
            [[place_of[word_of[end]] for end in mention] for mention in cluster]
            for cluster in record["clusters"]
        ]
    return [_without(record, "subtoken_map", "sentence_map", "tokens") | ours]
