"""The plot of the bundled models' F1 against their speed, from the records."""

from matplotlib.figure import Figure

from bundled_tables import MODELS, scores_of, speed_on_documents


def points():
    """Each model's words a second on documents, and its F1 on OntoGUM test, both in int8."""
    return {
        model: (
            round(speed_on_documents(model)),
            round(scores_of(model, "ontogum", "int8")["conll"], 1),
        )
        for model in MODELS
    }


def draw(path):
    """The file's description holds the points, so that a test can tell whether it is current."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="Words a second", ylabel="CoNLL F1 on OntoGUM test")
    peer = speed_on_documents("fastcoref")
    axes.axvline(peer, color="grey", linestyle="--", label="fastcoref; F1 not measured")
    for model, point in points().items():
        axes.scatter(*point, label=model)
    axes.set_xlim(left=0)
    axes.margins(y=0.4)
    axes.legend()
    figure.savefig(path, dpi=100, metadata={"Description": repr(points())})
