"""The MBA paper's tables: our records, with the paper's figure in a last column."""

from records import markdown, record

# Each row of ours, with the paper's CoNLL F1 (Table 1) and mention F1 (Table 5).
SYSTEMS = {
    "e2e": ("E2E-Coref", 67.2, ""),
    "e2e_md": ("E2E-Coref + MD", 67.8, ""),
    "c2f_lstm": ("C2F-Coref, LSTM", 73.0, 84.9),
    "c2f_rl": ("C2F-Coref + RL, LSTM", 73.8, 85.7),
    "entity_equalization": ("Entity Equalization, BERT", 76.6, ""),
    "c2f_bert": ("C2F-Coref, BERT", 73.9, ""),
    "c2f": ("C2F-Coref, RoBERTa", 77.7, 87.4),
    "corefqa": ("CorefQA, two layers of MiniLM", 79.9, ""),
    "mba": ("MBA, RoBERTa", 78.1, 87.7),
}
ABLATIONS = {
    "none": ("MBA", ""),
    "bert": ("BERT in place of RoBERTa", "-3.8"),
    "no_rescoring": ("No rescoring (Eq. 9)", "-2.4"),
    "no_singleton_pruning": ("No singleton pruning", "-0.5"),
    "no_refinement": ("No refinement", "-0.4"),
    "no_recovery": ("No recovery", ""),
    "plain_loss": ("The paper's plain joint loss", ""),
}
SAMPLES_A_SECOND = {"MBA": (5.04, 20.69), "C2F-Coref": (4.95, 19.70), "CorefQA": (0.11, 0.58)}


def run(row, ablation, split, table):
    """A run's scores, and its difference from MBA as the report on all runs gives it."""
    found = record(f"budget/{row}-{ablation}")
    label = found["config"]["label"] or found["config"]["model"]["name"]
    (rows,) = (t["rows"] for t in record("budget/tables")["tables"] if t["title"].startswith(table))
    return found["metrics"]["ontogum"][split], next(row[-1] for row in rows if row[0] == label)


def table_1():
    rows = []
    for row, (label, published, _) in SYSTEMS.items():
        scores, difference = run(row, "none", "test", "Table 1")
        parts = [scores[metric]["f1"] for metric in ("muc", "b3", "ceafe")]
        rows.append([label, *parts, f"**{scores['conll']:.1f}**", difference, published])
    return markdown(["System", "MUC", "B³", "CEAF-e", "CoNLL", "Δ from MBA", "Paper"], rows)


def table_3():
    speeds = {name: found["dev"] for name, found in record("table-3")["metrics"].items()}
    rows = []
    for label in speeds["ontogum"]:
        ours = [f"{by[label]:.3g} ({by['MBA'] / by[label]:,.1f}×)" for by in speeds.values()]
        rows.append([label, *ours, *(f"{s:.2f}" for s in SAMPLES_A_SECOND.get(label, ()))])
    header = ["System", "OntoGUM", "GAP", "Paper, CoNLL-2012", "Paper, GAP"]
    return markdown(header, [[*row, "", ""][:5] for row in rows])


def table_4():
    rows = []
    for ablation, (label, published) in ABLATIONS.items():
        scores, difference = run("mba", ablation, "dev", "Table 4")
        rows.append([label, scores["conll"], difference, published])
    return markdown(["System", "CoNLL", "Δ", "Paper's Δ"], rows)


def table_5():
    rows = []
    for row, (label, _, published) in SYSTEMS.items():
        scores, difference = run(row, "none", "dev", "Table 5")
        rows.append([label, *scores["mentions"].values(), difference, published])
    return markdown(["System", "Precision", "Recall", "F1", "Δ from MBA", "Paper's F1"], rows)


TABLES = (table_1, table_3, table_4, table_5)
