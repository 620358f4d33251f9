"""Running on several devices: one process for each.

Lightning would start them by running the command again, so that each replayed a whole sweep and
chose a folder of its own. Here they get the resolved config instead.
"""

import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any, TypeVar

import torch
from pytorch_lightning import Trainer
from torch import distributed, multiprocessing
from torch.multiprocessing.spawn import ProcessException

from spanlink.errors import SpanlinkError
from spanlink.progress import messages_on_stderr
from spanlink.store.config import RunConfig

Result = TypeVar("Result")


def needs_processes(trainer: Trainer) -> bool:
    """Whether the run must start its own processes: not within them, nor under torchrun or srun."""
    cluster = getattr(trainer.strategy, "cluster_environment", None)
    if trainer.world_size == 1 or cluster is None or cluster.creates_processes_externally:
        return False
    if trainer.num_nodes > 1:
        raise SpanlinkError("start a run on several machines with torchrun or srun")
    return True


def run_in_processes(job: Callable[[RunConfig], Result], config: RunConfig, count: int) -> Result:
    """The first process's result. If one fails, the others are stopped."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with multiprocessing.get_context("spawn").Manager() as manager:
        endings, must_stop = manager.dict(), manager.Event()
        arguments = job, config, count, port, endings, must_stop
        group = multiprocessing.start_processes(_work, arguments, count, join=False)  # type: ignore[attr-defined,no-untyped-call]
        failure = _wait_for(group, must_stop)
        by_rank = dict(endings)
    errors = [ending for _, ending in sorted(by_rank.items()) if isinstance(ending, BaseException)]
    if errors:
        raise errors[0]
    if failure:
        raise SpanlinkError(f"a training process failed: {str(failure).strip()}") from failure
    result: Result = by_rank[0]
    return result


def _wait_for(group: Any, must_stop: Event) -> Exception | None:
    while True:
        try:
            if group.join(grace_period=5):
                return None
        except KeyboardInterrupt:  # they stop after their step, with a checkpoint
            must_stop.set()
        except ProcessException as error:
            return error


def _work(
    rank: int,
    job: Callable[[RunConfig], Any],
    config: RunConfig,
    count: int,
    port: int,
    endings: Any,
    must_stop: Event,
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Thread(target=_stop_when, args=[must_stop], daemon=True).start()
    os.environ.update(LOCAL_RANK=str(rank), MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port))
    if sys.platform == "linux":
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    torch.set_num_threads(max(1, torch.get_num_threads() // count))
    try:
        with messages_on_stderr():
            endings[rank] = job(config)
    except (SpanlinkError, KeyboardInterrupt) as error:
        endings[rank] = error
        sys.exit(1)


def _stop_when(must_stop: Event) -> None:
    """Signal this process from within: on Windows, a signal from outside would kill it at once."""
    with suppress(EOFError, OSError):  # the manager may end first
        must_stop.wait()
        signal.raise_signal(signal.SIGTERM)


def gathered(value: Result) -> list[Result]:
    """Each process's value, by rank. All processes must call this together."""
    if not (distributed.is_available() and distributed.is_initialized()):
        return [value]
    values = [value] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values
