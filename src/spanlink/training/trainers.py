"""Lightning Trainers, without their chatter."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Trainer

from spanlink.errors import SpanlinkError, first_line

_OURS = {
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
    "num_sanity_val_steps": 0,
    "use_distributed_sampler": False,  # it would score some documents twice
}
# Each stage sets its own length, and each epoch must end in a score on dev.
_RESERVED = ("max_epochs", "check_val_every_n_epoch", "logger", "callbacks", "plugins")
_EXPECTED_WARNINGS = (
    r".*does not have many workers",  # examples are ready-made
    r".*module\(s\) in eval mode",  # the frozen layers
    r".*smaller than the logging interval",
    r".*checkpoint that ended before the epoch ended",  # the sampler skips what was done
    r".*Using `DistributedSampler`",
    r".*find_unused_parameters=True was specified",
    r".*isinstance\(treespec, LeafSpec\)",
)


def make_trainer(settings: dict[str, Any], **options: Any) -> Trainer:
    """`settings` is the `trainer` config group, which holds arguments of Lightning's Trainer."""
    if taken := [key for key in _RESERVED if key in settings]:
        raise SpanlinkError(f"trainer.{taken[0]} is set by each stage; see stages.* and logger.*")
    if settings.get("limit_val_batches") == 0:
        raise SpanlinkError("trainer.limit_val_batches cannot be 0: dev scores choose the model")
    arguments = {**_OURS, "logger": False, **settings, **options}
    if arguments["precision"] == "auto":
        is_fast = _has_fast_bfloat16(arguments["accelerator"])
        arguments["precision"] = "bf16-mixed" if is_fast else "32-true"
    try:
        trainer = Trainer(**arguments)
        if trainer.world_size > 1 and "strategy" not in arguments:
            # A stage's losses may leave some weights unused.
            trainer = Trainer(**arguments, strategy="ddp_find_unused_parameters_true")
    except (MisconfigurationException, TypeError, ValueError) as error:
        raise SpanlinkError(f"invalid trainer settings: {first_line(error)}") from error
    return trainer


def _has_fast_bfloat16(accelerator: str) -> bool:
    if accelerator != "cpu" and torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # Emulated bfloat16 is several times slower than float32.
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def quiet_lightning() -> Iterator[None]:
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        for message in _EXPECTED_WARNINGS:
            warnings.filterwarnings("ignore", message)
        for logger in loggers:
            logger.setLevel(logging.WARNING)
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
