"""Contextual token vectors from any Hugging Face encoder, each computed once."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal
from weakref import WeakSet

import numpy as np

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.encoders.network import Vectors, network_of
from textgauge.models.encoders.store import OnDisk, Recent
from textgauge.models.encoders.tokens import Ids, Tokens, Vocabulary, vocabulary_of
from textgauge.models.runtime import Runtime, inference

Overflow = Literal["cut", "window"]

#: Shared by every encoder of the process.
RECENT: Final = Recent(512 << 20)

# These add nothing after their last layer, so a deeper pass holds what a shallower one would give.
_PLAIN_STACKS: Final = frozenset(
    ("bart", "bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta")
)
_ALIVE: Final["WeakSet[Encoder]"] = WeakSet()


@dataclass(frozen=True, eq=False)
class Encoded:
    tokens: Tokens
    #: For each of the encoder's layers, tokens x dimensions. Read-only, and not of unit length.
    layers: tuple[Vectors, ...]

    @property
    def vectors(self) -> Vectors:
        """Those of the last layer that was asked for."""
        return self.layers[-1]


class Encoder:
    """Some layers of one model. Layer 0 is the embeddings, and -1 the last.

    It is cheap to make, since weights and vectors are shared. Encoders of one model that are alive
    together, as those of the metrics of one run are, get all their layers from one pass.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        runtime: Runtime,
        layers: Iterable[int] = (-1,),
        *,
        overflow: Overflow = "cut",
        cache: bool = False,
    ) -> None:
        self.checkpoint, self.runtime, self.overflow = checkpoint, runtime, overflow
        self.layers = tuple(map(self._layer, layers))
        self._disk = OnDisk() if cache else None
        _ALIVE.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self.layers, self.overflow, self._disk is not None
        return _arrived, (self.checkpoint, self.runtime, *settings)

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.checkpoint)

    def split(self, texts: Sequence[str]) -> list[Tokens]:
        """The tokens that `encode` would give. It loads no weights."""
        return self.vocabulary.split(texts, cut=self.overflow == "cut")

    def encode(self, texts: Sequence[str], threads: int) -> list[Encoded]:
        """All the vectors are held at once, so a caller gives a chunk of texts at a time."""
        distinct = list(dict.fromkeys(texts))
        tokens = self.split(distinct)
        windows = [own.windows(self.vocabulary.limit) for own in tokens]
        vectors = self._vectors([ids for own in windows for ids, _ in own], threads)

        def joined(parts: list[tuple[Ids, slice]], layer: int) -> Vectors:
            rows = [vectors[self._key(ids, layer)][kept] for ids, kept in parts]
            return rows[0] if len(rows) == 1 else np.concatenate(rows)

        found = {
            text: Encoded(own, tuple(joined(parts, layer) for layer in self.layers))
            for text, own, parts in zip(distinct, tokens, windows, strict=True)
        }
        return [found[text] for text in texts]

    def warnings(self) -> list[str]:
        if self._disk is None or self._disk.failure is None:
            return []
        return [
            f"The cache {self._disk.path} could not be used ({self._disk.failure}), which costs "
            "time but changes no score. Delete it, or set TEXTGAUGE_CACHE to another folder."
        ]

    def _layer(self, layer: int) -> int:
        depth = self.vocabulary.depth
        if not -depth - 1 <= layer <= depth:
            raise InputError(
                f"The model {self.checkpoint.name} has no layer {layer}. Give one from 0 (its "
                f"embeddings) to {depth}."
            )
        return layer % (depth + 1)

    def _key(self, ids: Ids, layer: int) -> bytes:
        runtime = self.runtime
        setting = f"{self.checkpoint.revision} {runtime.device} {runtime.precision} {layer} "
        return hashlib.sha256(setting.encode() + ids.astype("<i4").tobytes()).digest()

    def _vectors(self, inputs: list[Ids], threads: int) -> dict[bytes, Vectors]:
        wanted = {self._key(ids, layer): ids for ids in inputs for layer in self.layers}
        stored = self._disk.read(wanted) if self._disk else {}
        found = stored | RECENT.read(wanted)
        lacking = {ids.tobytes(): ids for key, ids in wanted.items() if key not in found}
        if lacking:
            found = self._compute(list(lacking.values()), threads) | found
        RECENT.write(found)
        if self._disk and len(stored) < len(wanted):
            self._disk.write({key: found[key] for key in wanted if key not in stored})
        return found

    def _compute(self, inputs: list[Ids], threads: int) -> dict[bytes, Vectors]:
        # A model without special tokens has nothing to read in an empty text.
        readable = [ids if ids.size else np.array([self.vocabulary.padding]) for ids in inputs]
        found = {}
        for layers in self._passes():
            network = network_of(self.checkpoint, self.runtime, max(1, *layers))

            def run(batch: Sequence[int]) -> list[list[Vectors]]:
                return network.run([readable[i] for i in batch], layers)  # noqa: B023 (run at once)

            with inference(threads):
                states = in_batches(list(map(len, readable)), BUDGETS[self.runtime.device], run)
            for ids, own in zip(inputs, states, strict=True):
                for layer, vectors in zip(layers, own, strict=True):
                    found[self._key(ids, layer)] = vectors[: len(ids)]
        return found

    def _passes(self) -> list[list[int]]:
        """The layers to take from each pass through the model."""
        if self.vocabulary.model_type not in _PLAIN_STACKS:
            return [[layer] for layer in self.layers]
        same = (self.checkpoint, self.runtime)
        peers = [peer for peer in list(_ALIVE) if (peer.checkpoint, peer.runtime) == same]
        return [sorted({layer for peer in (self, *peers) for layer in peer.layers})]


def _arrived(
    checkpoint: Checkpoint, runtime: Runtime, layers: Iterable[int], overflow: Overflow, cache: bool
) -> Encoder:
    """Made anew in another process, to use that one's cache and share passes with its peers."""
    return Encoder(checkpoint, runtime, layers, overflow=overflow, cache=cache)
