"""Writes the folder of a trained model, whole or not at all."""

import json
import math
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from textgauge.errors import InputError, listed
from textgauge.io.files import AnyPath
from textgauge.models import folder as format
from textgauge.models.folder import CARD, MANIFEST, WEIGHTS, Arrays, ModelFolder
from textgauge.models.seen import SEEN


def check_destination(path: AnyPath, *, overwrite: bool) -> None:
    """Refuse, before the training, a place that `save_model` would refuse after it."""
    name = os.fspath(path)
    try:
        target = Path(name).resolve()
        above = next(parent for parent in (*target.parents, target) if parent.exists())
        if not above.is_dir() or not os.access(above, os.W_OK | os.X_OK):
            raise _unwritable(name, f"{above} is read-only, or not a folder")
        if not target.exists():
            return
        if not target.is_dir():
            raise _unwritable(name, "it is a file, not a folder")
        if Path.cwd().is_relative_to(target) or os.path.ismount(target):
            raise _unwritable(name, "the working folder or a mount point cannot become a model")
        present = _files_in(target) if format.is_model(target) else os.listdir(target)  # noqa: PTH208
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(name, getattr(error, "strerror", None) or error) from error
    own = {MANIFEST, CARD, WEIGHTS, SEEN} if format.is_model(target) else set()
    with suppress(InputError):
        own.update(format.read_manifest(name)["files"])
    if foreign := sorted(set(present) - own):
        raise InputError(
            f"{name} exists and holds {listed(foreign, 3)}, which training would not overwrite "
            "even with --overwrite. Choose another folder, or empty this one."
        )
    if present and not overwrite:
        raise InputError(
            f"{name} exists and holds a model. Choose another folder, or replace it with "
            "--overwrite (overwrite=True in Python)."
        )


def save_model(
    path: AnyPath,
    kind: str,
    config: Mapping[str, Any],
    *,
    card: Mapping[str, Any],
    arrays: Mapping[str, Arrays],
    write: Callable[[Path], object] | None = None,
    overwrite: bool = False,
) -> ModelFolder:
    """`arrays` are safetensors files by name. `write` adds any others to the folder it is given."""
    from safetensors.numpy import save

    check_destination(path, overwrite=overwrite)
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.urandom(6).hex()}.{target.name[-100:]}")
    try:
        scratch.mkdir(parents=True)
        for file, own in arrays.items():
            contiguous = {key: np.array(array, order="C", copy=True) for key, array in own.items()}
            (scratch / file).write_bytes(save(contiguous))
        if write is not None:
            write(scratch)
        files = {file: format.file_digest(scratch / file) for file in _files_in(scratch)}
        config = json.loads(json.dumps(config, allow_nan=False))
        manifest = {
            "format": format.FORMAT,
            "version": format.VERSION,
            "kind": kind,
            "revision": format.revision_of(kind, config, files),
            "files": files,
            "config": config,
        }
        for file, content in ((MANIFEST, manifest), (CARD, _defined(card))):
            (scratch / file).write_text(json.dumps(content, indent=2) + "\n", encoding="ascii")
        for file in _files_in(scratch):
            with (scratch / file).open("rb+") as written:
                os.fsync(written.fileno())
        _move(scratch, target)
    except OSError as error:
        raise _unwritable(os.fspath(path), error.strerror or error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return format.open_model(path)


def _move(scratch: Path, target: Path) -> None:
    """No system renames over a full folder, so the old model steps aside until the new is there."""
    if not target.exists():
        scratch.rename(target)
        return
    aside = target.rename(scratch.with_name(f"{scratch.name}.old"))
    try:
        scratch.rename(target)
    except BaseException:
        aside.rename(target)
        raise
    shutil.rmtree(aside, ignore_errors=True)


def _files_in(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _defined(value: Any) -> Any:
    """Plain JSON, in which an undefined number is null."""
    if isinstance(value, Mapping):
        return {key: _defined(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_defined(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _unwritable(name: str, reason: object) -> InputError:
    return InputError(f"Cannot write the model to {name}: {reason}. Choose another place.")
