"""How much chunks help a search: recall at 1 on XQuAD's English questions, by BM25 and by MiniLM.

All articles' chunks are in one index. A hit is a chunk that holds the start of the answer.
"""

import argparse
import json
import math
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from spanlink import Resolver
from spanlink.reports.record import Recorder

N_TUNING_ARTICLES = 12  # the first ones. Only they may guide a choice
SIZES = {"sentences": 1, "60 words": 60}
EMBEDDER = "sentence-transformers/all-MiniLM-L12-v2"
K1, B = 1.5, 0.75


def read_articles(path):
    """Yield each article's title, its text, and its questions with their answers' characters."""
    for article in json.loads(path.read_text("utf-8"))["data"]:
        paragraphs = article["paragraphs"]
        starts = accumulate((len(p["context"]) + 2 for p in paragraphs), initial=0)
        questions = [
            (question["question"], start + question["answers"][0]["answer_start"])
            for paragraph, start in zip(paragraphs, starts, strict=False)
            for question in paragraph["qas"]
        ]
        text = "\n\n".join(paragraph["context"] for paragraph in paragraphs)
        yield article["title"].replace("_", " "), text, questions


def bm25(texts, queries):
    """The place of each query's best text."""
    bags = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
    lengths = np.array([bag.total() for bag in bags])
    norms = K1 * (1 - B + B * lengths / lengths.mean())
    postings = defaultdict(dict)
    for number, bag in enumerate(bags):
        for term, count in bag.items():
            postings[term][number] = count * (K1 + 1) / (count + norms[number])
    for query in queries:
        scores = np.zeros(len(texts))
        for found in filter(None, map(postings.get, re.findall(r"\w+", query.lower()))):
            rarity = math.log(1 + (len(texts) - len(found) + 0.5) / (len(found) + 0.5))
            scores[list(found)] += rarity * np.array(list(found.values()))
        yield int(scores.argmax())


def embedder():
    """A search like `bm25`, by the cosine of mean word vectors."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(EMBEDDER), AutoModel.from_pretrained(EMBEDDER)

    @cache
    @torch.no_grad()
    def embed(text):
        states = model(**tokenizer(text, truncation=True, return_tensors="pt")).last_hidden_state
        return torch.nn.functional.normalize(states[0].mean(dim=0), dim=0).numpy()

    def search(texts, queries):
        return (np.array(list(map(embed, queries))) @ np.array(list(map(embed, texts))).T).argmax(1)

    return search


def recalls(articles, results, max_words, search):
    """Recall at 1 of each form of the chunks, on the tuning articles and on the others."""
    chunks = [(n, chunk) for n, result in enumerate(results) for chunk in result.chunks(max_words)]
    questions = [(n, *asked) for n, (*_, own) in enumerate(articles) for asked in own]
    raw = [results[n].text[chunk.start : chunk.end] for n, chunk in chunks]
    forms = {
        "raw": raw,
        "raw_twice": [f"{text}\n{text}" for text in raw],  # index_text, but for what the model adds
        "text": [chunk.text for _, chunk in chunks],
        "index_text": [chunk.index_text for _, chunk in chunks],
    }
    found = defaultdict(dict)
    for form, texts in forms.items():
        titled = [f"{articles[n][0]}\n{text}" for (n, _), text in zip(chunks, texts, strict=True)]
        hits = defaultdict(list)
        best = search(titled, [question for _, question, _ in questions])
        for (article, _, answer), place in zip(questions, best, strict=True):
            number, chunk = chunks[place]
            part = "tuning" if article < N_TUNING_ARTICLES else "others"
            hits[part].append(number == article and chunk.start <= answer < chunk.end)
        for part, own in hits.items():
            found[part] |= {"questions": len(own), form: 100 * sum(own) / len(own)}
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xquad", type=Path, help="xquad.en.json")
    parser.add_argument("record", type=Path)
    parser.add_argument("--model", default="default")
    arguments, recorder = parser.parse_args(), Recorder()
    articles = list(read_articles(arguments.xquad))
    results = list(Resolver.load(arguments.model).pipe(text for _, text, _ in articles))
    metrics = {
        name: {size: recalls(articles, results, n, search) for size, n in SIZES.items()}
        for name, search in (("BM25", bm25), ("MiniLM", embedder()))
    }
    recorder.write(arguments.record, metrics=metrics, config={}, models=[arguments.model])


if __name__ == "__main__":
    main()
