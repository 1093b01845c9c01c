"""Reads the folder of a trained model. docs/training.md describes the format."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, Final

from numpy.typing import NDArray

from textgauge.errors import InputError, listed, quoted
from textgauge.io.files import AnyPath, digest, read_bytes, unreadable
from textgauge.io.resources import note, place

FORMAT: Final = "textgauge-model"
VERSION: Final = 1

MANIFEST: Final = "model.json"
WEIGHTS: Final = "weights.safetensors"
#: It describes the model and is no part of it, so it may be edited without changing the revision.
CARD: Final = "card.json"

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class ModelFolder:
    """A model whose files have been checked against their digests."""

    #: As the user gave it.
    name: str
    path: Path
    kind: str
    #: What the kind needs, besides its files, to build the model again.
    config: Mapping[str, Any]
    #: The SHA-256 of each file, by its path in the folder.
    files: Mapping[str, str]
    #: A digest of the kind, the config and the files.
    revision: str

    def arrays(self, file: str = WEIGHTS) -> Arrays:
        """The contents of a safetensors file. PyTorch is not needed."""
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        if file not in self.files:
            raise self.damaged(f"it has no {file}")
        try:
            return load_file(self.path / file)
        except (SafetensorError, OSError, TypeError) as error:
            raise self.damaged(f"{file} cannot be read ({error})") from error

    @cached_property
    def card(self) -> dict[str, Any]:
        """The data, settings and held-out results of its training."""
        return _object(self.name, self.path / CARD)

    @contextmanager
    def fitting(self) -> Iterator[None]:
        """Around the building of a network from the config, and the loading of its weights."""
        try:
            yield
        except (KeyError, TypeError, RuntimeError) as error:
            raise self.damaged("its weights do not fit its config") from error

    def damaged(self, reason: str) -> InputError:
        return _damaged(self.name, reason)


def is_model(path: AnyPath) -> bool:
    """Whether a name is meant as one of these folders, rather than as a model of transformers."""
    return os.path.isfile(Path(place(path), MANIFEST))  # noqa: PTH113 (any name is safe)


def is_or_was_model(path: AnyPath) -> bool:
    """Also true of one that has lost its manifest, so that `open_model` gets to say so."""
    return is_model(path) or os.path.isfile(Path(place(path), WEIGHTS))  # noqa: PTH113


def open_model(path: AnyPath, *kinds: str) -> ModelFolder:
    """The model in a folder, which must be of one of these kinds if any are named."""
    name = os.fspath(path)
    remedy = f"Give a folder that `textgauge train {kinds[0] if kinds else 'KIND'}` wrote."
    if not os.path.isdir(place(name)):  # noqa: PTH112
        raise InputError(f"There is no model folder at {quoted(name, 200)}. {remedy}")
    if not is_model(name):
        raise InputError(f"{name} has no {MANIFEST}, so it is damaged or not a model. {remedy}")
    folder = Path(place(name)).resolve()
    manifest = read_manifest(name)
    kind, config, files = manifest["kind"], manifest["config"], manifest["files"]
    if kinds and kind not in kinds:
        raise InputError(
            f"{name} holds a model of the kind {quoted(kind)}, not {listed(kinds, 12)}. {remedy}"
        )
    for file, expected in files.items():
        if not os.path.isfile(folder / file):  # noqa: PTH113
            raise _damaged(name, f"{file} is missing")
        if file_digest(folder / file) != expected:
            raise _damaged(name, f"{file} has changed since the model was trained")
    note(name, "model", folder, (folder / file for file in (MANIFEST, *files)))
    return ModelFolder(name, folder, kind, config, files, manifest["revision"])


def read_manifest(name: str) -> dict[str, Any]:
    found = _object(name, Path(place(name), MANIFEST))
    version = found.get("version")
    if found.get("format") != FORMAT or type(version) is not int or version < 1:
        raise _damaged(name, f'{MANIFEST} lacks "format": "{FORMAT}" or its version')
    if version > VERSION:
        raise InputError(
            f"The model {name} has version {version} of the format, and this textgauge reads "
            f"version {VERSION}. Upgrade textgauge."
        )
    kind, config, files = found.get("kind"), found.get("config"), found.get("files")
    if not (isinstance(kind, str) and isinstance(config, dict) and isinstance(files, dict)):
        raise _damaged(name, f"{MANIFEST} lacks its kind, config or files")
    if found.get("revision") != revision_of(kind, config, files):
        raise _damaged(name, f"{MANIFEST} has changed since the model was trained")
    for file in files:
        if file.startswith("/") or ".." in PurePosixPath(file).parts or {"\\", ":"} & set(file):
            raise _damaged(name, f"{MANIFEST} names {quoted(file)}, which is outside the folder")
    return found


def revision_of(kind: str, config: Mapping[str, Any], files: Mapping[str, str]) -> str:
    return digest(json.dumps([kind, config, files], sort_keys=True).encode())


def file_digest(path: Path) -> str:
    try:
        state = path.stat()
        return _sha256(path, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    except OSError as error:
        raise unreadable(path, error) from error


@lru_cache(maxsize=256)
def _sha256(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _object(name: str, path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        found = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise _damaged(name, f"{path.name} is not JSON ({error})") from None
    if not isinstance(found, dict):
        raise _damaged(name, f"{path.name} holds no JSON object")
    return found


def _damaged(name: str, reason: str) -> InputError:
    return InputError(f"The model {name} is damaged: {reason}. Copy it again, or train it again.")
