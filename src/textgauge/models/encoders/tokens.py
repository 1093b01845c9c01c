"""An encoder's tokens, with their places in the text, and the windows that fit its limit."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.limits import USUAL_LIMIT, has_vocabulary, positions_of, stated_limit
from textgauge.models.runtime import load_config, load_tokenizer
from textgauge.text.encodable import encodable

Ids = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Tokens:
    """One text as the model reads it, with the special tokens that it adds at both ends."""

    ids: Ids
    #: tokens x 2: half-open offsets into the text. Empty for a special token, and for every token
    #: of the few tokenizers that keep no offsets. Tokens of one character share its span.
    spans: NDArray[np.int32]
    #: The tokens that come from the text.
    own: slice
    #: Whether the whole text is more than the model can read at once.
    too_long: bool

    @property
    def count(self) -> int:
        """How many tokens come from the text."""
        return int(self.own.stop - self.own.start)

    def windows(self, limit: int) -> list[tuple[Ids, slice]]:
        """Inputs within the limit, each with the positions whose vectors it supplies.

        Neighbours overlap, so that every token has an eighth of a window of context on each side.
        """
        if len(self.ids) <= limit:
            return [(self.ids, slice(0, len(self.ids)))]
        head, body, tail = np.split(self.ids, [self.own.start, self.own.stop])
        room = limit - len(head) - len(tail)
        margin, found, done = room // 8, [], 0
        while done < len(body):
            start = min(max(0, done - margin), len(body) - room)
            is_last = start + room == len(body)
            first = len(head) + done - start if done else 0
            done = len(body) if is_last else start + room - margin
            kept = slice(first, limit if is_last else len(head) + done - start)
            found.append((np.concatenate([head, body[start : start + room], tail]), kept))
        return found


class Vocabulary:
    """A model's tokenizer, and what its configuration says, without its weights."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        config = load_config(checkpoint)
        tokenizer = self._tokenizer = load_tokenizer(checkpoint)
        self._lock = threading.Lock()
        if not has_vocabulary(tokenizer):
            raise InputError(
                f"The model {checkpoint.name} has no tokenizer files. Save its tokenizer in "
                f"{checkpoint.folder} with save_pretrained."
            )
        self.model_type: str = config.model_type
        #: How many layers the whole model has.
        self.depth: int = getattr(config, "num_hidden_layers", 0)
        if not self.depth:
            raise InputError(
                f"The model {checkpoint.name} is not a text encoder. Choose one such as "
                "roberta-base."
            )
        limits = stated_limit(tokenizer), positions_of(config)
        #: The most tokens that the model reads at once, special ones included.
        self.limit = min(filter(None, limits), default=USUAL_LIMIT)
        self.padding: int = tokenizer.pad_token_id or 0
        #: The id of the unknown token, or -1.
        self.unknown: int = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        #: The ids of [CLS] and [SEP], where the model has them.
        self.boundaries = [
            i for i in (tokenizer.cls_token_id, tokenizer.sep_token_id) if i is not None
        ]
        # These spell a word with the space before it, so the first word needs one too.
        self._lead = " " if self.model_type in ("roberta", "gpt2") else ""

    def pieces(self, ids: Ids) -> list[str]:
        """The tokens as the vocabulary spells them, such as '##ing'."""
        return list(self._tokenizer.convert_ids_to_tokens(ids.tolist()))

    def split(self, texts: Sequence[str], *, cut: bool) -> list[Tokens]:
        """Space around a text is ignored. With `cut`, so are the tokens beyond the limit."""
        if not texts:
            return []
        bare = [encodable(text.strip()) for text in texts]
        with self._lock:
            found = self._tokenizer(
                [text and self._lead + text for text in bare],
                return_offsets_mapping=self._tokenizer.is_fast,
                return_special_tokens_mask=True,
                return_attention_mask=False,
                verbose=False,
            )
        places = found.get("offset_mapping") or [[(0, 0)] * len(ids) for ids in found["input_ids"]]
        columns = zip(texts, found["input_ids"], places, found["special_tokens_mask"], strict=True)
        return [self._tokens(*row, cut=cut) for row in columns]

    def _tokens(
        self, text: str, numbers: list[int], places: Any, added: list[int], *, cut: bool
    ) -> Tokens:
        ids = np.array(numbers, dtype=np.int32)
        own = np.flatnonzero(np.array(added) == 0)
        start, stop = (int(own[0]), int(own[-1]) + 1) if own.size else (0, 0)
        spans = np.zeros((len(ids), 2), dtype=np.int32)
        if own.size:
            indent = len(text) - len(text.lstrip())
            spans[start:stop] = indent + (np.array(places[start:stop]) - len(self._lead)).clip(0)
        excess = len(ids) - self.limit
        if cut and excess > 0:
            lost = slice(stop - excess, stop)
            ids, spans, stop = np.delete(ids, lost), np.delete(spans, lost, axis=0), lost.start
        return Tokens(ids, spans, slice(start, stop), excess > 0)


vocabulary_of = lru_cache(maxsize=8)(Vocabulary)
