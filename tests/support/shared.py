"""The corpora and recorded outputs that are kept beside the repository."""

import gzip
import json
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("TEXTGAUGE_SHARED", Path(__file__).parents[3] / "shared"))


def lines(path):
    content = path.read_bytes()
    text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
    return text.removesuffix("\n").split("\n")


def records(path):
    return [json.loads(line) for line in lines(path)]


def oracle(name):
    """The rows of a file of recorded outputs, for `parametrize`; a skip where it is absent."""
    path = SHARED / "oracles" / name
    if not path.is_file():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"needs {path}"))]
    return [pytest.param(row, id=row.get("name", str(i))) for i, row in enumerate(records(path))]


def wmt(folder):
    """A WMT folder's systems and references, each by its short name."""

    def read(kind):
        return {path.name.split(".", 3)[3][:-3]: lines(path) for path in sorted(folder.glob(kind))}

    return read("system-outputs/*"), read("references/*")
