"""Making a stored folder stand alone, with weights from the release that wrote it."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from hydra.utils import get_class

from spanlink.errors import FileError
from spanlink.files import read_json
from spanlink.store.config import RunConfig
from spanlink.store.earlier_models import EarlierRelease, as_of, parent_to_upgrade
from spanlink.store.model_folders import BASED, SPEC_FILE, open_model_folder
from spanlink.store.run_folders import TEACHERS, is_run, read_config, unused
from spanlink.training.checkpoint_format import Checkpoint, read_checkpoint
from spanlink.training.distillation import earlier_teachers
from spanlink.training.modules.clustering import ClusteringModule
from spanlink.writing import replacing


def upgrade(path: Path, release: EarlierRelease) -> list[Path]:
    """Upgrade a model folder, a checkpoint, or a run, or all runs below a folder.

    Each is replaced whole or not at all. Returns those that needed it.
    """
    if path.is_file():
        return [path] if _upgrade_checkpoint(path, path, release) else []
    if (path / SPEC_FILE).is_file():
        if read_json(path / SPEC_FILE).get("format_version") != BASED:
            return []
        with replacing(path) as temporary:
            release.flatten(path, temporary)
        return [path]
    if not (runs := [folder for folder in (path, *sorted(path.rglob("*/"))) if is_run(folder)]):
        raise FileError(path, "is no model folder, checkpoint, run or folder of runs")
    return [run for run in runs if _upgrade_run(run, release)]


def _upgrade_run(run: Path, release: EarlierRelease) -> bool:
    with unused(run), TemporaryDirectory() as name:
        news, checkpoints = Path(name), sorted(run.glob("checkpoints/*.ckpt"))
        for path in checkpoints:
            _upgrade_checkpoint(path, news / path.relative_to(run), release)
        if checkpoints:
            _copy_teachers(run, read_checkpoint(checkpoints[-1]), news / TEACHERS, release)
        if not any(news.iterdir()):
            return False
        with replacing(run) as temporary:
            shutil.copytree(run, temporary, symlinks=True)
            shutil.copytree(news, temporary, dirs_exist_ok=True, copy_function=shutil.move)
            shutil.copymode(run, temporary)
    return True


def _upgrade_checkpoint(source: Path, target: Path, release: EarlierRelease) -> bool:
    """Write a copy that holds its parent's frozen weights too, if it lacks any."""
    checkpoint = read_checkpoint(source)
    arguments = checkpoint.get("hyper_parameters", {})
    config = arguments.get("config")
    if not config or "blueprint" in arguments:
        return False
    if not (found := parent_to_upgrade(RunConfig.of(config))):
        return False
    key, earlier = found
    with TemporaryDirectory() as name:
        release.flatten(release.find(earlier), parent := Path(name, earlier))
        system = get_class(config["model"]["module"])
        module = system(**arguments | {"config": config | {key: str(parent)}})
    assert isinstance(module, ClusteringModule)
    checkpoint["hyper_parameters"] = arguments | {"config": module.config.plain}
    module.on_load_checkpoint(checkpoint)
    header = checkpoint["spanlink"]
    module.on_save_checkpoint(checkpoint)
    checkpoint["spanlink"] |= {"stage": header["stage"], "dev_score": header["dev_score"]}
    checkpoint["hyper_parameters"]["config"] = config
    with replacing(target) as temporary:
        torch.save(checkpoint, temporary)
    return True


def _copy_teachers(
    run: Path, checkpoint: Checkpoint, target: Path, release: EarlierRelease
) -> None:
    """Put each bundled teacher of an unfinished run into `target`, unless it is still the same."""
    config = RunConfig.of(as_of(checkpoint, read_config(run)))
    if (run / "details.json").exists():
        return
    blueprint = checkpoint.get("hyper_parameters", {}).get("blueprint")
    identities = blueprint["teachers"] if blueprint else earlier_teachers(config)
    for name, identity in zip(config.teachers, identities, strict=True):
        if not identity or Path(name).exists() or (run / TEACHERS / name).exists():
            continue
        with suppress(FileError):
            if open_model_folder(name).content_hash() == identity:
                continue
        release.flatten(release.find(identity), target / name)
