"""Digests of the rows that a model was trained on, by which it knows them when it scores them."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus
from textgauge.errors import counted, listed, quoted
from textgauge.models.folder import ModelFolder

SEEN: Final = "seen.safetensors"


def mark(*texts: str) -> int:
    """64 bits that ignore spacing, letter case and normal form. Stored models rely on them."""
    bare = ("".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in texts)
    content = "\n".join(bare).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.sha256(content).digest()[:8], "little")


def row_mark(corpus: Corpus, system: str, segment: int) -> int:
    """Of an output with its references or, if it has none, with its source and context."""
    beside = sorted(corpus.references[segment]) if corpus.references else []
    if not beside:
        beside += [corpus.sources[segment]] if corpus.sources else []
        beside += corpus.contexts[segment] if corpus.contexts else []
    return mark(corpus.systems[system][segment], *beside)


def as_array(marks: Iterable[int]) -> NDArray[np.uint64]:
    return np.array(sorted(set(marks)), dtype=np.uint64)


def trained_on(model: ModelFolder) -> set[int]:
    """The marks of its training rows, if it kept them."""
    return set(model.arrays(SEEN)["rows"].tolist()) if SEEN in model.files else set()


def seen_warnings(metric: str, model: ModelFolder, corpora: Sequence[Corpus]) -> list[str]:
    """One warning if the model was trained on any of these outputs."""
    if not (known := trained_on(model)):
        return []
    names = [
        f"{quoted(corpus.ids[k]) if corpus.ids else k + 1} of {system}"
        for corpus in corpora
        for system in corpus.systems
        for k in range(len(corpus))
        if row_mark(corpus, system, k) in known
    ]
    if not names:
        return []
    total = sum(len(corpus) * len(corpus.systems) for corpus in corpora)
    return [
        f"{metric}: the model {model.name} was trained on {len(names)} of the "
        f"{counted(total, 'output')} scored here (segment {listed(names, 3)}). On this overlap it "
        "agrees with people better than it would on new text. Test it on other rows."
    ]
