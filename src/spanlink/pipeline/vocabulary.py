"""A tokenizer, as far as segmenting needs one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from spanlink.errors import FileError
from spanlink.store.spec import Probe, SpecialIds

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class Vocabulary(NamedTuple):
    split: Callable[[list[str]], list[list[int]]]  # "[SEP]" typed in a text is text
    special: SpecialIds

    @classmethod
    def of_tokenizers(cls, tokenizer: "Tokenizer", special: SpecialIds) -> Self:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        return cls(partial(_split_by_tokenizers, tokenizer), special)


def _split_by_tokenizers(tokenizer: "Tokenizer", strings: list[str]) -> list[list[int]]:
    """Each string's subword ids. They go one at a time, since a batch starts a pool of threads."""
    return [tokenizer.encode(string, add_special_tokens=False).ids for string in strings]


def check_probe(encode: Callable[[str], list[int]], probe: Probe, folder: Path) -> None:
    """Raise if a tokenizer no longer gives the ids that it gave in training."""
    for text, expected in probe.items():
        if (found := encode(text)) != expected:
            cause = f"the tokenizer reads {text!r} as {found}, but training read it as {expected}"
            raise FileError(folder, cause)
