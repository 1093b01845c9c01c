"""The texts that `rerank` chooses among. Using them loads no reader of files."""

from collections.abc import Sequence
from typing import NamedTuple

from textgauge.corpus import Corpus


class Candidate(NamedTuple):
    text: str
    #: The system or file that it came from.
    origin: str | None = None
    #: As in `generations.Output`, where they are known.
    logprob: float | None = None
    weight: float | None = None


#: For each segment, at least one.
Groups = Sequence[Sequence[Candidate]]


class Candidates(NamedTuple):
    #: Ids, sources, tables and the like. Its one system only gives it its length.
    segments: Corpus
    groups: Groups
    pseudo_references: Groups | None = None
    #: The field that the ids came from.
    key: str | None = None
