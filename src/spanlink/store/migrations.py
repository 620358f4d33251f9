"""Reading an older run's config: a key that it lacks has the value that was in force then."""

from fnmatch import fnmatchcase
from typing import Any

# A new key belongs here, with the value that keeps the behaviour from before it existed.
_IMPLIED: dict[str, Any] = {
    "calibrate": False,
    "data.hold_out": False,
    "data.language": "en",
    "encoder.cache_precision": "float32",
    "encoder.overlap": False,
    "encoder.lstm_layers": 0,
    "encoder.lstm_size": 200,
    "encoder.lora.rank": 0,
    "encoder.lora.dropout": 0,
    "model.network.min_spans": 0,
    "model.network.content_scoring": False,
    "model.network.gate_bias": -2,
    "model.network.alignment_offset": True,
    "model.network.earlier_answers": False,
    "model.network.pair_features": False,
    "model.network.weighted_features": False,
    "optimizer._target_": "torch.optim.AdamW",
    "scheduler._target_": "spanlink.training.rise_and_fall",
    "scoring.match": "exact",
    "stages.*.unlabelled": [],
    "stages.*.random_crops": False,
    "stages.*.swapped.*": 0,
    "stages.*.unlabelled_joined": 0,
    "stages.*.unlabelled_swapped.*": 0,
    "stages.*.losses.*": 0,
    "trainer.num_nodes": 1,
    "trainer.accumulate_grad_batches": 1,
    "trainer.gradient_clip_val": 1,
}

# New keys to which the configs give another value than the implied one. A run that began without
# them goes on without them, and so do further seeds in its sweep.
LATER_DEFAULTS = (
    *("calibrate", "english_rules"),
    *("model.network.alignment_scale", "model.losses.*.boundary", "stages.*.losses.boundary"),
    *("model.network.weighted_features", "model.network.earlier_answers", "stages.*.random_crops"),
)

# Keys whose default has changed. A run that began with the earlier value keeps it, likewise.
EARLIER_DEFAULTS: dict[str, Any] = {"scoring.gap_rule": "alias", "encoder.lower_case": None}


def implied_value(key: str) -> Any:
    """What a config means when it leaves out a dotted key."""
    return next((value for pattern, value in _IMPLIED.items() if fnmatchcase(key, pattern)), None)
