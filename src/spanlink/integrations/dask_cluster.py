"""Running a job's shards on a Dask cluster: the user's own, or one on this machine."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from typing import Any

import dask.config
from distributed import Client, KilledWorker, Nanny, Scheduler, SpecCluster, Worker, as_completed
from distributed.node import ServerNode

from spanlink.errors import SpanlinkError, first_line
from spanlink.integrations.shards import Done, Job, Shard

logger = logging.getLogger(__name__)

_RETRIES = 2
_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS = {
    "distributed.worker.profile.enabled": False,  # it would sample the stack all the time
    "distributed.admin.tick.limit": "1 hour",  # loading a model blocks a worker for a while
    # Nothing reads these logs, which would grow for hours.
    "distributed.admin.low-level-log-length": 10,
    "distributed.admin.system-monitor.log-length": 10,
    # Dask's own values would trim the heap at every free, which slows inference.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


class _WithoutPages(ServerNode):
    """Dask has no setting that keeps its web pages off: `dashboard=False` still opens the port."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        super().start_http_server(*arguments, **options)  # type: ignore[no-untyped-call]
        self.http_server.stop()


class _Scheduler(_WithoutPages, Scheduler):
    pass


class _Worker(_WithoutPages, Worker):
    pass


@contextmanager
def connecting(address: str | None, n_workers: int) -> Iterator[Client]:
    """Connect to the scheduler at `address`, or else to new workers on loopback alone."""
    with ExitStack() as stack:
        try:
            target = address or stack.enter_context(_local_cluster(n_workers))
            client = stack.enter_context(Client(target, set_as_default=False))
        except (OSError, ValueError, RuntimeError) as error:
            place = f"the scheduler at {address}" if address else "the local workers"
            raise SpanlinkError(f"cannot reach {place}: {first_line(error)}") from error
        yield client


@contextmanager
def _local_cluster(n_workers: int) -> Iterator[SpecCluster]:
    common = {"host": _LOOPBACK, "dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
    own = {
        "worker_class": _Worker,
        "nthreads": 1,
        "memory_limit": 0,
        "silence_logs": logging.CRITICAL,
    }
    with (
        dask.config.set(_LOCAL_SETTINGS),
        SpecCluster(
            scheduler={"cls": _Scheduler, "options": common | {"port": 0}},
            workers={
                number: {"cls": Nanny, "options": common | own} for number in range(n_workers)
            },
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def run_on(client: Client, job: Job, shards: Iterator[Shard]) -> Iterator[Done]:
    """Run the job on each shard, and yield the results in any order.

    Only a few shards are under way, so memory does not grow with the corpus.

    Dask gives a dead worker's shards to another, and tries a shard that fails again.
    """
    running = as_completed(loop=client.loop)
    while True:
        if not (n_threads := sum(client.nthreads().values())):
            logger.warning("the cluster has no workers; waiting for one")
        wanted = 2 * max(1, n_threads) - running.count()
        for shard in islice(shards, max(0, wanted)):
            # As one object, or Dask would search each record for its own kinds of task.
            task = partial(job, shard)
            running.add(client.submit(task, priority=-shard.number, pure=False, retries=_RETRIES))
        if running.is_empty():
            return
        try:
            yield next(running).result()
        except (KilledWorker, CancelledError, OSError, MemoryError, ImportError) as error:
            cause = f"the cluster gave up a shard: {first_line(error):.200}"
            raise SpanlinkError(f"{cause}\nThe same command goes on from here.") from error
