"""A file or a model on its way from the client's disk to a worker's."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, NamedTuple, Self

from textgauge.io.files import digest, unreadable
from textgauge.io.resources import Resource

_BLOCK: Final = 16 << 20  # bytes in one message
#: Names of a folder and its parents can matter, as in models--OWNER--NAME/snapshots/COMMIT.
_NAMES_KEPT: Final = 3


class Block(NamedTuple):
    file: str
    offset: int
    content: bytes


@dataclass(frozen=True)
class Parcel:
    """Its paths are strings, since the two machines may run different systems."""

    name: str
    is_from_hub: bool
    #: On the client.
    folder: str
    #: What the name stands for in that folder: a file, or "" for all of it.
    target: str
    #: The size and the time of each file, by its path in the folder.
    files: Mapping[str, tuple[int, int]]
    #: The copy's path in a worker's own folder, which changes whenever a file does.
    label: tuple[str, ...]

    @classmethod
    def of(cls, resource: Resource) -> Self:
        is_file = resource.path in resource.files
        folder = resource.path.parent if is_file else resource.path
        states = {f.relative_to(folder).as_posix(): f.stat() for f in sorted(resource.files)}
        files = {name: (state.st_size, state.st_mtime_ns) for name, state in states.items()}
        stamp = ascii([folder, files, [state.st_ctime_ns for state in states.values()]])
        label = digest(stamp.encode()), *folder.parts[1:][-_NAMES_KEPT:]
        target = resource.path.name if is_file else ""
        return cls(resource.name, resource.kind == "hub", str(folder), target, files, label)

    def blocks(self) -> Iterator[Block]:
        for name, (size, _) in self.files.items():
            path = Path(self.folder, name)
            try:
                with path.open("rb") as file:
                    for offset in range(0, size or 1, _BLOCK):
                        yield Block(name, offset, file.read(_BLOCK))
            except OSError as error:
                raise unreadable(path, error) from error

    def store(self, home: Path, block: Block) -> None:
        """No file is cut short, so two clients may send the same parcel at once."""
        path = home.joinpath(*self.label, block.file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        with path.open("rb+") as file:
            file.seek(block.offset)
            file.write(block.content)

    def find(self, home: Path) -> str | None:
        """Where a worker has it: on a shared disk, in its own cache of the hub, or as received."""
        if self._is_in(Path(self.folder), same_times=True):
            return os.fspath(Path(self.folder, self.target))
        for folder in (home.joinpath(*self.label), *self._in_hub_cache()):
            if self._is_in(folder, same_times=False):
                return os.fspath(folder.resolve() / self.target)
        return None

    def _in_hub_cache(self) -> Iterator[Path]:
        """The folder is named after the commit, so no other revision can be taken for it."""
        if self.is_from_hub:
            with suppress(ImportError):
                from huggingface_hub.constants import HF_HUB_CACHE

                yield Path(HF_HUB_CACHE, *self.label[1:])

    def _is_in(self, folder: Path, *, same_times: bool) -> bool:
        try:
            states = {name: (folder / name).stat() for name in self.files}
        except OSError:
            return False
        return all(
            states[name].st_size == size and (states[name].st_mtime_ns == time or not same_times)
            for name, (size, time) in self.files.items()
        )
