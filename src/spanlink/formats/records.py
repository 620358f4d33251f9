"""A record as a document: a line of JSON Lines, a row of a table, or a dict."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from spanlink.document import Document, GapAnswer, GapQuestion, Span
from spanlink.errors import SpanlinkError
from spanlink.formats.dialects import Record, in_our_layout
from spanlink.formats.genres import genre_from_id
from spanlink.formats.reading import Reading
from spanlink.text.prose import join_turns, read_prose, with_turns
from spanlink.text.words import split_text, with_character_clusters

_KEYS = (
    *("id", "doc_key", "part", "genre", "text", "tokens", "sentences", "turns"),
    *("speakers", "clusters", "offsets"),
)
_WRITTEN_BY_PREDICT = ("entities", "edits", "fields")


def parse_record(record: object, default_id: str, reading: Reading) -> list[Document]:
    """One document, or one for each part that the record holds."""
    if not isinstance(record, dict):
        raise SpanlinkError("expected a JSON object")
    if reading.id_field:
        default_id = str(_named(record, reading.id_field, "--id-field"))
    if reading.text_field:
        return [_from_field(record, reading.text_field, default_id, reading)]
    for key in record:
        ours = str(key).strip().lower()
        may_pass = ours in record or (reading.language and ours in ("id", "genre", "part"))
        if ours in _KEYS and not may_pass:
            raise SpanlinkError(f"the key {key!r} must be written {ours!r}")
    if reading.language and _is_missing(record.get("text", "")):
        record = record | {"text": ""}
    present = {key: value for key, value in record.items() if value is not None}
    documents = []
    for part in in_our_layout(present, reading):
        own_id = default_id if reading.id_field else part.get("id", part.get("doc_key", default_id))
        # The folders in a default id name no genre.
        is_default = own_id is default_id and not reading.id_field
        genre = genre_from_id(default_id.rpartition("/")[2] if is_default else str(own_id))
        documents.append(
            _document({"genre": genre} | part, str(own_id), reading, _others(record, part))
        )
    return documents


def _from_field(record: Record, field: str, default_id: str, reading: Reading) -> Document:
    text = _named(record, field, "--text-field")
    if isinstance(text, list | dict | bytes):
        raise SpanlinkError(f"{field!r} must be text, not {text!r:.40}")
    own_id = None if reading.id_field else record.get("id")
    document = read_prose(
        default_id if _is_missing(own_id) or own_id == "" else str(own_id),
        "" if _is_missing(text) else str(text),
        language=reading.language or "en",
    )
    return replace(document, fields={key: value for key, value in record.items() if key != field})


def _named(record: Record, field: str, flag: str) -> Any:
    if field not in record:
        raise SpanlinkError(
            f"{flag}: there is no {field!r} among {', '.join(map(str, record)):.200}"
        )
    return record[field]


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _others(record: Record, ours: Record) -> Record:
    """The fields that pass through. What `predict` once wrote gives those that it was given."""
    if record.keys() >= set(_WRITTEN_BY_PREDICT) and isinstance(record["fields"], dict):
        return dict(record["fields"])
    is_read = {key: key in _KEYS or (key not in ours and record[key] is not None) for key in record}
    is_read["question"] = _is_question(record.get("question"))
    return {key: value for key, value in record.items() if not is_read[key]}


def _is_question(value: object) -> bool:
    return isinstance(value, dict) and "pronoun" in value


def _document(record: Record, document_id: str, reading: Reading, fields: Record) -> Document:
    mentions = [
        _list(cluster, "a cluster") for cluster in _list(record.get("clusters", []), "clusters")
    ]
    clusters = [[_span(mention) for mention in cluster] for cluster in mentions]
    has_question = _is_question(record.get("question"))
    # Labelled text is split as for training and scoring, so that a response has its key's words.
    language, is_prose = reading.language, reading.is_prose and not (clusters or has_question)

    def split(text: str) -> Document:
        if language and is_prose:
            return read_prose(document_id, text, language=language)
        return split_text(document_id, text, whole=chain(*clusters), language=language or "en")

    if has_words := "sentences" in record or "tokens" in record:
        document = _from_words(record, document_id)
    elif "text" in record:
        document = split(_field(record, "text", ""))
    elif "turns" in record:
        text, turns = join_turns(list(read_turns(record["turns"])))
        document = with_turns(split(text), turns)
    else:
        hint = "; --text-field names another key" if language else ""
        raise SpanlinkError(f'expected "text", "tokens", "sentences" or "turns"{hint}')

    if not has_words or any(isinstance(mention, dict) for mention in chain(*mentions)):
        document = with_character_clusters(document, clusters)
    else:  # word numbers include the last word
        in_words = (tuple(Span(first, last + 1) for first, last in spans) for spans in clusters)
        document = replace(document, clusters=tuple(in_words))
    return replace(
        document,
        part=_field(record, "part", 0),
        genre=_field(record, "genre", ""),
        speakers=_speakers(record.get("speakers", [])) or document.speakers,
        question=_question(record["question"], document) if has_question else None,
        fields=fields,
    )


def _from_words(record: Record, document_id: str) -> Document:
    if "sentences" in record:
        sentences = [_strings(s, "a sentence") for s in _list(record["sentences"], "sentences")]
    else:
        sentences = [_strings(record["tokens"], "tokens")]
    document = Document(
        id=document_id,
        words=tuple(chain(*sentences)),
        sentence_starts=tuple(accumulate(map(len, sentences))),
        text=_field(record, "text", ""),
        offsets=tuple(map(_span, _list(record.get("offsets", []), "offsets"))),
    )
    ends = [0, *chain(*document.offsets), len(document.text)]
    if document.text and ends != sorted(ends):
        raise SpanlinkError('"offsets" must lie within "text", in order')
    return document


def read_turns(value: object) -> Iterator[tuple[str, str]]:
    for turn in _list(value, "turns"):
        if not isinstance(turn, dict) or not turn.keys() >= {"speaker", "text"}:
            raise SpanlinkError(f'a turn must have "speaker" and "text", not {turn!r:.40}')
        yield "" if turn["speaker"] is None else str(turn["speaker"]), _field(turn, "text", "")


def _speakers(value: object) -> tuple[str, ...]:
    """Read each word's speaker, from one list or from a list for each sentence."""
    groups = (item if isinstance(item, list) else [item] for item in _list(value, "speakers"))
    return tuple("" if name in (None, "-") else str(name) for name in chain(*groups))


def _question(value: object, document: Document) -> GapQuestion:
    if not isinstance(value, dict) or not value.keys() >= {"pronoun", "a", "b", "answer"}:
        raise SpanlinkError('"question" must have "pronoun", "a", "b" and "answer"')
    pronoun, a, b = (_span(value[key]) for key in ("pronoun", "a", "b"))
    with_character_clusters(document, [[pronoun, a, b]])  # checks that all three are in the text
    if [type(label) for label in _list(value["answer"], "the answer")] != [bool, bool]:
        raise SpanlinkError("the answer must be two of true and false")
    answer = GapAnswer(*value["answer"])
    return GapQuestion(pronoun=pronoun, a=a, b=b, answer=answer, url=_field(value, "url", ""))


def _field(record: Record, key: str, default: Any) -> Any:
    value = record.get(key, default)
    if type(value) is not type(default):
        raise SpanlinkError(f'"{key}" must be of type {type(default).__name__}, not {value!r:.40}')
    return value


def _list(value: object, label: str) -> list[Any]:
    if not isinstance(value, list):
        raise SpanlinkError(f"{label} must be a list, not {value!r:.40}")
    return value


def _strings(value: object, label: str) -> list[str]:
    if not all(isinstance(word, str) for word in _list(value, label)):
        raise SpanlinkError(f"{label} must be a list of strings, not {value!r:.40}")
    return _list(value, label)


def _span(value: object) -> Span:
    ends = [value.get("start"), value.get("end")] if isinstance(value, dict) else value
    if not isinstance(ends, list) or list(map(_is_whole, ends)) != [True, True]:
        raise SpanlinkError(f"a span must be two whole numbers, not {value!r:.40}")
    return Span(*map(int, ends))


def _is_whole(value: object) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())
