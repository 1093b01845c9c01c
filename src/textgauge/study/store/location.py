"""Where a study's database is, and whether a file is a study."""

from pathlib import Path
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath

_SQLITE: Final = b"SQLite format 3\0"


def is_database(path: AnyPath) -> bool:
    """By name if possible: closing the file would drop the locks of this process's connections."""
    try:
        if Path(path).suffix.lower() in (".db", ".toml"):
            return Path(path).suffix.lower() == ".db"
        if not Path(path).is_file():  # a pipe must not be read twice
            return False
        with Path(path).open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except (OSError, ValueError):
        return False


def is_study(path: AnyPath) -> bool:
    """Whether this is meant as a study file or a study's database."""
    return Path(path).suffix.lower() == ".toml" or is_database(path)


def database_of(path: AnyPath) -> Path:
    return Path(path) if is_database(path) else Path(path).with_suffix(".db")


def check_unused(path: str) -> None:
    """Refuse, as the name of a new study file, one that is not TOML's or that a study has."""
    if Path(path).suffix.lower() != ".toml":
        raise InputError(f"A study file is TOML. End its name in .toml, not {quoted(path)}.")
    for file in (Path(path), database_of(path)):
        if file.exists():
            raise InputError(
                f"{file} exists, and may hold edits or ratings. Give the new study another name "
                "with -o."
            )
