"""From the paths that a user gives to the files that they mean."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from textgauge.errors import InputError, listed
from textgauge.io.content import STANDARD_INPUT
from textgauge.io.files import unreadable
from textgauge.io.run_files import is_run

_CLUTTER = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
_NOTES = re.compile(r"(readme|licen[cs]e)(\.\w+)?|.*\.html?", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<![a-z])(ref|reference|gold)[a-es]?(?![a-z])", re.IGNORECASE)
_FOLDER = re.compile(r"(ref|reference|gold)[-_.]?([a-es]|\d*)", re.IGNORECASE)


def expand(paths: Sequence[str], others: Collection[str], warnings: list[str]) -> list[str]:
    """Each folder becomes its files, in natural order, but for `others`, which have other roles."""
    files = []
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):  # noqa: PTH112 (it never raises)
            files.append(path)
            continue
        try:
            entries = [e for e in Path(path).iterdir() if not _CLUTTER.fullmatch(e.name)]
        except OSError as error:
            raise unreadable(path, error) from error
        entries.sort(key=lambda entry: re.sub(r"\d+", lambda n: n[0].zfill(20), entry.name))
        taken = set(map(os.path.realpath, others))
        kept = [
            entry
            for entry in entries
            if not (entry.is_dir() or _NOTES.fullmatch(entry.name) or is_run(str(entry)))
            and os.path.realpath(entry) not in taken
        ]
        if not kept:
            raise InputError(f"The folder {path} has no files to read. Name the files themselves.")
        if left := [entry.name for entry in entries if entry not in kept]:
            warnings.append(
                f"Left out of {path}, as folders, notes, results or other inputs: {listed(left)}."
            )
        files += map(str, kept)
    return files


def stray_references(systems: Sequence[str], references: Sequence[str]) -> Iterator[str]:
    """`-r ref*.txt` gives the flag to the first match alone, and the others become systems."""

    def alike(system: Path, reference: Path) -> bool:
        if system == reference:
            return False
        if system.parent != reference.parent:
            return system.name == reference.name and bool(_FOLDER.fullmatch(system.parent.name))
        if re.sub(r"\d+", "0", system.name) == re.sub(r"\d+", "0", reference.name):
            return True
        named = _REFERENCE.search(system.name) and _REFERENCE.search(reference.name)
        return bool(named or _FOLDER.fullmatch(system.parent.name))

    stray = [s for s in systems if any(alike(Path(s), Path(r)) for r in references)]
    if 0 < len(stray) < len(systems):
        yield (
            f"Scored as a system, but named like a reference: {listed(stray)}. -r takes one file, "
            "so repeat it for each reference, or give it their folder."
        )
