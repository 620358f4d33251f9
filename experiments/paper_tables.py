"""The MBA paper's tables and claims: our records, with the paper's figure in a last column."""

from statistics import fmean

from spanlink.reports.tables import mean_and_spread, with_interval

from paper_records import difference, mean_of, runs_of, speed_ratio, values_of, with_joint_stage
from records import markdown, record

DEV, TEST, GAP = "ontogum-dev", "ontogum-test", "gap-test"
MIN_SEEDS = 3  # on each side, for a verdict
# Each row of ours, with the paper's CoNLL F1 (Table 1), GAP F1 (Table 2) and mention F1 (Table 5).
SYSTEMS = {
    "e2e": ("E2E-Coref", 67.2, 64.7, ""),
    "e2e_md": ("E2E-Coref + MD", 67.8, "", ""),
    "c2f_lstm": ("C2F-Coref, LSTM", 73.0, 73.5, 84.9),
    "c2f_rl": ("C2F-Coref + RL, LSTM", 73.8, "", 85.7),
    "entity_equalization": ("Entity Equalization, BERT", 76.6, "", ""),
    "c2f_bert": ("C2F-Coref, BERT", 73.9, 82.8, ""),
    "c2f": ("C2F-Coref, RoBERTa", 77.7, 86.3, 87.4),
    "corefqa": ("CorefQA, RoBERTa and MiniLM", 79.9, 87.5, ""),
    "mba": ("MBA, RoBERTa", 78.1, 86.7, 87.7),
    "s2e": ("s2e, RoBERTa", "", "", ""),
    "word_level": ("Word-level, RoBERTa", "", "", ""),
    "lingmess": ("LingMess, RoBERTa", "", "", ""),
    "maverick": ("Maverick, RoBERTa", "", "", ""),
}
ABLATIONS = {
    "mba": ("MBA", ""),
    "mba-bert": ("BERT in place of RoBERTa", "-3.8"),
    "mba-no_rescoring": ("No rescoring (Eq. 9)", "-2.4"),
    "mba-no_singleton_pruning": ("No singleton pruning", "-0.5"),
    "mba-no_refinement": ("No refinement", "-0.4"),
    "mba-no_recovery": ("No recovery", ""),
}
ADDITIONS = {
    "mba": "MBA with all of them",
    "mba-no_boundary_loss": "No boundary loss",
    "mba-plain_loss": "Eq. 11 alone in the joint stage",
    "mba-printed_scores": "No offset, score for distance or product",
    "mba-printed_features": "No further pair features",
    "mba-printed_input": "No speakers' names or standardising",
    "mba-no_link_bias": "No link bias",
}
# Both systems for fourteen epochs, each pair in one precision.
PAIRS = {
    "As printed": ("mba-as_printed", "c2f-as_printed"),
    "With our additions": ("mba-longer", "c2f"),
}
# Each printed system's schedules, of which dev chose the best.
SCHEDULES = (
    "tuning/mba-short",
    "tuning/mba-usual",
    "paper/mba-as_printed-0",
    "tuning/c2f-usual",
    "paper/c2f-as_printed-0",
)
NETWORKS = {
    "mba": "MBA",
    "c2f": "C2F",
    "s2e": "S2E",
    "word_level": "WordLevel",
    "lingmess": "LingMess",
    "maverick": "Maverick",
}
# A claim is that one system beats another, on a split, by a score. Last comes the paper's lead.
CLAIMS = {
    "MBA beats C2F-Coref on one encoder": ("mba-longer", "c2f", TEST, "conll", "+0.4"),
    "It does so on GAP too": ("mba-longer", "c2f", GAP, "overall", "+0.4"),
    "It finds mentions better": ("mba-longer", "c2f", DEV, "mentions/f1", "+0.3"),
    "CorefQA beats MBA": ("corefqa", "mba", TEST, "conll", "+1.8"),
    "A better encoder than BERT helps": ("mba", "mba-bert", DEV, "conll", "+3.8"),
    "Rescoring helps": ("mba", "mba-no_rescoring", DEV, "conll", "+2.4"),
    "Singleton pruning helps": ("mba", "mba-no_singleton_pruning", DEV, "conll", "+0.5"),
    "Refinement helps": ("mba", "mba-no_refinement", DEV, "conll", "+0.4"),
    "Recovery helps": ("mba", "mba-no_recovery", DEV, "conll", ""),
    "E2E-Coref + MD beats E2E-Coref": ("e2e_md", "e2e", TEST, "conll", "+0.6"),
    "RL improves C2F-Coref": ("c2f_rl", "c2f_lstm", TEST, "conll", "+0.8"),
    "Entity Equalization helps": ("entity_equalization", "c2f_bert", TEST, "conll", "+2.7"),
    "BERT beats the LSTM": ("c2f_bert", "c2f_lstm", TEST, "conll", "+0.9"),
}
SPEED_CLAIMS = {
    "MBA is faster than CorefQA": ("MBA", "CorefQA", "45.8×"),
    "It is faster than C2F-Coref, at our choice of its hidden size": ("MBA", "C2F-Coref", "1.02×"),
    "It is so with the small heads too": ("MBA, small head", "C2F-Coref, small head", ""),
}
SAMPLES_A_SECOND = {"MBA": (5.04, 20.69), "C2F-Coref": (4.95, 19.70), "CorefQA": (0.11, 0.58)}


def times(found):
    digits = 0 if found[0] >= 100 else 1 if found[0] >= 10 else 2
    return "{1:,.{0}f}× ({2:,.{0}f} to {3:,.{0}f})".format(digits, *found)


def verdict(found, no_lead):
    _, low, high = found
    return "**held**" if low > no_lead else "**not held**" if high < no_lead else "**undecided**"


def compared(system, split, score):
    """A score with its spread over seeds, and its difference from MBA's."""
    spread = mean_and_spread(values_of(system, split, score))
    return f"**{spread}**", with_interval(difference(system, "mba", split, score))


def with_records(rows):
    return [(system, *cells) for system, cells in rows.items() if runs_of(system)]


def obstacle(system, reference):
    """Why two systems' records cannot settle a claim, or "" if they can."""
    sides = runs_of(system), runs_of(reference)
    if "corefqa" in (system.partition("-")[0], reference.partition("-")[0]):
        return "a small reader stands in"
    if (n_seeds := min(map(len, sides))) < MIN_SEEDS:
        return f"{n_seeds} of {MIN_SEEDS} seeds"
    runs = [run for side in sides for run in side]
    if len({run["precision"] for run in runs}) > 1:
        return "precisions differ"
    stages = [with_joint_stage(run)["config"]["stages"]["joint"] for run in runs]
    return "schedules differ" if len({(s["epochs"], s["task_lr"]) for s in stages}) > 1 else ""


def judged(system, reference, split, score):
    if cause := obstacle(system, reference):
        return f"not tested: {cause}"
    found = difference(system, reference, split, score)
    return f"{verdict(found, 0)}, {with_interval(found)}" if found else "not tested"


def as_printed(system):
    """The name of a system's records without our additions."""
    row, _, ablation = system.removesuffix("-longer").partition("-")
    return f"{row}-as_printed" + (f"_{ablation}" if ablation else "")


def claims():
    rows = [
        [
            claim,
            judged(as_printed(ours), as_printed(theirs), *on),
            judged(ours, theirs, *on),
            published,
        ]
        for claim, (ours, theirs, *on, published) in CLAIMS.items()
    ]
    return markdown(["Claim", "As printed", "With our additions", "Paper's lead"], rows)


def speed_claims():
    rows = []
    for claim, (system, reference, published) in SPEED_CLAIMS.items():
        found = speed_ratio(system, reference, "ontogum")
        rows.append([claim, verdict(found, 1), times(found), published])
    return markdown(["Claim", "Here", "Lead", "Paper's lead"], rows)


def pairs():
    rows = []
    for label, systems in PAIRS.items():
        for name, system in zip(("MBA", "C2F-Coref"), systems, strict=True):
            scores = (DEV, "conll"), (TEST, "conll"), (GAP, "overall")
            spreads = [mean_and_spread(values_of(system, *score)) for score in scores]
            rows.append([f"{label}: {name}", len(runs_of(system)), *spreads])
    return markdown(["System", "Seeds", "Dev", "Test", "GAP test"], rows)


def printed_baselines():
    rows = []
    for system, (label, *_) in SYSTEMS.items():
        if system not in ("mba", "c2f") and (runs := runs_of(printed := as_printed(system))):
            spreads = [mean_and_spread(values_of(printed, split, "conll")) for split in (DEV, TEST)]
            rows.append([label, len(runs), *spreads])
    return markdown(["As printed", "Seeds", "Dev", "Test"], rows)


def schedules():
    rows = []
    for run in map(record, SCHEDULES):
        warm_up, joint = (run["config"]["stages"][name] for name in ("warm_up", "joint"))
        curve = ", ".join(f"{score:.0f}" for score in run["dev_by_epoch"]["joint"])
        schedule = f"{warm_up['epochs'] * warm_up['fraction']:g}", f"{joint['task_lr']:g}"
        dev = run["metrics"]["ontogum"]["dev"]["conll"]
        rows.append([f"`{run['config']['model']['name']}`", *schedule, curve, dev])
    return markdown(["System", "Warm-up, epochs", "Rate", "Dev by epoch", "Best"], rows)


def additions():
    rows = []
    for system in filter(runs_of, ADDITIONS):
        cells = [cell for split in (DEV, TEST) for cell in compared(system, split, "conll")]
        aligned = mean_of(system, DEV, "diagnostics/head_alignment")
        rows.append([ADDITIONS[system], len(runs_of(system)), aligned, *cells])
    return markdown(["System", "Seeds", "H", "Dev", "Δ", "Test", "Δ"], rows)


def table_1():
    rows, speeds = [], record("words-a-second")["metrics"]
    for system, label, published, *_ in with_records(SYSTEMS):
        parts = [mean_of(system, TEST, f"{metric}/f1") for metric in ("muc", "b3", "ceafe")]
        seeds = len(runs_of(system))
        speed = f"{speeds[NETWORKS[system]]:,.0f}" if system in NETWORKS else ""
        rows.append([label, seeds, *parts, *compared(system, TEST, "conll"), speed, published])
    header = ["System", "Seeds", "MUC", "B³", "CEAF-e", "CoNLL", "Δ"]
    return markdown([*header, "Words a second", "Paper"], rows)


def table_2():
    rows = []
    for system, label, _, published, _ in with_records(SYSTEMS):
        if values_of(system, GAP, "overall"):
            scores = ("masculine", "feminine", "bias", "overall_by_rule/alias")
            masculine, feminine, bias, alias = (mean_of(system, GAP, score) for score in scores)
            overall = compared(system, GAP, "overall")
            rows.append([label, masculine, feminine, f"{bias:.2f}", *overall, alias, published])
    return markdown(["System", "M", "F", "Bias", "Overall", "Δ", "By `alias`", "Paper"], rows)


def table_3():
    speeds = {name: found["dev"] for name, found in record("table-3")["metrics"].items()}
    rows = []
    for label in speeds["ontogum"]:
        rows.append(row := [label])
        for corpus, by_system in speeds.items():
            lead = "" if label == "MBA" else times(speed_ratio("MBA", label, corpus))
            row += [f"{by_system[label]:.3g}", lead]
        row += [f"{speed:.2f}" for speed in SAMPLES_A_SECOND.get(label, ())] or ["", ""]
    header = ["System", "OntoGUM", "MBA's lead", "GAP", "MBA's lead"]
    return markdown([*header, "Paper, CoNLL-2012", "Paper, GAP"], rows)


def table_4():
    rows = []
    for system, label, published in with_records(ABLATIONS):
        sides = [mean_of(system, DEV, f"diagnostics/{side}_alignment") for side in ("head", "tail")]
        seeds = len(runs_of(system))
        rows.append([label, seeds, *sides, *compared(system, DEV, "conll"), published])
    return markdown(["System", "Seeds", "H", "T", "CoNLL", "Δ", "Paper's Δ"], rows)


def table_5():
    rows = []
    for system, label, *_, published in with_records(SYSTEMS):
        parts = [mean_of(system, DEV, f"mentions/{part}") for part in ("precision", "recall")]
        rows.append([label, *parts, *compared(system, DEV, "mentions/f1"), published])
    return markdown(["System", "Precision", "Recall", "F1", "Δ", "Paper's F1"], rows)


def pair_features():
    labels = {
        "e2e": "E2E-Coref",
        "e2e_md": "+ MD, features weighted by both spans",
        "e2e_md-additive_features": "+ MD, additive features",
    }
    rows = [[label] for label in labels.values()]
    for split in (DEV, TEST):
        for row, system in zip(rows, labels, strict=True):
            change = difference(system, "e2e_md", split, "conll")
            row += [mean_of(system, split, "conll"), with_interval(change)]
    return markdown(["System", "Dev", "Δ", "Test", "Δ"], rows)


def convergence():
    rows = []
    for system, label, *_ in with_records(SYSTEMS):
        runs = runs_of(system)
        curves = (with_joint_stage(run)["dev_by_epoch"]["joint"] for run in runs)
        curve = [fmean(seeds) for seeds in zip(*curves, strict=True)]
        last = ", ".join(f"{score:.1f}" for score in curve[-4:])
        biases = ", ".join(f"{run['link_bias']:g}" for run in runs)
        minutes = round(fmean(run["wall_seconds"] - run["cache_seconds"] for run in runs) / 60)
        precisions = ", ".join(sorted({run["precision"] for run in runs}))
        dev = mean_of(system, DEV, "conll")
        rows.append([label, len(curve), last, biases, dev, minutes, precisions])
    header = ["System", "Epochs", "Dev in the last four", "Link bias", "Dev with it"]
    return markdown([*header, "Minutes", "Precision"], rows)


TABLES = (
    claims,
    speed_claims,
    pairs,
    schedules,
    printed_baselines,
    additions,
    table_1,
    table_2,
    table_3,
    table_4,
    table_5,
    pair_features,
    convergence,
)
