"""Rewrite each `<!-- table NAME -->` block of the docs, and their plot, from results/."""

import re
from pathlib import Path

import bundled_tables
import paper_tables
import speed_plot
from records import markdown, record

ROOT = Path(__file__).parents[1]
DOCS = ("results", "models", "corpus", "reading", "chunks", "integrations", "training")
PAGES = (ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in DOCS))
BLOCK = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

CLUSTERING = {"MBA": "ontogum-mba", "C2F-Coref, shrunk head": "ontogum-c2f"}
LITBANK = {"MBA": "litbank-mba", "`litbank_best`": "litbank-best"}
OTHER_CORPORA = {"OpenBoek": "openboek-mba", "GUM": "gum-mba", "GUM, `gum_best`": "gum-best"}
GAP = {
    "`parallelism`": "gap-parallelism",
    "`attention_heuristic`": "gap-attention_heuristic",
    "`mention_scorer_glove`, on spaCy's `en_core_web_md` vectors": "gap-mention_scorer_glove",
    "`mention_scorer`": "gap-mention_scorer",
    "`experiment=gap_best`": "gap-best",
    "MBA from OntoGUM, zero-shot": "gap-mba",
    "C2F-Coref from OntoGUM, zero-shot": "gap-c2f",
}


def splits(records):
    for label, name in records.items():
        (by_split,) = record(name)["metrics"].values()
        for split, scores in by_split.items():
            yield label, split, scores


def headline():
    scores_of, best = bundled_tables.scores_of, record("gap-best")["metrics"]["gap"]["test"]
    on_litbank = record("litbank-best")["metrics"]["litbank"]["test"]
    rows = [
        [f"`{model}`, OntoGUM test", "CoNLL F1", scores_of(model, "ontogum", "int8")["conll"]]
        for model in bundled_tables.MODELS
    ]
    rows += [
        *(
            [f"`{model}`, GAP test", "F1", scores_of(model, "gap", "int8")["overall"]]
            for model in ("large", "default")
        ),
        ["`experiment=litbank_best`, LitBank fold 0 test", "CoNLL F1", on_litbank["conll"]],
        ["`experiment=gap_best`, GAP test", "F1", best["overall_by_rule"]["nested"]],
    ]
    return markdown(["System and data", "Metric", "Score"], rows)


def litbank():
    return cluster_table(splits(LITBANK))


def other_corpora():
    return cluster_table(splits(OTHER_CORPORA)).replace("| System |", "| Corpus |")


def ontogum():
    return cluster_table(splits(CLUSTERING))


def cluster_table(results):
    metrics = ("muc", "b3", "ceafe", "lea", "mentions")
    rows = [
        [label, split, *(scores[name]["f1"] for name in metrics), f"**{scores['conll']:.1f}**"]
        for label, split, scores in results
    ]
    return markdown(["System", "Split", "MUC", "B³", "CEAF-e", "LEA", "Mentions", "CoNLL"], rows)


def pruning():
    keys = ("gold_mentions", "mention_recall", "recovered_gold_mentions", "antecedent_recall")
    rows = [
        [label, *(scores["diagnostics"].get(key, "") for key in keys)]
        for label, split, scores in splits(CLUSTERING)
        if split == "dev"
    ]
    header = ["System", "Gold mentions", "Mention recall", "Recovered", "Antecedent recall"]
    return markdown(header, rows)


def head_cost():
    seconds = record("head-cost")["metrics"]["ontogum"]["dev"]
    encoder, head = seconds["encoder_seconds"], seconds["head_seconds"]
    row = [f"{seconds['words']:,}", encoder, head, f"{head / encoder:.1%}"]
    return markdown(["Words", "Encoder, s", "After the encoder, s", "Share"], [row])


def gap():
    rows = []
    for label, name in GAP.items():
        scores = record(name)["metrics"]["gap"]["test"]
        intervals = scores["intervals"]
        bias = "{:.2f} ({:.2f}–{:.2f})".format(scores["bias"], *intervals["bias"])
        overall = "{:.1f} ({:.1f}–{:.1f})".format(scores["overall"], *intervals["overall"])
        nested = f"**{scores['overall_by_rule']['nested']:.1f}**"
        rows.append([label, nested, overall, scores["masculine"], scores["feminine"], bias])
    return markdown(["System", "By `nested`", "By `alias`", "M", "F", "Bias"], rows)


def candidates():
    metrics = record("gap-mention_scorer")["metrics"]["gap"]
    keys = ("rows_with_right_name", "rows_with_right_candidate", "candidate_recall")
    rows = [
        [split, *(scores["diagnostics"][key] for key in keys)] for split, scores in metrics.items()
    ]
    return markdown(["Split", "Rows whose answer is A or B", "With a right candidate", "%"], rows)


def heads():
    found = record("gap-attention_heuristic")
    errors = found["errors_of_best_heads"]
    rows = [
        [
            f"Layer {layer}, head {head}",
            found["head_accuracy"][layer][head],
            errors[own],
            errors["both"],
        ]
        for (layer, head), own in zip(
            found["best_heads"], ("first_only", "second_only"), strict=True
        )
    ]
    return markdown(["Head", "Accuracy", "Errors of its own", "Errors of both"], rows)


def reading():
    keys, rows = ("tags", "relations", "all_mentions", "typed_mentions", "empty"), []
    for label, name in {"`model.reads=[]`": "links", "All heads": "heads"}.items():
        dev = record(f"reading/{name}")["metrics"]["ontogum"]["dev"]
        read = (dev["diagnostics"].get(f"reading/{key}", "") for key in keys)
        rows.append([label, dev["conll"], *read])
    header = ["Run", "CoNLL", "Tags", "Relations", "All mentions", "With types", 'Empty "it"']
    return markdown(header, rows)


def shapes():
    labels = {
        "heads": "Eight layers",
        "shallow": "Four layers",
        "pruned": "Eight layers, with half of their heads and neurons",
    }
    rows = []
    for name, label in labels.items():
        dev = record(f"reading/{name}")["metrics"]["ontogum"]["dev"]
        rows.append([label, dev["conll"], dev["diagnostics"]["reading/typed_mentions"]])
    return markdown(["Encoder", "CoNLL", "Mentions with types"], rows)


def scaling():
    one, two = record("scaling-speed")["metrics"]["words_a_second"].values()
    peaks = record("scaling-memory")["metrics"]["peak_gib"]
    rows = [
        ["One worker", f"{one:,.0f} words a second"],
        ["Two workers", f"{two:,.0f} words a second, {two / one:.2f}×"],
        *([f"{int(count):,} records", f"{gib:.2f} GiB"] for count, gib in peaks.items()),
    ]
    return markdown(["Run", "Figure"], rows)


def memory():
    rows = [
        [f"`{row}`", *(steps[stage]["peak_gib"] for stage in ("warm_up", "joint"))]
        for row, steps in record("memory")["metrics"].items()
    ]
    return markdown(["Row", "After a warm-up step, GiB", "After a joint step, GiB"], rows)


def runs():
    rows = []
    for name in (*CLUSTERING.values(), *GAP.values(), "head-cost"):
        found = record(name)
        hardware = "{cpu}, {threads} of {cores} cores".format(**found["hardware"])
        costs = [
            found["wall_seconds"] / 60,
            found.get("cache_seconds", 0.0) / 60,
            found["peak_memory_gib"],
        ]
        rows.append([f"[{name}](../experiments/results/{name}.json)", hardware, *costs])
    return markdown(["Record", "Hardware", "Minutes", "Of which caching", "Peak GiB"], rows)


TABLES = {
    table.__name__: table
    for table in (
        *(
            headline,
            ontogum,
            litbank,
            other_corpora,
            pruning,
            head_cost,
            gap,
            candidates,
            heads,
            reading,
            shapes,
            scaling,
            memory,
            runs,
        ),
        *paper_tables.TABLES,
        *bundled_tables.TABLES,
    )
}


def filled(text):
    return BLOCK.sub(lambda block: block[1] + TABLES[block[2]]() + block[3], text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
    speed_plot.draw(ROOT / "docs" / "speed.png")
