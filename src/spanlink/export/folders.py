"""Writing a model as a whole, a compact or an ONNX folder."""

from pathlib import Path

from spanlink.errors import SpanlinkError
from spanlink.export.compact import save_compact
from spanlink.models.model import Model
from spanlink.models.storage import BUILDING, save_model
from spanlink.store.guard import check_new_folder


def export_model(
    model: Model,
    folder: str | Path,
    *,
    compact: bool = False,
    onnx: bool = False,
) -> None:
    """Write a model into a new or empty folder."""
    check_new_folder(path := Path(folder).expanduser())
    if compact:
        save_compact(model, path)
    elif not onnx:
        save_model(model, path)
    else:
        from spanlink.export.onnx_folder import has_onnx_head, save_onnx  # slow to load

        if not has_onnx_head(model):
            raise SpanlinkError("only MBA on a transformer has an ONNX form")
        with BUILDING:
            save_onnx(model, path)
