"""Loading Hugging Face models without noise, remote code or long tracebacks."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.models.auto.tokenization_auto import get_tokenizer_config
from transformers.utils import logging as transformers_logging

from spanlink.errors import SpanlinkError, first_line
from spanlink.pipeline.vocabulary import Vocabulary
from spanlink.store.spec import SpecialIds

# Stops a background request that asks the hub to convert old checkpoints, such as SpanBERT's.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
_FEW_PIECES = 2  # beside the special ones, in the tokenizer that transformers makes from no files


@contextmanager
def loading(role: str, name: str | Path) -> Iterator[None]:
    """Wrap `from_pretrained` calls, whose failures come as many unrelated exception types."""
    verbosity = transformers_logging.get_verbosity()
    had_setting = _NO_CONVERSION in os.environ
    transformers_logging.set_verbosity(logging.ERROR)
    hook = transformers_logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True})
    )
    os.environ.setdefault(_NO_CONVERSION, "1")
    try:
        yield
    except SpanlinkError:
        raise
    except Exception as error:
        raise SpanlinkError(
            f"cannot load the {role} {str(name)!r}: {first_line(error)}\n"
            "Give a local folder, or the id of a model that this machine can download."
        ) from error
    finally:
        transformers_logging.set_verbosity(verbosity)
        transformers_logging.set_tqdm_hook(hook)
        if not had_setting:
            del os.environ[_NO_CONVERSION]


def load_transformer(auto_class: Any, name: str, **options: Any) -> PreTrainedModel:
    """Load pretrained weights in float32. transformers would leave any missing ones random."""
    loaded, report = auto_class.from_pretrained(
        name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **options
    )
    transformer: PreTrainedModel = loaded
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key.split(".")):
        raise SpanlinkError(
            f"{name} lacks {len(missing)} of the weights that a {type(transformer).__name__} "
            f"needs, such as {missing[0]}"
        )
    return transformer


def drop_pooler(transformer: PreTrainedModel) -> None:
    """Remove the layer that sums up a whole text, which nothing here reads."""
    if getattr(transformer, "pooler", None) is not None:
        transformer.pooler = None  # type: ignore[assignment]


def load_tokenizer(
    name: str | Path, *, lower_case: bool | None = None, revision: str | None = None
) -> PreTrainedTokenizerBase:
    options = {} if lower_case is None else {"do_lower_case": lower_case}
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(
        name, revision=revision, trust_remote_code=False, **options
    )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + _FEW_PIECES:
        raise SpanlinkError(
            f"{name} has no vocabulary, so every word would be unknown; it needs a tokenizer.json, "
            "a vocab.txt or the like"
        )
    return tokenizer


def hub_commit(name: str) -> str | None:
    """The commit from which a model was just loaded, or None if it is a local folder."""
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def is_at_hand(name: str, revision: str | None) -> bool:
    """Whether a pretrained model loads without a download."""
    if Path(name).is_dir():
        return True
    with suppress(ValueError):  # a folder that is gone is no valid id
        return isinstance(try_to_load_from_cache(name, "config.json", revision=revision), str)
    return False


def inferred_lower_case(name: str, revision: str | None = None) -> bool | None:
    """The `lower_case` that a vocabulary implies, or None to leave that to its tokenizer.

    It is False for a cased vocabulary whose files do not say so, which transformers would lower-
    case.

    None for any other, whose own setting is right.
    """
    with loading("encoder", name):
        if "do_lower_case" in get_tokenizer_config(name, revision=revision):
            return None
        lowers = getattr(load_tokenizer(name, revision=revision), "do_lower_case", False)
    return False if lowers and knows_capitals(name, revision) else None


def knows_capitals(name: str, revision: str | None = None) -> bool:
    """Whether the encoder's vocabulary can spell words that are not in lower case."""
    with loading("encoder", name):
        tokenizer = load_tokenizer(name, lower_case=False, revision=revision)
    return tokenizer.unk_token_id not in tokenizer.encode("The A I", add_special_tokens=False)


def window_of(transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """The most subwords that a transformer can read at once."""
    n_positions = getattr(transformer.config, "max_position_embeddings", 10**9)
    return int(min(n_positions, tokenizer.model_max_length))


def vocabulary_of(tokenizer: PreTrainedTokenizerBase) -> Vocabulary:
    """What segmenting needs of one of transformers' tokenizers."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = probe["input_ids"], probe["special_tokens_mask"]
    first = is_special.index(0)
    special = SpecialIds(
        prefix=ids[:first],
        suffix=ids[first + is_special.count(0) :],
        unknown=tokenizer.unk_token_id,
        mask=tokenizer.mask_token_id,
    )
    return Vocabulary(partial(_split, tokenizer), special)


def _split(tokenizer: PreTrainedTokenizerBase, strings: list[str]) -> list[list[int]]:
    encoded = tokenizer(strings, add_special_tokens=False, split_special_tokens=True, verbose=False)
    ids: list[list[int]] = encoded["input_ids"]
    return ids
