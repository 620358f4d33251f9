"""The tables of the bundled models' page."""

from spanlink.cli.benchmark import benchmark_table

from records import markdown, record

MODELS = ("large", "default", "fast")


def scores_of(model, corpus, precision):
    return record(f"bundled/{model}-{corpus}-{precision}")["metrics"][corpus]["test"]


def accuracy():
    rows = []
    for model in MODELS:
        ontogum = [scores_of(model, "ontogum", p)["conll"] for p in ("float32", "int8")]
        gap = scores_of(model, "gap", "int8")
        by_gender = [gap["masculine"], gap["feminine"], f"{gap['bias']:.2f}"]
        rows.append([f"`{model}`", *ontogum, gap["overall"], *by_gender])
    header = ["Model", "OntoGUM, float32", "OntoGUM, int8", "GAP", "M", "F", "F/M"]
    return markdown(header, rows)


def benchmark():
    # The row of `default` has a record of its own, which is of the shipped weights.
    of_all, of_default = (record(f"bundled/{n}") for n in ("benchmark", "default-benchmark"))
    table = benchmark_table(of_all["metrics"] | of_default["metrics"], "test")
    return markdown(table.header, [[f"`{model}`", *cells] for model, *cells in table.rows])


def dev():
    rows = [
        [f"`{model}`", record(f"bundled/{model}-ontogum-dev")["metrics"]["ontogum"]["dev"]["conll"]]
        for model in MODELS
    ]
    return markdown(["Model", "OntoGUM dev, int8"], rows)


def inputs():
    labels = {
        "words": "The corpus's words, sentences and speakers",
        "turns": "Untokenised turns, with speakers",
        "text": "One untokenised string, without speakers",
        "short_windows": "As the first, on the long-text path with windows of 400 words",
        "litbank": "LitBank's fold 0 dev, without singletons",
        "litbank_short_windows": "The same, with windows of 400 words",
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


def edits():
    curves, rows = record("bundled/default-edits")["metrics"]["edits"], []
    for min_score in curves["dev"]:
        cells = [
            curves[s][min_score][key] for s in ("dev", "test") for key in ("precision", "coverage")
        ]
        rows.append([min_score, *cells])
    return markdown(
        ["`min_score`", "Right, dev", "Coverage, dev", "Right, test", "Coverage, test"], rows
    )


def reliability():
    bins = [record(f"bundled/{model}-reliability")["metrics"]["reliability"] for model in MODELS]
    cell = "{right:.0f}% of {mentions:,}".format
    rows = [[name, *(cell(**own[name]) if name in own else "" for own in bins)] for name in bins[0]]
    return markdown(["Score", *(f"Right, `{model}`" for model in MODELS)], rows)


def book():
    found = record("bundled/default-book")["metrics"]["book"]
    keys = ("occurrences", "mentions", "in_one_entity", "name")
    rows = [[name, *map(own.get, keys)] for name, own in found.items() if isinstance(own, dict)]
    return markdown(
        ["Name", "In the text", "Found as a mention", "In one entity", "That entity"], rows
    )


def speed_on_documents(system):
    return record("speed")["metrics"]["systems"][system]["documents"]["words_per_second"]


def speed():
    rows = []
    for name, found in record("speed")["metrics"]["systems"].items():
        speeds = [f"{found[key]['words_per_second']:,.0f}" for key in ("snippets", "documents")]
        costs = [f"{1000 * found['latency_seconds']:.0f}", found["start_up_seconds"]]
        ratio = f"{found['documents']['against'].get('fastcoref', 1):.1f}×"
        rows.append([name, *speeds, ratio, *costs, f"{found['peak_gib']:.2f}"])
    header = ["System", "Snippets", "Documents", "Against fastcoref"]
    return markdown([*header, "Latency, ms", "Start-up, s", "Peak GiB"], rows)


def leads():
    metrics, rows = record("speed")["metrics"], []
    for model in MODELS:
        against = (metrics["systems"][model][key]["against"] for key in ("snippets", "documents"))
        ratios = [lead for own in against for rival, lead in own.items() if rival != "fastcoref"]
        if model in metrics["growth"]:
            ratios.append(metrics["growth"][model]["against_one_core"])
        rows.append([f"`{model}`", *(f"{ratio:.2f}×" for ratio in ratios), ""][:4])
    header = ["Model", "Snippets, against 49e6108", "Documents, against 49e6108"]
    return markdown([*header, "The book, two cores against one"], rows)


def cost_of_heads():
    costs = record("speed-heads")["metrics"]["cost_of_heads"]
    rows = [
        [f"`{model}`", *(f"{share:.0%}" for share in costs[model].values())] for model in MODELS
    ]
    return markdown(["Model", "Snippets", "Documents"], rows)


def growth():
    systems, rows = record("speed")["metrics"]["growth"], []
    for model in systems:
        for small, large in (("snippets", "ten times the snippets"), ("tenth of the book", "book")):
            before, after = systems[model][small], systems[model][large]
            ratios = [f"{after[key] / before[key]:.1f}×" for key in ("words", "seconds")]
            memory = (f"{workload['peak_gib_so_far']:.2f}" for workload in (before, after))
            rows.append([f"`{model}`: {large}", *ratios, " to ".join(memory)])
    return markdown(["Workload", "Words", "Time", "Peak GiB"], rows)


def commands():
    seconds = record("speed")["metrics"]["command_seconds"]
    labels = {"help": "`spanlink --help`", "score": "`spanlink score`, on five short documents"}
    labels["import_torch"] = '`python -c "import torch"`, for comparison'
    rows = [[label, f"{seconds[key]:.2f}"] for key, label in labels.items()]
    return markdown(["Command", "Seconds"], rows)


def retrieval():
    rows = []
    for search, by_size in record("bundled/default-retrieval")["metrics"].items():
        for size, parts in by_size.items():
            for part, label in (("tuning", "1–12"), ("others", "13–48")):
                found = parts[part]
                recalls = [found[form] for form in ("raw", "raw_twice", "text", "index_text")]
                rows.append([f"{search}, {size}", label, found["questions"], *recalls])
    forms = ["Raw", "Raw, twice", "`text`", "`index_text`"]
    return markdown(["Search and chunks", "Articles", "Questions", *forms], rows)


def server():
    found = record("bundled/default-server")["metrics"]
    speeds = [f"{found[name]['words_per_second']:,.0f}" for name in ("server", "pipe")]
    memory = (f"{found['server']['memory_gib'][sample]:.2f}" for sample in (0, -1))
    header = ["Words a second", "`pipe`'s", "Faults", "GiB, first and last"]
    return markdown(header, [[*speeds, found["server"]["faults"], ", ".join(memory)]])


def read():
    names, rows = ("tags", "relations", "all_mentions", "typed_mentions", "empty"), []
    for model in MODELS:
        found = scores_of(model, "gum", "int8")["reading"]
        speakers = record(f"bundled/{model}-speakers")["metrics"]["litbank"]["test"]
        rows.append([f"`{model}`", *map(found.get, names), speakers["right"]])
    header = ["Model", "Tags", "Relations", "All mentions", "With types", 'Empty "it"', "Speakers"]
    return markdown(header, rows)


def merger():
    labels = {
        "before-merger": "Rules in their place",
        "merger": "The merger and the speaker head",
    }
    rows = [
        [label, record(f"reading/{name}")["metrics"]["ontogum"]["dev"]["conll"]]
        for name, label in labels.items()
    ]
    return markdown(["The linker, with", "CoNLL F1"], rows)


TABLES = (accuracy, dev, inputs, edits, reliability, winobias, book, speed, leads, growth, commands)
TABLES += (cost_of_heads, retrieval, server, read, merger, benchmark)
