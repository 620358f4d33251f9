"""Opening any trained model, to predict on documents. It imports neither Lightning nor Hydra."""

from pathlib import Path

from spanlink.runtime.opening import Predictor, open_predictor, own_precision


def load_model(source: str | Path) -> Predictor:
    """Open a model on the CPU, in the precision in which it is stored.

    `source` is a bundled model, a model folder, a run folder, or the hub id of a model folder.
    """
    return open_predictor(source, device="cpu", precision=own_precision(source))
