"""Reading many segments at once, which keeps a GPU busy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from spanlink.devices import on_device
from spanlink.encoders.onednn import fast_linear_layers

_BATCH_SUBWORDS = 16_384


def in_batches(
    segments: Sequence[Tensor], max_subwords: int = _BATCH_SUBWORDS
) -> Iterator[list[int]]:
    """Yield the places of the segments of each batch. Those of similar length share one."""
    waiting = sorted(range(len(segments)), key=lambda number: -len(segments[number]))
    while waiting:
        size = max(1, max_subwords // len(segments[waiting[0]]))
        yield waiting[:size]
        waiting = waiting[size:]


def run_padded(transformer: PreTrainedModel, batch: Sequence[Tensor]) -> Tensor:
    """The states of some segments from one call, [n_segments, the longest one's length, size]."""
    device, padding = transformer.device, transformer.config.pad_token_id or 0
    ids, mask = on_device(pad_sequence(list(batch), True, padding), device), None
    if len(batch) > 1:
        mask = on_device(pad_sequence(list(map(torch.ones_like, batch)), True), device)
    with fast_linear_layers(device):
        states: Tensor = transformer(input_ids=ids, attention_mask=mask).last_hidden_state
    return states


def states_by_segment(
    run: Callable[[list[Tensor]], Tensor], segments: Sequence[Tensor], batches: Iterable[list[int]]
) -> list[Tensor]:
    """Each segment's states, in order and without padding. `run` gives those of one batch."""
    states: dict[int, Tensor] = {}
    for numbers in batches:
        states.update(zip(numbers, run([segments[number] for number in numbers]), strict=True))
    return [states[number][: len(ids)] for number, ids in enumerate(segments)]


def run_in_batches(transformer: PreTrainedModel, segments: Sequence[Tensor]) -> list[Tensor]:
    """Each segment's states, in order."""
    return states_by_segment(partial(run_padded, transformer), segments, in_batches(segments))


class BatchingEngine:
    """Serves segments one by one, from batches that it was told to prepare."""

    def __init__(self, transformer: PreTrainedModel, *, mixed_precision: bool) -> None:
        self._transformer = transformer
        self._mixed_precision = mixed_precision
        self._prepared: dict[tuple[int, ...], Tensor] = {}

    def prepare(self, segments: Sequence[Tensor]) -> None:
        keys = (tuple(ids.tolist()) for ids in segments)
        self._prepared = dict(zip(keys, self._run(segments), strict=True))

    def __call__(self, subword_ids: Tensor) -> Tensor:
        states = self._prepared.get(tuple(subword_ids.tolist()))
        return self._run([subword_ids])[0] if states is None else states

    @torch.inference_mode()
    def _run(self, segments: Sequence[Tensor]) -> list[Tensor]:
        with torch.autocast(self._transformer.device.type, enabled=self._mixed_precision):
            return [states.float() for states in run_in_batches(self._transformer, segments)]
