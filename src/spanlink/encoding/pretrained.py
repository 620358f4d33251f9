"""Loading Hugging Face models without noise, remote code or long tracebacks."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging as transformers_logging

from spanlink.errors import SpanlinkError, first_line

# Stops a background request that asks the hub to convert old checkpoints, such as SpanBERT's.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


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


def load_tokenizer(name: str | Path, *, lower_case: bool | None = None) -> PreTrainedTokenizerBase:
    options = {} if lower_case is None else {"do_lower_case": lower_case}
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(
        name, trust_remote_code=False, **options
    )
    return tokenizer


def window_of(transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """The most subwords that a transformer can read at once."""
    n_positions = getattr(transformer.config, "max_position_embeddings", 10**9)
    return int(min(n_positions, tokenizer.model_max_length))
