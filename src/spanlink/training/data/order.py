"""The order in which an epoch reads its examples."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice

from torch.utils.data import DistributedSampler


class EpochOrder(DistributedSampler[int]):
    """A shuffle that depends on the seed and the epoch alone, so a resumed run repeats it.

    It shares an epoch out among the processes. Its base class tells Lightning not to do so again.
    """

    def __init__(
        self,
        groups: Sequence[tuple[int, float]],
        *,
        seed: str,
        share: tuple[int, int],
        n_done: Callable[[], int],
    ) -> None:
        """Each group is a run of so many examples, and the fraction of them that an epoch draws.

        `share` is this process's rank and the number of processes.
        """
        self._groups = [(size, math.ceil(fraction * size)) for size, fraction in groups]
        self._seed = seed
        self.rank, self.num_replicas = share
        self._n_done = n_done
        self.epoch = 0

    @property
    def epoch_seed(self) -> str:
        return f"{self._seed} {self.epoch}"

    def __len__(self) -> int:
        return math.ceil(sum(n_drawn for _, n_drawn in self._groups) / self.num_replicas)

    def __iter__(self) -> Iterator[int]:
        generator = random.Random(self.epoch_seed)
        drawn, first = [], 0
        for size, n_drawn in self._groups:
            drawn += generator.sample(range(first, first + size), n_drawn)
            first += size
        if len(self._groups) > 1:
            generator.shuffle(drawn)
        # All processes must take as many steps, so the first examples may come again at the end.
        ours = islice(cycle(drawn), self.rank, None, self.num_replicas)
        yield from islice(ours, self._n_done(), len(self))
