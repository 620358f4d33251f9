"""The tables of the bundled models' page."""

from records import markdown, record

MODELS = ("default", "fast")


def scores_of(model, corpus, precision):
    return record(f"bundled/{model}-{corpus}-{precision}")["metrics"][corpus]["test"]


def accuracy():
    rows = []
    for model in MODELS:
        ontogum = [scores_of(model, "ontogum", p)["conll"] for p in ("float32", "int8")]
        gap = scores_of(model, "gap", "int8")
        by_gender = [gap["masculine"], gap["feminine"], f"{gap['bias']:.2f}"]
        rows.append([f"`{model}`", *ontogum, gap["overall"], *by_gender])
    header = ["Model", "OntoGUM, float32", "OntoGUM, int8", "GAP", "Masculine", "Feminine", "F/M"]
    return markdown(header, rows)


def inputs():
    labels = {
        "words": "The corpus's words, sentences and speakers",
        "turns": "Untokenised turns, with speakers",
        "text": "One untokenised string, without speakers",
        "short_windows": "As the first, on the long-text path with windows of 400 words",
    }
    scores = record("bundled/default-dev")["metrics"]["dev"]
    return markdown(["Input", "CoNLL F1"], [[label, scores[key]] for key, label in labels.items()])


def winobias():
    rows = []
    for model in MODELS:
        scores = record(f"bundled/{model}-winobias")["metrics"]["winobias"]
        for kind in ("type1", "type2"):
            pro, anti = scores[f"{kind}_pro"], scores[f"{kind}_anti"]
            rows.append([f"`{model}`, type {kind[-1]}", pro, anti, pro - anti])
    return markdown(["Model and files", "Pro-stereotyped", "Anti-stereotyped", "Gap"], rows)


def book():
    found, rows = record("bundled/default-book")["metrics"]["book"], []
    for name in ("Anne", "Captain Wentworth"):
        counts = [found[name][key] for key in ("occurrences", "mentions", "in_one_entity")]
        rows.append([name, *counts, found[name]["entity"]])
    return markdown(["Name", "In the text", "Found as a mention", "In one entity", "Entity"], rows)


def words_per_second(workload):
    return workload["words"] / workload["seconds"]


def speed():
    systems = record("speed")["metrics"]["systems"]
    peer = words_per_second(systems["fastcoref"]["documents"])
    rows = []
    for name, found in systems.items():
        workloads = ("snippets", "documents", "tenth of the book")
        speeds = [f"{words_per_second(found[workload]):,.0f}" for workload in workloads]
        f1 = scores_of(name, "ontogum", "int8")["conll"] if name in MODELS else ""
        costs = [f"{1000 * found['latency_seconds']:.0f}", found["start_up_seconds"]]
        memory = f"{found['documents']['peak_gib_so_far']:.2f}"
        ratio = f"{words_per_second(found['documents']) / peer:.1f}×"
        rows.append([name, f1, *speeds, ratio, *costs, memory])
    header = ["System", "F1", "Snippets", "Documents", "Tenth of a book", "On documents"]
    return markdown([*header, "Latency, ms", "Start-up, s", "Peak GiB"], rows)


def growth():
    systems, rows = record("speed")["metrics"]["systems"], []
    for model in MODELS:
        for small, large in (("snippets", "ten times the snippets"), ("tenth of the book", "book")):
            before, after = systems[model][small], systems[model][large]
            ratios = [f"{after[key] / before[key]:.1f}×" for key in ("words", "seconds")]
            memory = (f"{workload['peak_gib_so_far']:.2f}" for workload in (before, after))
            rows.append([f"`{model}`: {large}", *ratios, " to ".join(memory)])
    return markdown(["Workload", "Words", "Time", "Peak GiB"], rows)


def commands():
    seconds = record("speed")["metrics"]["command_seconds"]
    labels = {"help": "`spanlink --help`", "score": "`spanlink score`, on five short documents"}
    rows = [[label, f"{seconds[key]:.2f}"] for key, label in labels.items()]
    return markdown(["Command", "Seconds"], rows)


TABLES = (accuracy, inputs, winobias, book, speed, growth, commands)
