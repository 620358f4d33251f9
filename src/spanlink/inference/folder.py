"""Model folders: `model.json`, `weights.safetensors`, and files of the model's own."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from spanlink.errors import FileError, SpanlinkError, first_line
from spanlink.files import read_json, replacing, write_json
from spanlink.inference.model import Model, find_subclass

FORMAT_VERSION = 1
_DESCRIPTION, _WEIGHTS = "model.json", "weights.safetensors"


def save_model(model: Model, folder: Path) -> None:
    with replacing(folder) as temporary:
        temporary.mkdir()
        header = {"format_version": FORMAT_VERSION, "class": type(model).__name__}
        write_json(temporary / _DESCRIPTION, {**header, "model": model.save(temporary)})
        weights = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
        try:
            save_file(weights, temporary / _WEIGHTS)
        except SafetensorError as error:
            raise FileError(folder, f"cannot be written: {error}") from error
        # safetensors makes its file private, which would lock out those who share the folder.
        (temporary / _WEIGHTS).chmod((temporary / _DESCRIPTION).stat().st_mode)


def load_model(source: str | Path) -> Model:
    """Open a model folder, a run folder's model, or a model folder on the Hugging Face hub."""
    folder = _locate(source)
    with torch.random.fork_rng(devices=[]):  # building a network draws random weights
        model = _restore(folder / _DESCRIPTION)
    try:
        model.load_state_dict(load_file(folder / _WEIGHTS))
    except (SafetensorError, OSError) as error:
        raise FileError(folder / _WEIGHTS, f"cannot be read: {first_line(error)}") from error
    except RuntimeError as error:
        detail = " ".join(str(error).split())
        raise FileError(folder / _WEIGHTS, f"does not fit {_DESCRIPTION}: {detail:.200}") from error
    return model.eval()


def _restore(path: Path) -> Model:
    content = read_json(path)
    if (version := content.get("format_version")) != FORMAT_VERSION:
        cause = f"has format version {version}, but this spanlink reads version {FORMAT_VERSION}"
        raise FileError(path, cause)
    try:
        model: Model = find_subclass(Model, content["class"]).restore(content["model"], path.parent)
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(path, f"has a missing or invalid setting: {error}") from error
    return model


def _locate(source: str | Path) -> Path:
    path = Path(source).expanduser()
    for folder in (path, path / "model"):
        if (folder / _DESCRIPTION).is_file():
            return folder
    if path.exists():
        raise FileError(path, f"not a model folder: it has no {_DESCRIPTION}")
    is_hub_id = isinstance(source, str) and source.count("/") == 1 and not path.parent.exists()
    if not is_hub_id:
        raise FileError(path, "no such model folder; `spanlink train` makes one")
    return _download(str(source))


def _download(hub_id: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(hub_id, _DESCRIPTION)  # before fetching a whole repository of another kind
        return Path(snapshot_download(hub_id))
    except Exception as error:  # the hub's client raises many unrelated types
        raise SpanlinkError(
            f"{hub_id} is neither a folder nor a spanlink model on the hub: {first_line(error)}"
        ) from error
