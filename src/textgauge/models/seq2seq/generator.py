"""A trained network as `generate` uses it, and its folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Final, Self

import torch
from torch import Tensor

from textgauge.decoding.problem import Problem, Step
from textgauge.errors import InputError, quoted
from textgauge.io.files import read_bytes
from textgauge.models.folder import ModelFolder
from textgauge.models.seq2seq.network import Network, State
from textgauge.models.seq2seq.prototypes import Prototypes
from textgauge.models.seq2seq.shape import Shape
from textgauge.models.seq2seq.tokens import (
    LONGEST,
    Input,
    Source,
    as_input,
    join,
    kind_of,
    linearise,
    split,
)
from textgauge.models.seq2seq.vocabulary import END, UNKNOWN, Numbered, Vocabulary

_PROTOTYPES: Final = "prototypes.json"


@dataclass(frozen=True, kw_only=True)
class Seq2Seq:
    network: Network
    vocabulary: Vocabulary
    prototypes: Prototypes | None
    #: A little more than its longest training output.
    default_limit: int
    #: The kinds of input that it was trained on: "text", "table" or both.
    reads: Sequence[str]
    revision: str = ""
    #: The first case met of each thing that deserves a warning.
    _noted: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        """On the CPU, in evaluation mode."""
        config = folder.config
        try:
            vocabulary = Vocabulary(config["words"], config["writable"])
            with torch.random.fork_rng(devices=[]):
                network = Network(Shape(**config["shape"]), vocabulary)
            network.load_state_dict({k: torch.tensor(own) for k, own in folder.arrays().items()})
            return cls(
                network=network.eval(),
                vocabulary=vocabulary,
                prototypes=_prototypes(folder),
                default_limit=config["limit"],
                reads=config["reads"],
                revision=folder.revision,
            )
        except (KeyError, TypeError, RuntimeError, json.JSONDecodeError) as error:
            raise folder.damaged("its files do not fit its config") from error

    @property
    def warnings(self) -> list[str]:
        return list(self._noted.values())

    def config(self) -> dict[str, Any]:
        return {
            "shape": asdict(self.network.shape),
            "limit": self.default_limit,
            "reads": self.reads,
            "writable": self.vocabulary.writable,
            "words": self.vocabulary.words,
        }

    def write_prototypes(self, folder: Path) -> None:
        if (own := self.prototypes) is not None:
            stored = {"sources": own.sources, "outputs": own.outputs}
            (folder / _PROTOTYPES).write_text(json.dumps(stored), encoding="ascii")

    def prepare(self, source: Input) -> Source:
        given = as_input(source) if "table" in self.reads else source
        own, kind = linearise(given), kind_of(given)
        if kind not in self.reads and len(own.words) > 2:  # a blank input is of either kind
            raise InputError(
                f"this is a {kind}, and the model was trained on {self.reads[0]}s. Give inputs "
                "like its own, or name their field. name[X], area[Y] counts as a table."
            )
        if len(own.words) > LONGEST:
            raise InputError(
                f"it has {len(own.words):,} tokens, and the model reads at most {LONGEST:,}. "
                "Shorten it."
            )
        named = own.roles[:-1] if kind == "table" else ()
        if new := [role[1:-1] for role in named if role not in self.vocabulary.numbers]:
            self._noted.setdefault(
                "attribute",
                f"The inputs have attributes that the model does not know, first {quoted(new[0])}. "
                "It can only guess at what they mean.",
            )
        return own if self.prototypes is None else self.prototypes.extend(own)

    def length(self, prepared: Source) -> int:
        return len(prepared.words)

    def room(self, prepared: Source) -> None:
        """Neither kind of decoder has a last position."""

    def problem(self, batch: Sequence[Source], limit: int, *, attention: bool = False) -> Problem:
        if attention and not self.network.shape.attention:
            raise InputError(
                "The coverage penalty needs attention, and this model was trained with "
                "--no-attention. Leave the penalty out."
            )
        with torch.no_grad():
            state = self.network.encode([self.vocabulary.read(source) for source in batch])

        def step(tokens: Tensor, before: State) -> Step:
            found, after = self.network(before, tokens[:, None])
            weights = found.attention[:, 0] if attention else None
            return Step(found.everything()[:, 0], after, weights)

        memory = state.memory
        first = torch.full_like(memory.words[:, 0], END)
        return Problem(
            step=step,
            state=state,
            first=first,
            ends=(END,),
            banned=(UNKNOWN,),
            limit=limit,
            source_mask=memory.real,
        )

    def outputs(self, target: Sequence[str], source: Source, numbered: Numbered) -> list[int]:
        """Those that spell a target and end it."""
        copy = self.network.shape.copy
        copies = dict(zip(source.words, numbered.copies, strict=True)) if copy else {}
        return [*(copies.get(word) or self.vocabulary.written(word) for word in target), END]

    def tokens(self, prepared: Source, text: str) -> list[int]:
        words = split(text)
        found = self.outputs(words, prepared, self.vocabulary.read(prepared))[:-1]
        if UNKNOWN in found:
            self._noted.setdefault(
                "word",
                "The references have words that the model cannot write, first "
                f"{quoted(join([words[found.index(UNKNOWN)]]))}. Each got the probability of all "
                "such words together, so its reference's log-probability is too high.",
            )
        return found

    def text(self, prepared: Source, tokens: Sequence[int]) -> str:
        return self.vocabulary.text(tokens, prepared)


def _prototypes(folder: ModelFolder) -> Prototypes | None:
    if _PROTOTYPES not in folder.files:
        return None
    stored = json.loads(read_bytes(folder.path / _PROTOTYPES))
    sources = [Source(tuple(words), tuple(roles)) for words, roles in stored["sources"]]
    return Prototypes(sources, stored["outputs"])
