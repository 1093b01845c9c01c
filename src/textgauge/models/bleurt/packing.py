"""Packs a reference and a candidate into one input, as the original BLEURT does."""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from textgauge.errors import InputError, import_extra
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.limits import has_vocabulary
from textgauge.models.runtime import load_tokenizer, loading, neural
from textgauge.text.encodable import encodable

SENTENCEPIECE_FILE: Final = "spm.model"

#: In a template, these stand for the two texts.
_REFERENCE, _CANDIDATE = -1, -2


@dataclass(frozen=True, slots=True)
class Packed:
    ids: list[int]
    types: list[int]
    #: Whether either text lost pieces.
    cut: bool
    #: Whether most of the pieces of either text are unknown to the model.
    unknown: bool
    #: Whether the candidate has no pieces.
    empty: bool


def kept_lengths(reference: int, candidate: int, room: int) -> tuple[int, int]:
    """What is left once pieces have come off the longer text, and off the candidate on a tie.

    >>> kept_lengths(9, 9, 7), kept_lengths(2, 9, 7), kept_lengths(9, 2, 7)
    ((4, 3), (2, 5), (5, 2))
    """
    first = min(reference, max(room - candidate, (room + 1) // 2))
    return first, min(candidate, room - first)


class Packer:
    """`[CLS] reference [SEP] candidate [SEP]`, or whatever the encoder uses in place of those."""

    def __init__(
        self, checkpoint: Checkpoint, limit: int, *, sentencepiece: bool, typed: bool
    ) -> None:
        """`typed` is whether the model tells the two texts apart by an embedding for each."""
        self._typed = typed
        #: The most pieces in a pair, with the special ones.
        self.limit = limit
        self._lock = threading.Lock()
        self._splitter = (_SentencePiece if sentencepiece else _Tokenizer)(checkpoint)
        self._room = limit - len(self._splitter.template) + 2

    def pack(self, pairs: Sequence[tuple[str, str]]) -> list[Packed]:
        """Each pair is (reference, candidate)."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        if not texts:
            return []
        with self._lock:
            found = self._splitter.split([encodable(text.strip()) for text in texts])
        pieces = dict(zip(texts, found, strict=True))
        return [self._joined(pieces[first], pieces[second]) for first, second in pairs]

    def _joined(self, reference: list[int], candidate: list[int]) -> Packed:
        first, second = kept_lengths(len(reference), len(candidate), self._room)
        texts = {_REFERENCE: reference[:first], _CANDIDATE: candidate[:second]}
        ids: list[int] = []
        types: list[int] = []
        for token, kind in self._splitter.template:
            ids += texts.get(token, [token])
            types += [kind] * (len(ids) - len(types))
        unknown = any(2 * own.count(self._splitter.unknown) > len(own) for own in texts.values())
        cut = len(reference) + len(candidate) > self._room
        return Packed(ids, types, cut, unknown, not candidate)

    def tensors(self, batch: Sequence[Packed], device: Any) -> dict[str, Any]:
        """The model's arguments."""
        width = max(len(one.ids) for one in batch)

        def padded(rows: list[list[int]], pad: int) -> Any:
            filled = [row + [pad] * (width - len(row)) for row in rows]
            return neural("torch").tensor(filled, device=device)

        inputs = {
            "input_ids": padded([one.ids for one in batch], self._splitter.padding),
            "attention_mask": padded([[1] * len(one.ids) for one in batch], 0),
        }
        if self._typed:
            inputs["token_type_ids"] = padded([one.types for one in batch], 0)
        return inputs

    def save(self, folder: Path) -> None:
        self._splitter.save(folder)


class _SentencePiece:
    """BLEURT-20's. transformers' conversions of such a file normalise text in their own ways."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        library = import_extra("sentencepiece", extra="neural", purpose="BLEURT-20")
        self._file = checkpoint.folder / SENTENCEPIECE_FILE
        with loading(checkpoint):
            self._processor = library.SentencePieceProcessor(model_file=str(self._file))
        self.unknown: int = self._processor.unk_id()
        self.padding = 0
        start, end = map(self._processor.piece_to_id, ("[CLS]", "[SEP]"))
        if self.unknown in (start, end):
            raise InputError(
                f"{self._file} has no [CLS] or no [SEP], so it is not BLEURT's vocabulary. "
                "Download the model again."
            )
        self.template = [(start, 0), (_REFERENCE, 0), (end, 0), (_CANDIDATE, 1), (end, 1)]

    def split(self, texts: list[str]) -> list[list[int]]:
        return list(self._processor.encode(texts, num_threads=1))

    def save(self, folder: Path) -> None:
        shutil.copyfile(self._file, folder / SENTENCEPIECE_FILE)


class _Tokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        # A text that spells out "[SEP]" must not become two.
        tokenizer = self._tokenizer = load_tokenizer(checkpoint, split_special_tokens=True)
        if not (has_vocabulary(tokenizer) and tokenizer.is_fast):
            raise InputError(
                f"The model {checkpoint.name} has no tokenizer files that can be used. Save its "
                f"tokenizer in {checkpoint.folder} with save_pretrained."
            )
        self.unknown: int = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self.padding: int = tokenizer.pad_token_id or 0
        sample = tokenizer("a", "a", return_token_type_ids=True)
        ids, types = sample["input_ids"], sample["token_type_ids"]
        self.template: list[tuple[int, int]] = []
        for token, kind, side in zip(ids, types, sample.sequence_ids(), strict=True):
            entry = (token if side is None else (_REFERENCE, _CANDIDATE)[side], kind)
            if side is None or entry not in self.template:
                self.template.append(entry)

    def split(self, texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
