"""Measure a model where `spanlink evaluate` cannot: raw text, edits, scores, bias and a book."""

import argparse
import re
import resource
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from spanlink import Resolver
from spanlink.corpora import load_split
from spanlink.corpora.download import data_folder
from spanlink.document import Span, words_covering
from spanlink.formats import read_documents
from spanlink.pipeline.calibration import fit_calibration, judge
from spanlink.reports.record import Recorder
from spanlink.runtime.opening import open_predictor
from spanlink.scoring import score_clusters

from edits import edit_curve
from texts import as_written

SHORT_WINDOW = 400
SCORE_BINS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0001)
# Twelve people of Persuasion, and two more names of the first. The list is model-labelled.
PEOPLE = (
    *("Anne", "Elizabeth", "Mary", "Sir Walter", "Mr Elliot", "Mr Musgrove", "Mrs Musgrove"),
    *("Charles Musgrove", "Charles Hayter", "Admiral Croft", "Mrs Croft", "Captain Wentworth"),
)
OTHER_NAMES = ("Anne Elliot", "Miss Anne")


def conll(key, response, *, singletons=True):
    return score_clusters(key=key, response=response, singletons=singletons)["conll"]


def documents(results):
    return [result.document for result in results]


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

    books = load_split("litbank", "dev")
    return {
        "words": conll(keys, documents(resolver.pipe(keys))),
        "turns": from_text(map(as_turns, keys)),
        "text": from_text(key.text for key in keys),
        "short_windows": conll(keys, documents(windowed.pipe(keys))),
        "litbank": conll(books, documents(resolver.pipe(books)), singletons=False),
        "litbank_short_windows": conll(books, documents(windowed.pipe(books)), singletons=False),
    }


def edit_curves(model):
    resolver, curves = Resolver.load(model), {}
    for split in ("dev", "test"):
        keys = [as_written(document) for document in load_split("ontogum", split)]
        curves[split] = edit_curve(keys, resolver.pipe(keys))
    return curves


def pipeline_of(model):
    return open_predictor(model, device="cpu", precision="int8").pipeline()


def calibration(model):
    """What `calibrate=true` would store in model.json."""
    return fit_calibration(pipeline_of(model), load_split("ontogum", "dev")).model_dump()


def reliability(model):
    verdicts, bins = list(judge(pipeline_of(model), load_split("ontogum", "test"))), {}
    for low, high in pairwise(SCORE_BINS):
        if inside := [verdict for verdict in verdicts if low <= verdict.score < high]:
            bins[f"{low:g} to {min(high, 1):g}"] = {
                "mentions": len(inside),
                "mean_score": 100 * fmean(verdict.score for verdict in inside),
                "right": 100 * fmean(verdict.is_right for verdict in inside),
            }
    return bins


def winobias_scores(model):
    resolver, scores = Resolver.load(model), {}
    for path in sorted((data_folder() / "winobias").glob("dev_*")):
        keys = read_documents(path)
        name = path.name.removeprefix("dev_").partition("_stereotype")[0]
        scores[name] = conll(keys, documents(resolver.pipe(keys)))
    return scores


def book_figures(model):
    text = (data_folder() / "books" / "persuasion.txt").read_text("utf-8")
    result = Resolver.load(model)(text)
    figures = {"words": len(result.words), "edits": len(result.edits)}
    figures["peak_gib"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    for name in (*PEOPLE, *OTHER_NAMES):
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
            "name": result.clusters[entity].name,
        }
    return figures


CHECKS = {
    "dev": dev_scores,
    "edits": edit_curves,
    "winobias": winobias_scores,
    "book": book_figures,
}
CHECKS |= {"calibration": calibration, "reliability": reliability}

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
        recorder.write(
            arguments.record,
            metrics={arguments.check: found},
            config=config,
            models=[arguments.model],
        )
