"""Checksums of a folder's large files, which would load without complaint if blocks were zeroed."""

import hashlib
from pathlib import Path

from xxhash import xxh3_64

from spanlink.errors import FileError
from spanlink.files import read_json
from spanlink.writing import write_json

CHECKSUMS_FILE = "checksums.json"
_ENDINGS = (".bin", ".npy", ".onnx", ".safetensors")


def write_checksums(folder: Path) -> None:
    files = sorted(path for path in folder.iterdir() if path.suffix in _ENDINGS)
    write_json(folder / CHECKSUMS_FILE, {path.name: _checksum(path) for path in files})


def verify_checksums(folder: Path) -> None:
    """Raise a FileError if a file has changed since `write_checksums`, or that never ran."""
    for name, checksum in read_json(folder / CHECKSUMS_FILE).items():
        if _checksum(folder / name) != checksum:
            raise FileError(folder / name, "is damaged: it has changed since it was written")


def _checksum(path: Path) -> str:
    """A file's xxHash. This is read at every start, and SHA-256 would take ten times as long."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, xxh3_64).hexdigest()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
