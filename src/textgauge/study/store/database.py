"""Opens a study's database, so that whatever is committed survives a crash or a power cut."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Final

from textgauge.errors import InputError
from textgauge.io.files import AnyPath, check_writable
from textgauge.study.store.location import database_of

#: The version of the schema, kept as SQLite's `user_version`.
FORMAT: Final = 1
_APPLICATION: Final = int.from_bytes(b"txtg")
_PATIENCE_SECONDS: Final = 30
_FAULTS: Final = sqlite3.Error, json.JSONDecodeError, UnicodeDecodeError

Database = sqlite3.Connection


def new_token() -> str:
    """128 random bits, in characters that no mail program takes for the end of a link."""
    return secrets.token_hex(16)


def connect(path: AnyPath, *, write: bool = True, create: bool = False) -> Database:
    """The database of a study file, or the database itself."""
    file = database_of(path)
    if not file.exists():
        if not create:
            raise InputError(
                f"There is no database {file}. `textgauge study serve` makes it from the study "
                "file, and keeps the ratings in it."
            )
        check_writable(file)
        file.touch(mode=0o600)  # it holds the links
    try:
        db = sqlite3.connect(
            _address(file.resolve(), write),
            _PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
    except sqlite3.Error as error:
        raise _unusable(file, error) from error
    try:
        with _unverified():
            _prepare(db, file, create)
    except BaseException as error:
        db.close()
        if isinstance(error, _FAULTS):
            raise _unusable(file, error) from error
        raise
    return db


def _address(file: Path, write: bool) -> str:
    """In a read-only folder SQLite cannot make its log, and opens only a file said to be final."""
    final = not (write or os.access(file.parent, os.W_OK) or Path(f"{file}-wal").exists())
    return file.as_uri() + "?immutable=1" * final


def _prepare(db: Database, file: Path, create: bool) -> None:
    db.row_factory = sqlite3.Row
    for setting in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
        db.execute(f"PRAGMA {setting}")
    if create and not value(db, "SELECT count(*) FROM sqlite_master"):
        db.execute("PRAGMA journal_mode = WAL")
        schema = (resources.files(__package__) / "schema.sql").read_text("utf-8")
        marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
        db.executescript(f"BEGIN IMMEDIATE; {schema} {marks} COMMIT;")
    if value(db, "PRAGMA application_id") != _APPLICATION:
        raise InputError(f"{file} is not the database of a study. Check the path.")
    if (version := value(db, "PRAGMA user_version")) > FORMAT:
        raise InputError(
            f"{file} is a study of format {version}, and this textgauge reads up to {FORMAT}. "
            "Upgrade textgauge."
        )


@contextmanager
def _unverified() -> Iterator[None]:
    """SQLite asks for as much memory as a damaged record says that it holds."""
    try:
        yield
    except MemoryError as error:
        raise sqlite3.DatabaseError("it is damaged, or memory ran out") from error


def _unusable(file: Path, error: Exception) -> InputError:
    return InputError(
        f"Cannot use {file} as a study's database: {error}. Check the path and its permissions, "
        "or restore a copy."
    )


@contextmanager
def transaction(path: AnyPath, *, write: bool = False, create: bool = False) -> Iterator[Database]:
    """One view of the database. Changes are kept only if the block ends without an error."""
    with closing(connect(path, write=write, create=create)) as db:
        try:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with _unverified():
                if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                    raise sqlite3.DatabaseError("it is damaged")
            yield db
            db.execute("COMMIT")
        except _FAULTS as error:
            raise _unusable(database_of(path), error) from error


def value(db: Database, query: str, *parameters: object) -> int:
    """The one number that a query gives; 0 for none."""
    row = db.execute(query, parameters).fetchone()
    return int(row[0] or 0) if row else 0


def keys(db: Database) -> dict[str, str]:
    return {row["name"]: row["value"] for row in db.execute("SELECT * FROM keys")}
