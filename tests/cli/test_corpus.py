"""`predict --output-dir`, in real processes that are killed."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from spanlink.corpora import load_split
from spanlink.integrations import shards as shard_jobs

N_RECORDS = 240
ON_LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture
def arguments(tiny, tiny_model, shared_cache):
    texts = [" ".join(document.words) for document in load_split("sample", "train")]
    lines = [json.dumps({"text": texts[n % len(texts)], "n": n}) for n in range(N_RECORDS)]
    lines[7] = '{"text": 7}'
    Path("in.jsonl").write_text("\n".join(lines))
    return ["predict", "in.jsonl", "--model", str(tiny_model), "--shard-size", "4"]


@pytest.fixture
def undisturbed(spanlink, arguments):
    result = spanlink(*arguments, "--format", "jsonl")
    assert (result.out.count("\n"), "in.jsonl:8" in result.err) == (N_RECORDS - 1, True)
    return result.out


def shards():
    return sorted(Path("out").glob("*.jsonl"))


def joined():
    return "".join(shard.read_text() for shard in shards())


def begun(arguments, *more):
    """The command, once it has written some shards."""
    command = [sys.executable, "-m", "spanlink", *arguments, "--output-dir", "out", *more]
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    while len(shards()) < 3:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
    return process


def test_a_killed_command_goes_on_and_refuses_any_change(spanlink, arguments, undisturbed):
    with begun(arguments) as process:
        process.kill()
    before = {shard: shard.stat().st_mtime_ns for shard in shards()}
    assert len(before) < N_RECORDS / 4
    assert "words a second" in spanlink(*arguments, "--output-dir", "out").err
    assert joined() == undisturbed
    assert {shard: shard.stat().st_mtime_ns for shard in before} == before

    assert (
        "another --threshold"
        in spanlink(*arguments, "--output-dir", "out", "--threshold", "0.5").err
    )
    Path("in.jsonl").write_text(Path("in.jsonl").read_text().replace("Marit", "Berit"))
    assert "another input" in spanlink(*arguments, "--output-dir", "out").err
    assert "not empty" in spanlink(*arguments, "--output-dir", ".").err
    assert "need --output-dir" in spanlink(*arguments, "--workers", "2").err


def test_a_killed_workers_shards_are_redone(arguments, undisturbed):
    with begun(arguments, "--workers", "2") as process:
        workers = [child for child in process.children() if "spawn_main" in str(child.cmdline())]
        listening = [
            connection.laddr.ip
            for own in (process, *workers)
            for connection in own.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        workers[0].kill()
        n_written, errors = len(shards()), process.stderr.read()
    assert n_written < N_RECORDS / 4
    assert listening == ["127.0.0.1"] * 5  # a scheduler, two workers and their nannies: no pages
    assert (joined(), "skipped 1 bad records" in errors) == (undisturbed, True)


def test_a_scheduler_of_the_users_own(spanlink, arguments, undisturbed):
    with LocalCluster(n_workers=1, processes=False, **ON_LOOPBACK) as cluster:
        spanlink(*arguments, "--output-dir", "out", "--scheduler", cluster.scheduler_address)
    assert joined() == undisturbed


def test_a_rerun_names_the_skipped_records_again(spanlink, arguments):
    for _ in range(2):
        result = spanlink(*arguments, "--output-dir", "out")
        assert "skipped in.jsonl:8" in result.err
        assert result.status == 1


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_an_input_that_moved_is_another(spanlink, arguments, name):
    Path("texts/jan").mkdir(parents=True)
    Path("texts/jan", name).write_text('{"text": "Hi"}')
    command = "predict", "texts", *arguments[2:], "--output-dir", "out"
    assert spanlink(*command).status == 0
    Path("texts/jan").rename("texts/feb")
    assert "another input" in spanlink(*command).err


@pytest.mark.parametrize(("n_failures", "message"), [(2, "all shards are in"), (9, "gave up")])
def test_a_failed_shard_is_tried_again(spanlink, arguments, monkeypatch, n_failures, message):
    Path("in.jsonl").write_text('{"text": "Hi"}')
    failures, load = [OSError("disk hiccup")] * n_failures, shard_jobs._resolver

    def failing(*model):
        if failures:
            raise failures.pop()
        return load(*model)

    monkeypatch.setattr(shard_jobs, "_resolver", failing)
    with LocalCluster(n_workers=1, processes=False, **ON_LOOPBACK) as cluster:
        more = "--output-dir", "out", "--scheduler", cluster.scheduler_address
        assert message in spanlink(*arguments, *more).err


def test_a_cluster_without_workers_says_that_it_waits(spanlink, arguments):
    with LocalCluster(n_workers=0, processes=False, **ON_LOOPBACK) as cluster:
        threading.Timer(2, cluster.scale, [1]).start()
        result = spanlink(
            *arguments, "--output-dir", "out", "--scheduler", cluster.scheduler_address
        )
    assert "no workers; waiting" in result.err
    assert len(shards()) == N_RECORDS / 4
