"""Measure a model where `spanlink evaluate` cannot: raw text, short windows and a book."""

import argparse
import re
import resource
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from spanlink import Resolver
from spanlink.corpora import load_split
from spanlink.corpora.download import data_folder
from spanlink.document import Span, words_covering
from spanlink.formats import read_documents
from spanlink.reports.record import Recorder
from spanlink.scoring import score_clusters

from texts import as_written

SHORT_WINDOW = 400
CHARACTERS = ("Anne", "Captain Wentworth")


def conll(key, response):
    return score_clusters(key=key, response=response)["conll"]


def on_key_words(key, result):
    """A result on a key's text, in the key's words. A mention that cuts a word stays wrong."""
    exact = {span: number for number, span in enumerate(key.offsets)}
    starts, ends = ({span[side] for span in exact} for side in (0, 1))
    n_words, clusters = len(key.words), []
    for cluster in result.clusters:
        clusters.append([])
        for mention in cluster:
            if mention.start in starts and mention.end in ends:
                clusters[-1].append(words_covering(key.offsets, Span(mention.start, mention.end)))
            else:  # on a word of its own, past the end
                clusters[-1].append(Span(n_words, n_words := n_words + 1))
    padded = replace(
        key, words=key.words + ("",) * (n_words - len(key.words)), offsets=(), speakers=()
    )
    return padded, padded.with_clusters(clusters)


def as_turns(key):
    """The same text, with its speakers but neither words nor sentences."""
    speakers = key.speakers or ("",) * len(key.words)
    firsts = [n for n, name in enumerate(speakers) if n == 0 or name != speakers[n - 1]]
    return [
        {"speaker": speakers[first], "text": key.text[slice(*key.characters_of(Span(first, end)))]}
        for first, end in zip(firsts, [*firsts[1:], len(speakers)], strict=True)
    ]


def dev_scores(model):
    keys = [as_written(document) for document in load_split("ontogum", "dev")]
    resolver, windowed = Resolver.load(model), Resolver.load(model, window=SHORT_WINDOW)

    def from_text(sources):
        return conll(*zip(*map(on_key_words, keys, resolver.pipe(sources)), strict=True))

    return {
        "words": conll(keys, [result.document for result in resolver.pipe(keys)]),
        "turns": from_text(map(as_turns, keys)),
        "text": from_text(key.text for key in keys),
        "short_windows": conll(keys, [result.document for result in windowed.pipe(keys)]),
    }


def winobias_scores(model):
    resolver, scores = Resolver.load(model), {}
    for path in sorted((data_folder() / "winobias").glob("dev_*")):
        keys = read_documents(path)
        name = path.name.removeprefix("dev_").partition("_stereotype")[0]
        scores[name] = conll(keys, [result.document for result in resolver.pipe(keys)])
    return scores


def book_figures(model):
    text = (data_folder() / "books" / "persuasion.txt").read_text("utf-8")
    resolver = Resolver.load(model)
    resolver(text[:2000])
    figures = {}
    for name, part in (("tenth", text[: len(text) // 10]), ("whole", text)):
        began = time.perf_counter()
        result = resolver(part)
        figures[f"{name}_words_per_second"] = len(result.words) / (time.perf_counter() - began)
    figures["words"] = len(result.words)
    figures["peak_gib"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    for name in CHARACTERS:
        entities = Counter(
            number
            for number, cluster in enumerate(result.clusters)
            for mention in cluster
            if re.sub("['’]s$", "", " ".join(mention.text.split())) == name
        )
        ((entity, n_together),) = entities.most_common(1)
        figures[name] = {
            "occurrences": len(re.findall(r"\b" + name.replace(" ", r"\s+") + r"\b", text)),
            "mentions": entities.total(),
            "in_one_entity": n_together,
            "entity": entity,
            "its_phrases": Counter(m.text.lower() for m in result.clusters[entity]).most_common(12),
        }
    return figures


CHECKS = {"dev": dev_scores, "winobias": winobias_scores, "book": book_figures}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("--model", default="default")
    parser.add_argument("--record", type=Path, help="write a JSON record here")
    arguments = parser.parse_args()
    recorder = Recorder()
    print(found := CHECKS[arguments.check](arguments.model))
    if arguments.record:
        config = {"model": arguments.model, "short_window": SHORT_WINDOW}
        recorder.write(arguments.record, metrics={arguments.check: found}, config=config)
