"""Resolving a corpus into numbered shards, in such a way that a rerun does only what is missing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from spanlink.errors import FileError, OnFault, SpanlinkError, reporting_to
from spanlink.files import read_json
from spanlink.formats.sources import Request
from spanlink.resolving.known_names import NameTracker
from spanlink.resolving.outputs import ENDINGS, Output
from spanlink.resolving.resolver import Names, Resolver
from spanlink.store.model_folders import open_model_folder
from spanlink.writing import contents_of, locked, sweep, write_json, write_text

JOB_FILE = ".spanlink-job.json"  # hidden, so that the folder reads as a corpus

_MAX_SHARD_CHARACTERS = 500_000


class Shard(NamedTuple):
    number: int
    requests: list[Request]


class Done(NamedTuple):
    number: int
    text: str
    n_words: int
    faults: list[SpanlinkError]
    names_found: set[str]  # of the known entities


@dataclass(frozen=True, kw_only=True)
class Job:
    """What a worker does with a shard. It holds no model, so it is cheap to send."""

    model: str
    model_hash: str
    options: tuple[tuple[str, Any], ...]  # of `Resolver.load`
    given_mentions: bool
    entities: Names | None
    output: Output

    def __call__(self, shard: Shard) -> Done:
        resolver, faults = (
            _resolver(self.model, self.model_hash, self.options),
            list[SpanlinkError](),
        )
        documents = (d for request in shard.requests for d in request.documents(faults.append))
        results = resolver.pipe(
            documents, given_mentions=self.given_mentions, entities=self.entities
        )
        texts, n_words, tracker = [], 0, NameTracker(self.entities)
        for number, result in enumerate(tracker.watching(results), start=1):
            with reporting_to(faults.append):  # columns cannot hold every word
                texts.append(self.output.text_of(result, number))
            n_words += len(result.words)
        return Done(shard.number, "".join(texts), n_words, faults, tracker.found)


@lru_cache(maxsize=1)
def _resolver(model: str, model_hash: str, options: tuple[tuple[str, Any], ...]) -> Resolver:
    if open_model_folder(model).content_hash() != model_hash:
        raise SpanlinkError(f"a worker has another model under the name {model}")
    return Resolver.load(model, **dict(options))


def in_shards(requests: Iterable[Request], max_records: int) -> Iterator[Shard]:
    """Group the requests into shards. The same input always gives the same shards."""
    shard, size = Shard(0, []), 0
    for request in requests:
        shard.requests.append(request)
        size += request.size
        if len(shard.requests) == max_records or size >= _MAX_SHARD_CHARACTERS:
            yield shard
            shard, size = Shard(shard.number + 1, []), 0
    if shard.requests:
        yield shard


class ShardFolder:
    def __init__(self, path: Path, output: Output) -> None:
        self._path, self._ending = path, ENDINGS[output.format]
        self.n_done_before = 0  # shards that `missing` has found in place

    @contextmanager
    def claiming(self, identity: dict[str, Any]) -> Iterator[None]:
        """Keep other commands out, and refuse a folder that another `identity` began."""
        with locked(self._path / "spanlink", may_wait=False):
            sweep(self._path, is_idle=True)
            if (job_file := self._path / JOB_FILE).exists():
                stored = read_json(job_file)
                if changed := [key for key in identity if stored.get(key) != identity[key]]:
                    cause = f"was begun with another {' and '.join(changed)}; give another folder"
                    raise FileError(self._path, cause)
            elif any(not file.name.startswith(".") for file in contents_of(self._path)):
                raise FileError(self._path, "is not empty; give another folder")
            else:
                write_json(job_file, identity)
            yield

    def missing(self, shards: Iterable[Shard], on_fault: OnFault) -> Iterator[Shard]:
        """The shards that are still to do. What the others skipped is reported again."""
        for shard in shards:
            if not self._file(shard.number).exists():
                yield shard
                continue
            self.n_done_before += 1
            if (path := self._skipped_file(shard.number)).exists():
                for fault in read_json(path)["skipped"]:
                    on_fault(SpanlinkError(fault))

    def write(self, done: Done) -> None:
        if done.faults:  # first, so that no shard is ever without its list
            faults = [str(fault).encode(errors="replace").decode() for fault in done.faults]
            write_json(self._skipped_file(done.number), {"skipped": faults})
        write_text(self._file(done.number), done.text)

    def _skipped_file(self, number: int) -> Path:
        return self._path / f".{number:06d}.skipped.json"

    def _file(self, number: int) -> Path:
        return self._path / f"{number:06d}.{self._ending}"
