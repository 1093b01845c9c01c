"""The code that computes a result, for telling whether two results came from the same."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Final

#: Those whose upgrade can move what a model gives.
_LIBRARIES: Final = ("torch", "transformers", "tokenizers", "sentencepiece", "spacy", "sentencex")


@cache
def source_digest() -> str:
    """Of textgauge's own modules: installs from two commits may carry one version number."""
    root, whole = Path(__file__).parents[1], hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        whole.update((root / name).read_bytes().replace(b"\r\n", b"\n"))
    return whole.hexdigest()[:12]


@cache
def library_versions() -> Mapping[str, str]:
    """Of those that are installed, without the part that names a build, such as +cpu."""
    from importlib.metadata import PackageNotFoundError, version

    found = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name).partition("+")[0]
    return found
