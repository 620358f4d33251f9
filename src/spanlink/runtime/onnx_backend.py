"""The Backend for MBA in onnxruntime, which needs neither torch nor transformers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spanlink.document import Document, Span
from spanlink.errors import FileError, first_line, reporting_to, stop
from spanlink.files import read_json
from spanlink.pipeline.backend import Floats, Rank, ScoredSpans
from spanlink.pipeline.passage import Passage
from spanlink.pipeline.segmenter import Segmenter
from spanlink.pipeline.segments import Integers, Segment
from spanlink.pipeline.vocabulary import Vocabulary, check_probe
from spanlink.runtime.sessions import giving_memory_back, open_session
from spanlink.settings import checking
from spanlink.store import model_folders as names
from spanlink.store.checksums import CHECKSUMS_FILE, verify_checksums
from spanlink.store.spec import ClusteringSpec, GraphsSpec

_MANY_WORDS = 2500  # to link more takes hundreds of megabytes. A merger's windows stay below it


def read_graphs_spec(folder: Path) -> GraphsSpec:
    """Read an ONNX folder's `graphs.json`, and raise unless every file that it names is whole."""
    with reporting_to(stop, path := folder / names.GRAPHS_FILE), checking(""):
        spec = GraphsSpec.model_validate(read_json(path))
    for name, size in spec.sizes.items():
        if not (file := folder / name).is_file() or file.stat().st_size != size:
            raise FileError(file, f"is missing or cut short; it should have {size:,} bytes")
    return spec


class OnnxEncoder:
    """Gives the states of one segment's subwords.

    Activations are scaled anew at each call, so in a batch one text would change another's states.
    """

    def __init__(self, folder: Path, threads: int) -> None:
        has_full_steps = read_graphs_spec(folder).largest_step == 127
        if (folder / CHECKSUMS_FILE).exists():  # format 3 may do without
            verify_checksums(folder)
        self._session = open_session(
            folder / names.ENCODER_GRAPH, threads, has_full_steps=has_full_steps
        )
        try:  # mapped, so that only the rows that are used take memory
            self._embeddings = np.load(folder / names.EMBEDDINGS_FILE, mmap_mode="r")
        except (OSError, ValueError) as error:
            raise FileError(folder / names.EMBEDDINGS_FILE, first_line(error)) from error

    def __call__(self, subword_ids: Integers) -> Floats:
        embeddings = np.asarray(self._embeddings[subword_ids][None], np.float32)
        states: Floats = self._session.run(None, {"embeddings": embeddings})[0][0]
        return states


class OnnxBackend:
    needs_whole_text = False

    def __init__(self, folder: Path, spec: ClusteringSpec, threads: int) -> None:
        self._spec, settings = spec, spec.encoder.settings
        self.max_width: int = spec.settings["max_width"]
        self._encoder = OnnxEncoder(folder, threads)
        self._head = open_session(folder / names.HEAD_GRAPH, threads)
        self.reading = spec.reading
        if spec.reading:
            self._reading = open_session(folder / names.READING_GRAPH, threads)
            self._read_names = [found.name for found in self._reading.get_outputs()]
        self.merger = _ranker(folder / names.MERGER_GRAPH) if spec.merger else None
        self.speaker_head = _ranker(folder / names.SPEAKER_GRAPH) if spec.speaker_head else None
        self._input_names = [found.name for found in self._head.get_inputs()]
        try:
            tokenizer = Tokenizer.from_file(str(folder / names.TOKENIZER_FILE))
        except Exception as error:  # the library raises the base class
            raise FileError(folder / names.TOKENIZER_FILE, first_line(error)) from error
        vocabulary = Vocabulary.of_tokenizers(tokenizer, read_graphs_spec(folder).special_ids)
        check_probe(lambda text: tokenizer.encode(text).ids, spec.encoder.probe, folder)
        self._segmenter = Segmenter(
            vocabulary,
            segment_length=settings.segment_length,
            speaker_names=settings.speaker_names,
            overlap=settings.overlap,
        )

    def segment(self, document: Document) -> list[Segment]:
        return self._segmenter(document)

    def encode(self, segments: Sequence[Segment]) -> Floats:
        """Encode the words of consecutive segments, [n_words, size]."""
        return np.concatenate(list(map(self._word_vectors, segments)))

    def read(self, vectors: Floats, sentence_ids: Integers) -> dict[str, NDArray[Any]]:
        outputs = self._reading.run(None, {"words": vectors, "sentence_ids": sentence_ids})
        return dict(zip(self._read_names, outputs, strict=True))

    def link(self, vectors: Floats, passage: Passage) -> ScoredSpans:
        settings, n_words = self._spec.settings, len(vectors)
        is_span = _span_mask(passage.sentence_ids, self.max_width)
        may_keep = is_span if passage.given is None else is_span & passage.given
        n_kept, n_recovered = may_keep.sum(), 0
        if passage.given is None or not n_kept:  # a window may hold no given span
            may_keep = is_span
            wanted = max(settings.get("min_spans", 0), math.ceil(settings["span_ratio"] * n_words))
            n_kept = min(wanted + passage.n_extra_spans, is_span.sum())
        if passage.given is None:
            n_recovered = min(math.ceil(settings["recovery_ratio"] * n_words), is_span.size)
        if n_words == 1:  # a word aligns with others, so give it one that is in no span
            vectors, passage = (
                vectors[[0, 0]],
                replace(passage, given=None).select(np.zeros(2, int)),
            )
            is_span = may_keep = np.pad(is_span, ((0, 1), (0, 0)))
            n_recovered = 0

        genres, genre = self._spec.genres, passage.document.genre
        inputs = {
            "words": vectors,
            "may_keep": may_keep,
            "n_kept": np.array([n_kept], np.int64),
            "n_recovered": np.array([n_recovered], np.int64),
            "genre_id": np.array([genres.index(genre) + 1 if genre in genres else 0], np.int64),
            **{
                f"{n}_ids": getattr(passage, f"{n}_ids")
                for n in ("sentence", "segment", "speaker", "spelling")
            },
        }
        if "is_span" in self._input_names:  # as in the first graphs of format 3
            numbers = np.unique(passage.spelling_ids, return_inverse=True)[1]
            inputs |= {"is_span": is_span, "spelling_numbers": numbers}
        read = {name: inputs[name] for name in self._input_names}
        options = giving_memory_back() if n_words > _MANY_WORDS else None
        heads, tails, mention_scores, antecedents, scores = self._head.run(None, read, options)
        return ScoredSpans(
            spans=list(map(Span, heads.tolist(), (tails + 1).tolist())),
            mention_scores=mention_scores,
            antecedents=antecedents,
            scores=scores,
        )

    def reading_ahead(self, documents: Iterable[Document], max_words: int) -> Iterator[Document]:
        return iter(documents)

    def _word_vectors(self, segment: Segment) -> Floats:
        states = self._encoder(segment.subword_ids)
        vectors = states[firsts := segment.first_subwords]
        if self._spec.encoder.settings.pooling == "mean":
            counts = np.bincount(segment.subword_words[segment.subword_words >= 0])
            for place in range(1, counts.max()):
                longer = np.flatnonzero(counts > place)
                vectors[longer] += states[firsts[longer] + place]
            vectors /= counts.astype(np.float32)[:, None]
        return vectors


def _ranker(path: Path) -> Rank:
    session = open_session(path, threads=1)  # its inputs are too small to share out
    n_learned = session.get_inputs()[0].shape[1]
    outputs = [session.get_outputs()[0].name]
    return lambda features: session.run(outputs, {"features": features[:, :n_learned]})[0]


def _span_mask(sentence_ids: Integers, max_width: int) -> NDArray[np.bool_]:
    """Which cells of the grid, [n_words, max_width], end within their sentence."""
    padded = np.append(sentence_ids, np.full(max_width - 1, -1))
    lasts = np.arange(len(sentence_ids))[:, None] + np.arange(max_width)
    return np.asarray(padded[lasts] == sentence_ids[:, None])
