"""Weights in safetensors files, which hold numbers and nothing that could run."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from spanlink.errors import FileError, first_line


def write_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    try:
        path.touch()
        mode = path.stat().st_mode
        save_file({name: tensor.cpu().contiguous() for name, tensor in weights.items()}, path)
    except SafetensorError as error:
        raise FileError(path.parent, f"cannot be written: {error}") from error
    path.chmod(mode)  # safetensors makes its file private, which would lock out a shared folder


def read_weights(path: Path) -> dict[str, Tensor]:
    """Read a safetensors file. It is mapped, so a weight takes memory only once it is used."""
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise FileError(path, f"cannot be read: {first_line(error)}") from error


def load_weights(model: nn.Module, weights: Mapping[str, Tensor], source: Path) -> None:
    types = {name: tensor.dtype for name, tensor in model.state_dict().items()}
    typed = {name: tensor.to(types.get(name, tensor.dtype)) for name, tensor in weights.items()}
    # Older releases of transformers stored this constant.
    typed = {
        n: tensor for n, tensor in typed.items() if n in types or not n.endswith(".position_ids")
    }
    try:
        model.load_state_dict(typed, assign=True)
    except RuntimeError as error:
        detail = " ".join(str(error).split())
        raise FileError(source, f"does not fit model.json: {detail:.200}") from error
