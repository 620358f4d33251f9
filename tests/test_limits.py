import gzip
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spanlink import Document, SpanlinkError, limits
from spanlink.formats import read_documents, write_documents
from spanlink.formats.reading import Reading
from spanlink.formats.sources import read_sources
from spanlink.text.words import split_text


def test_a_long_novel_is_within_the_limits():
    assert len(split_text("novel", "Anne walked home slowly today " * 100_000).words) == 500_000


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: split_text("d", "x" * (limits.MAX_CHARACTERS + 1)), "10,000,000 characters"),
        (lambda: split_text("d", "x " * (limits.MAX_WORDS + 1)), "2,000,000 words"),
        (lambda: Document(id="d", words=("x",) * (limits.MAX_WORDS + 1)), "2,000,000 words"),
        (lambda: Document(id="d", words=("x",), clusters=[[(0, 1)]] * 1001), "1,000 mentions"),
    ],
)
def test_more_is_refused(make, message):
    with pytest.raises(SpanlinkError, match=f"document d has more than {message}"):
        make()


@pytest.mark.parametrize("name", ["a.jsonl", "a.conll"])
def test_an_endless_line_is_refused(monkeypatch, name):
    monkeypatch.setattr("spanlink.files.MAX_LINE_LENGTH", 100)
    Path(name).write_text("\n" + "x" * 101)
    with pytest.raises(SpanlinkError, match=f"{name}:2: the line has more than 100 characters"):
        read_documents(name)


def test_json_that_nests_too_deep_is_refused():
    Path("a.jsonl").write_text("[" * 100_000)
    with pytest.raises(SpanlinkError, match=r"a\.jsonl:1: not valid JSON"):
        read_documents("a.jsonl")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_scoring_a_book_of_20000_entities_takes_seconds_and_little_memory():
    spans = [(word, word + 1) for word in range(0, 300_000, 3)]
    for name in ("key", "response"):  # each entity overlaps five of the other side
        clusters = [spans[start::20_000] for start in range(20_000)]
        write_documents(
            [Document(id="d", words=("x",) * 300_000, clusters=clusters)], f"{name}.jsonl"
        )
        random.Random(0).shuffle(spans)
    program = (
        "import time; from spanlink.cli.main import main; assert main() == 0; "
        "print(time.process_time(), open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", program, "score", "key.jsonl", "response.jsonl"]
    seconds, kibibytes = map(float, subprocess.check_output(command).split()[-2:])
    assert (seconds < 30, kibibytes < 2**20) == (True, True)


def gzipped(name, header, line, count):
    """A file of many long lines. gzip allows one member after another, so it is made at once."""
    Path(name).write_bytes(gzip.compress(header.encode()) + gzip.compress(line.encode()) * count)


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize(
    ("name", "header", "line", "cause"),
    [
        ("a.csv.gz", "", "x" * 8_000_000 + "\n", "expected a header"),
        ("a.tsv.gz", "", "," * 8_000_000 + "\n", "expected a header"),
        ("a.conll.gz", "", "x" * 8_000_000 + "\t-\n", "spanlink's limit"),
        ("a.jsonl.gz", "", "x" * 8_000_000, "spanlink's limit"),
        ("a.tsv.gz", "#FORMAT=WebAnno TSV 3\n", f"1-1\t0-1\t{'x' * 8_000_000}\n", "limit"),
    ],
    ids=["csv", "tsv", "conll", "jsonl", "webanno"],
)
def test_gigabytes_in_a_small_archive_are_refused_within_seconds(name, header, line, cause):
    gzipped(name, header, line, 1000)
    command = f"ulimit -v 1500000 -t 15; {sys.executable} -m spanlink convert {name} out.jsonl"
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "opening", "part"),
    [
        ("a.md", "", "# Part\n\nLena Whit-\nfield lost [her](a.md) map.\n\n```\nit\n```\n\n"),
        ("a.html", "<html>", "<p class='a'>AT&amp;T sold <b>it</b>.</p><script>a<b</script>\n"),
        ("a.txt", "", "ANA.\nI take vitamin D. It helps.\n\nBEN.\nYou do.\n\n"),
        ("a.vtt", "WEBVTT\n\n", "00:01.000 --> 00:02.000\n<v Ana>I won.\n<v Bo>No.\n\n"),
        ("a.jsonl", "", '{"text": "Lena lost her map."}\n'),
        ("a.conllu", "", "1\tShe" + "\t_" * 7 + "\tEntity=(e1)\n\n"),
    ],
)
def test_ten_times_the_input_takes_about_ten_times_as_long(name, opening, part):
    def seconds(count):
        Path(name).write_text(opening + part * count)
        began = time.process_time()
        assert list(read_sources([Path(name)], None, Reading(language="en")))
        return time.process_time() - began

    assert min(seconds(5000) for _ in range(2)) < 25 * min(seconds(500) for _ in range(2))
