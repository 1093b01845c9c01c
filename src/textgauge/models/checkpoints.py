"""Finds a model's files, by its name on the Hugging Face hub or in a folder."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Final

from textgauge.errors import InputError, import_extra, quoted
from textgauge.io.files import unreadable
from textgauge.io.resources import copy_of, note, place

#: Models that papers still cite by the name that they had before the hub had owners.
_OWNERS: Final = {
    "bert-": "google-bert",
    "roberta-": "FacebookAI",
    "xlm-": "FacebookAI",
    "distil": "distilbert",
    "albert-": "albert",
    "xlnet-": "xlnet",
    "gpt2": "openai-community",
    "t5-": "google-t5",
}
# No pickles and no code: a model cannot run anything of its own.
_FILES: Final = ["*.json", "*.txt", "*.model", "*.spm"]
#: What a tokenizer also reads, where a folder has them.
_OPTIONAL: Final = ["*.codes", "*.jinja"]
_SAFETENSORS: Final = "*.safetensors"
#: PyTorch's own archive, of which nothing but tensors is ever read.
_ARCHIVE: Final = "pytorch_model*.bin"
_IN_SUBFOLDERS: Final = ["*/*"]
#: Sets a model on the hub apart from a folder of the same name, among a job's resources.
_HUB: Final = "hf://"

Stamp = tuple[Path, int, int, int]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    #: The hub's commit, or a digest of the folder's files.
    revision: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self.name, str(self.folder), self.revision)


def _arrived(name: str, folder: str, revision: str) -> Checkpoint:
    """On a worker, the folder is its own copy."""
    copy = copy_of(_HUB + name) or copy_of(name)
    return Checkpoint(name, Path(copy or folder), revision)


def full_name(name: str) -> str:
    """A hub name with its owner.

    >>> full_name("roberta-large"), full_name("microsoft/deberta-large")
    ('FacebookAI/roberta-large', 'microsoft/deberta-large')
    """
    owners = [owner for start, owner in _OWNERS.items() if name.startswith(start)]
    return f"{owners[0]}/{name}" if owners and "/" not in name else name


def locate(
    name: str, *, archives: bool = False, also: tuple[str, ...] = (), extra: str = "neural"
) -> Checkpoint:
    """A folder if there is one of that name; else the hub's model, downloaded only if need be.

    With `archives`, pytorch_model.bin will do for a model that has no safetensors. `also` matches
    further files to download. `extra` is the one that the caller needs, so that a refusal names one
    install that is enough.
    """
    weights = (_SAFETENSORS, _ARCHIVE) if archives else (_SAFETENSORS,)
    if copy := copy_of(_HUB + full_name(name)):
        return _snapshot(full_name(name), Path(copy))
    if os.path.isdir(place(name)):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        folder = Path(place(name)).resolve()
        files = _files(name, folder, weights)
        note(name, "model", folder, files)
        return Checkpoint(name, folder, _digest(tuple(map(stamp, files))))
    if os.path.isfile(name):  # noqa: PTH113
        raise InputError(
            f"{name} is a file, and model takes a folder or a name on the hub. Give the folder "
            "that holds config.json; a file of word vectors goes in vectors=FILE."
        )
    if name.startswith((".", "/", "~")) or name.count("/") > 1 or "\\" in name:
        raise InputError(f"There is no model folder at {quoted(name, 200)}. Check the path.")
    found = _from_hub(full_name(name), weights, also, extra)
    note(_HUB + found.name, "hub", found.folder, _files(found.name, found.folder, weights))
    return found


def stamp(file: Path) -> Stamp:
    """It changes whenever the file does, even if the file is given back its old time."""
    state = file.stat()
    return file, state.st_size, state.st_mtime_ns, state.st_ctime_ns


def _files(name: str, folder: Path, weights: tuple[str, ...]) -> list[Path]:
    kind = next((kind for kind in weights if any(folder.glob(kind))), _SAFETENSORS)
    _check_complete(name, folder, kind)
    return sorted(file for pattern in (*_FILES, *_OPTIONAL, kind) for file in folder.glob(pattern))


def _snapshot(name: str, folder: Path) -> Checkpoint:
    """The hub's cache names a folder after its commit."""
    return Checkpoint(name, folder, folder.name[:12])


def _is_complete(folder: Path, kind: str) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob(kind))


def _check_complete(name: str, folder: Path, kind: str) -> None:
    if not _is_complete(folder, kind):
        raise InputError(
            f"The model {name} lacks config.json or weights in safetensors, and textgauge loads no "
            "pickles. Load it with transformers, save it with save_pretrained(FOLDER), and give "
            "that folder."
        )


@cache
def _digest(stamps: tuple[Stamp, ...]) -> str:
    whole = hashlib.sha256()
    for path, *_ in stamps:
        try:
            with path.open("rb") as file:
                whole.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise unreadable(path, error) from error
    return whole.hexdigest()[:12]


@cache
def _from_hub(name: str, weights: tuple[str, ...], also: tuple[str, ...], extra: str) -> Checkpoint:
    hub = import_extra("huggingface_hub", extra=extra, purpose=f"The model {name}")
    # What is on disk comes first, so that a score neither needs the network nor moves with the hub.
    for offline, kind in product((True, False), weights):
        patterns = {"allow_patterns": [*_FILES, *also, kind], "ignore_patterns": _IN_SUBFOLDERS}
        try:
            folder = Path(hub.snapshot_download(name, local_files_only=offline, **patterns))
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            if offline:
                continue
            raise InputError(
                f"There is no folder {quoted(name, 200)}, and the hub's model of that name is not "
                f"on this machine and could not be downloaded ({type(error).__name__}). Check the "
                f"name. With a network, run: hf download {name}; or give model=FOLDER."
            ) from error
        if _is_complete(folder, kind):
            break
    _check_complete(name, folder, kind)
    return _snapshot(name, folder)
