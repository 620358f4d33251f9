"""Compact folders that build on a bundled model. These tests download its encoder."""

from pathlib import Path

import pytest
import torch

from spanlink.export.folders import export_model
from spanlink.inference import load_model

pytestmark = pytest.mark.usefixtures("shared_cache")


def test_a_folder_holds_only_what_differs_from_its_base(spanlink):
    model = load_model("fast_v1")
    weights = model.state_dict()
    for part in ("encoder.transformer.encoder.layer.7", "network"):
        matrix = next(w for name, w in weights.items() if name.startswith(part) and w.dim() == 2)
        matrix[0] += 0.5
    export_model(model, "whole")

    assert spanlink("export", "whole", "small", "--base", "fast_v1").status == 0
    assert Path("small/changes.safetensors").stat().st_size < 10_000
    torch.testing.assert_close(load_model("small").state_dict(), weights, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("base", "cause"), [("fast", "there are default_v1"), ("default_v1", "has another encoder")]
)
def test_a_base_must_stay_as_it_is_and_fit(spanlink, base, cause):
    result = spanlink("export", "fast_v1", "small", "--base", base)
    assert (result.status, cause in result.err, Path("small").exists()) == (1, True, False)
