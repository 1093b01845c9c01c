"""The bundled example, as lists."""

from pathlib import Path

import textgauge
from tests.support import shared

FOLDER = Path(textgauge.__file__).parent / "example"
SYSTEMS = {path.stem: shared.lines(path) for path in sorted(FOLDER.glob("outputs/*.txt"))}
REFERENCES = list(zip(*map(shared.lines, sorted(FOLDER.glob("reference*.txt"))), strict=True))
TABLES = shared.records(FOLDER / "tables.jsonl")
