"""Reading a text again with a mention as the question, as CorefQA does."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from spanlink.devices import on_device
from spanlink.document import Document, Span
from spanlink.encoders.onednn import fast_linear_layers
from spanlink.encoders.pretrained import window_of
from spanlink.errors import SpanlinkError
from spanlink.pipeline.segmenter import Segmenter
from spanlink.pipeline.segments import Segment

_SENTENCE_SUBWORDS = 64  # a longer sentence is cropped around its mention
_BATCH_SUBWORDS = 2048


class _Encoder(Protocol):
    """What a query needs of a `TransformerEncoder`."""

    transformer: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    segmenter: Segmenter
    standardiser: Any

    def run(self, function: Callable[..., Tensor], *arguments: Any) -> Tensor: ...


class _Row(NamedTuple):
    """What the transformer reads at once, and which of its states are wanted."""

    query: list[int]
    context: list[int]
    wanted: list[int]  # positions in `context`


class QueryReader:
    """A query is a mention's sentence, with the mention between two mask tokens.

    Spans count words from the start of the first segment.
    """

    def __init__(self, encoder: _Encoder, document: Document, segments: Sequence[Segment]) -> None:
        self._encoder = encoder
        self.run = encoder.run
        self._tokenizer = encoder.tokenizer
        self._document = document
        self._segments = segments
        self._first_word = segments[0].words.start

    @property
    def windows(self) -> list[Span]:
        """Each segment's own words, without those that it reads as context."""
        return [Span(*(end - self._first_word for end in s.words)) for s in self._segments]

    def in_window(self, mentions: Sequence[Span], window: int) -> Tensor:
        """The words of one window under each mention's query, [n_mentions, n_words, size]."""
        segment = self._segments[window]
        wanted = (segment.first_subwords - 1).tolist()
        context = segment.subword_ids[1:].tolist()  # the query brings the opening token
        return self._read([_Row(self._query(mention), context, wanted) for mention in mentions])

    def in_sentences(self, mentions: Sequence[Span], answers: Sequence[Span]) -> Tensor:
        """Both ends of each answer in its sentence, under its query, [n_mentions, 2, size]."""
        rows = []
        for mention, answer in zip(mentions, answers, strict=True):
            before, words, after = self._in_sentence(answer)
            inside = list(chain(*words))
            context = [*before, *inside, *after, self._tokenizer.sep_token_id]
            ends = [len(before), len(before) + len(inside) - len(words[-1])]
            rows.append(_Row(self._query(mention), context, ends))
        return self._read(rows)

    @cached_property
    def _subwords(self) -> list[list[int]]:
        return self._encoder.segmenter.subwords(self._document.words)

    def _in_sentence(self, span: Span) -> tuple[list[int], list[list[int]], list[int]]:
        """The subwords before a span in its sentence, those of each word of it, and the rest."""
        start, end = (word + self._first_word for word in span)
        sentence = self._document.sentence_around(start)
        words = self._subwords[start:end]
        if sum(map(len, words)) > _SENTENCE_SUBWORDS:
            words = [word[:1] for word in words][:_SENTENCE_SUBWORDS]
        room = (_SENTENCE_SUBWORDS - sum(map(len, words))) // 2
        before = list(chain(*self._subwords[max(sentence.start, start - room) : start]))
        after = list(chain(*self._subwords[end : min(sentence.end, end + room)]))
        return before[max(0, len(before) - room) :], words, after[:room]

    def _query(self, mention: Span) -> list[int]:
        before, words, after = self._in_sentence(mention)
        tokens = self._tokenizer
        marked = [tokens.mask_token_id, *chain(*words), tokens.mask_token_id]
        return [tokens.cls_token_id, *before, *marked, *after, tokens.sep_token_id]

    def _read(self, rows: Sequence[_Row]) -> Tensor:
        """Run the transformer on each row, for the states of its wanted subwords.

        [n_rows, n_wanted, size]. Rows of similar length share a batch.
        """
        lengths = [len(row.query) + len(row.context) for row in rows]
        limit = window_of(self._encoder.transformer, self._tokenizer)
        if max(lengths) > limit:
            raise SpanlinkError(
                "a query and a segment do not fit the encoder together; set "
                f"encoder.segment_length to {limit - _SENTENCE_SUBWORDS - 3} or less"
            )
        order = torch.tensor(lengths).argsort(stable=True)
        batches = torch.split(order, max(1, _BATCH_SUBWORDS // max(lengths)))
        states = torch.cat(
            [self.run(self._run, [rows[i] for i in batch.tolist()]) for batch in batches]
        )
        states = states[order.argsort()]
        standardised: Tensor = self._encoder.standardiser(states.flatten(0, 1))
        return standardised.view_as(states)

    def _run(self, rows: Sequence[_Row]) -> Tensor:
        transformer = self._encoder.transformer

        def padded(values: list[list[int]], padding: int = 0) -> Tensor:
            tensors = [torch.tensor(row) for row in values]
            return on_device(pad_sequence(tensors, True, padding), transformer.device)

        arguments = {
            "input_ids": padded([r.query + r.context for r in rows], self._tokenizer.pad_token_id),
            "attention_mask": padded([[1] * (len(r.query) + len(r.context)) for r in rows]),
        }
        if getattr(transformer.config, "type_vocab_size", 0) > 1:
            types = [[0] * len(r.query) + [1] * len(r.context) for r in rows]
            arguments["token_type_ids"] = padded(types)
        with fast_linear_layers(self._encoder.transformer.device):
            states: Tensor = transformer(**arguments).last_hidden_state
        wanted = padded([[len(r.query) + position for position in r.wanted] for r in rows])
        return states.take_along_dim(wanted[:, :, None], dim=1)
