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


def scores_of(row, split, ablation="none"):
    return record(f"budget/{row}-{ablation}")["metrics"]["ontogum"][split]


def table_1():
    rows = []
    for row, (label, published, _) in SYSTEMS.items():
        scores = scores_of(row, "test")
        parts = [scores[metric]["f1"] for metric in ("muc", "b3", "ceafe")]
        rows.append([label, *parts, f"**{scores['conll']:.1f}**", published])
    return markdown(["System", "MUC", "B³", "CEAF-e", "CoNLL", "Paper"], rows)


def table_3():
    speeds = {name: found["dev"] for name, found in record("table-3")["metrics"].items()}
    rows = []
    for label in speeds["ontogum"]:
        ours = [f"{by[label]:.3g} ({by['MBA'] / by[label]:,.1f}×)" for by in speeds.values()]
        rows.append([label, *ours, *(f"{s:.2f}" for s in SAMPLES_A_SECOND.get(label, ()))])
    header = ["System", "OntoGUM", "GAP", "Paper, CoNLL-2012", "Paper, GAP"]
    return markdown(header, [[*row, "", ""][:5] for row in rows])


def table_4():
    rows, full = [], scores_of("mba", "dev")["conll"]
    for ablation, (label, published) in ABLATIONS.items():
        score = scores_of("mba", "dev", ablation)["conll"]
        rows.append([label, score, "" if ablation == "none" else f"{score - full:+.1f}", published])
    return markdown(["System", "CoNLL", "Δ", "Paper's Δ"], rows)


def table_5():
    rows = []
    for row, (label, _, published) in SYSTEMS.items():
        rows.append([label, *scores_of(row, "dev")["mentions"].values(), published])
    return markdown(["System", "Precision", "Recall", "F1", "Paper's F1"], rows)


TABLES = (table_1, table_3, table_4, table_5)
