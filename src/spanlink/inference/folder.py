"""Model folders: `model.json`, `weights.safetensors`, and files of the model's own."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from transformers.initialization import no_init_weights

from spanlink.errors import FileError, SpanlinkError, first_line
from spanlink.files import cache_folder, locked, read_json, replacing, write_json
from spanlink.inference import compact
from spanlink.inference.model import Model, find_subclass
from spanlink.inference.weights import load_weights, read_weights, write_weights

FORMAT_VERSION = 1
WEIGHTS = "weights.safetensors"
_DESCRIPTION = "model.json"
_BUNDLED = Path(__file__).parents[1] / "bundled"


def save_model(model: Model, folder: Path) -> None:
    with replacing(folder) as temporary:
        temporary.mkdir()
        header = {"format_version": FORMAT_VERSION, "class": type(model).__name__}
        write_json(temporary / _DESCRIPTION, {**header, "model": model.save(temporary)})
        write_weights(model.state_dict(), temporary / WEIGHTS)


def load_model(source: str | Path) -> Model:
    """Open a bundled model, a model folder, a run folder's model, or a model folder on the hub."""
    folder = whole_folder(source)
    content = read_json(folder / _DESCRIPTION)
    with _restoring(folder), no_init_weights():
        model: Model = find_subclass(Model, content["class"]).restore(content["model"], folder)
    load_weights(model, read_weights(folder / WEIGHTS), folder / WEIGHTS)
    return model.eval()


def whole_folder(source: str | Path) -> Path:
    """Where all of a model's weights are. A compact folder is unpacked on first use."""
    folder = _locate(source)
    content = read_json(folder / _DESCRIPTION)
    if (version := content.get("format_version")) == FORMAT_VERSION:
        return folder
    if version != compact.FORMAT_VERSION:
        cause = f"has format version {version}, but this spanlink reads versions 1 and 2"
        raise FileError(folder / _DESCRIPTION, cause)
    with _restoring(folder):
        digest = hashlib.sha256((folder / _DESCRIPTION).read_bytes())
        digest.update((folder / compact.CHANGES).read_bytes())
        unpacked = cache_folder() / "models" / digest.hexdigest()[:32]
        with locked(unpacked):
            if not _is_sound(unpacked):
                save_model(compact.restore_compact(content["model"], folder), unpacked)
    return unpacked


def refuse_to_overwrite(folder: Path) -> None:
    """Saving replaces a whole folder, so it may hold nothing that would be lost."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise FileError(folder, "is not empty; give another folder")


@contextmanager
def _restoring(folder: Path) -> Iterator[None]:
    try:
        with torch.random.fork_rng(devices=[]):  # building a network draws random weights
            yield
    except OSError as error:
        raise FileError(
            Path(error.filename or folder), f"cannot be read: {error.strerror}"
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        cause = f"has a missing or invalid setting: {error}"
        raise FileError(folder / _DESCRIPTION, cause) from error


def _is_sound(unpacked: Path) -> bool:
    try:
        return bool(read_json(unpacked / _DESCRIPTION) and read_weights(unpacked / WEIGHTS))
    except FileError:
        return False


def _locate(source: str | Path) -> Path:
    path = Path(source).expanduser()
    is_name = isinstance(source, str) and source.isidentifier()
    for folder in (path, path / "model", *[_BUNDLED / path] * is_name):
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
