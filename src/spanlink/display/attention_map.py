"""The map of each attention head's accuracy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from spanlink.writing import replacing


def draw_head_accuracy(accuracy: Sequence[Sequence[float]], path: Path) -> None:
    """Draw each attention head's accuracy as a heat map.

    `accuracy` is in percent, by layer and head. The best head gets a frame.
    """
    values = np.array(accuracy)
    figure = Figure(figsize=(6.4, 5.2), layout="constrained")
    axes = figure.add_subplot(xlabel="Head", ylabel="Layer", title="Accuracy of each head on dev")
    figure.colorbar(axes.imshow(values, origin="lower", cmap="viridis"), label="%")
    axes.set_xticks(range(values.shape[1]))
    axes.set_yticks(range(values.shape[0]))
    middle = (values.min() + values.max()) / 2
    for (layer, head), value in np.ndenumerate(values):
        colour = "black" if value > middle else "white"
        axes.text(head, layer, f"{value:.0f}", ha="center", va="center", size=8, color=colour)
    layer, head = divmod(int(values.argmax()), values.shape[1])
    axes.add_patch(Rectangle((head - 0.5, layer - 0.5), 1, 1, fill=False, color="red", lw=2))
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png", dpi=100)
