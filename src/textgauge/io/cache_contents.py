"""What textgauge has put in its cache folder, which may hold other people's files too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from textgauge.io.cache import SCRATCH, is_entry
from textgauge.io.finished import FOLDER, KEY


@dataclass(frozen=True)
class Kind:
    name: str
    holds: str
    folder: str
    #: Matches its files' names.
    pattern: str
    #: Whether its files start with the mark of `io.cache`.
    is_marked: bool = True

    def files(self, cache: Path) -> Iterator[tuple[Path, int]]:
        """Each with its size. Another process may be adding or removing some."""
        with suppress(FileNotFoundError, NotADirectoryError):
            for path in (cache / self.folder).iterdir():
                if re.fullmatch(SCRATCH + self.pattern, path.name) and not path.is_symlink():
                    with suppress(FileNotFoundError):
                        if path.is_file() and (not self.is_marked or is_entry(path)):
                            yield path, path.stat().st_size

    def clear(self, cache: Path) -> list[int]:
        """Gives the sizes of the files that it deleted."""
        found = list(self.files(cache))
        for path, _ in found:
            path.unlink(missing_ok=True)
        own = Path(self.folder)
        for folder in [own, *own.parents][:-1] if found else ():
            with suppress(OSError):  # it is not empty
                (cache / folder).rmdir()
        return [size for _, size in found]


KINDS: Final = (
    Kind("scores", "finished chunks of scoring and reranking", f"{FOLDER}/scores", KEY),
    Kind("generate", "finished outputs of generate and sweep", f"{FOLDER}/generate", KEY),
    Kind("bleurt", "finished blocks of BLEURT's pairs and signals", f"{FOLDER}/bleurt", KEY),
    Kind("vectors", "files of word vectors, parsed", "", rf"vectors-\d+-{KEY}"),
    Kind(
        "encodings",
        "token vectors that cache=true kept",
        "",
        r"encodings-\d+\.sqlite(-journal)?",
        is_marked=False,
    ),
    Kind("meteor15", "Meteor's paraphrases, indexed", "meteor15", r"(digest|paraphrases)-.+\.v\d+"),
)
