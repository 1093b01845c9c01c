"""The probability that a left-to-right language model gives to each token of a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.runtime import Runtime, inference, load_model, load_tokenizer, neural
from textgauge.text.encodable import encodable

#: The most logits to hold at once: 32 MB.
_LOGITS: Final = 1 << 23


@dataclass(frozen=True)
class Likelihood:
    """The tokens of one text that were scored."""

    #: Natural logarithms, one a token.
    logprobs: NDArray[np.float64]
    #: Each token's half-open offsets in the text. The end token has an empty span.
    spans: Sequence[tuple[int, int]]
    #: How many of the text's characters those tokens cover.
    characters: int
    #: How many of them are the tokeniser's token for what it does not know.
    unknown: int
    #: Whether the text and its prompt were too long for one window.
    overflows: bool

    @property
    def total(self) -> float:
        return float(self.logprobs.sum())


class _Window(NamedTuple):
    ids: tuple[int, ...]
    #: How many tokens at its end are scored. The rest are only read.
    scored: int


class CausalModel:
    """Every window opens with the start token, so a text's first token is scored like the rest."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._device = runtime.device
        self._tokenizer = tokenizer = load_tokenizer(checkpoint)
        model = load_model(checkpoint, "AutoModelForCausalLM").eval()
        config = model.config.get_text_config()
        marks = tokenizer.bos_token_id, tokenizer.eos_token_id
        start = next((mark for mark in marks if mark is not None), None)
        looks_back, self._plain_head = _examine(model, start or 0)
        if not looks_back:
            raise InputError(
                f"The model {checkpoint.name} sees the tokens that it is to predict, as a masked "
                "model does. Choose a causal language model, such as distilbert/distilgpt2."
            )
        if (
            start is None
            or not tokenizer.is_fast
            or len(tokenizer) <= len(tokenizer.all_special_ids)
        ):
            raise InputError(
                f"The model {checkpoint.name} lacks a tokenizer.json with a start or end token. "
                "Save its tokeniser beside it, or choose another model."
            )
        self._start: int = start
        self._end: int = start if marks[1] is None else marks[1]
        self._unknown = None if tokenizer.unk_token_id in marks else tokenizer.unk_token_id
        self._vocabulary: int = config.vocab_size
        #: The most tokens that it can read at once, if it has a limit.
        self.limit: int | None = getattr(config, "max_position_embeddings", None)
        self._model = runtime.place(model)

    def width(self, window: int) -> int:
        """The window that is used when this one is asked for."""
        return min(window, self.limit) if self.limit and self.limit > 0 else window

    def likelihoods(
        self,
        texts: Sequence[str],
        prompts: Sequence[str] | None = None,
        *,
        window: int = 1024,
        cut: bool = False,
        end: bool = False,
        threads: int = 1,
    ) -> list[Likelihood]:
        """Each text after its prompt, which is tokenised apart and is not scored.

        A long text is read in windows that advance by half their width; with `cut`, only as many
        of its tokens are scored as fill one window. `end` also scores the end token.
        """
        width = self.width(window)
        asked = list(zip(texts, [""] * len(texts) if prompts is None else prompts, strict=True))
        tokens = {text: self._tokens(text) for text in {text for pair in asked for text in pair}}
        plans = {}
        for text, prompt in dict.fromkeys(asked):
            (ids, spans), before = tokens[text], tokens[prompt][0]
            if end:
                ids, spans = [*ids, self._end], [*spans, (len(text), len(text))]
            overflows, characters = 1 + len(before) + len(ids) > width, len(text)
            if cut and len(ids) >= width:
                ids, spans = ids[: width - 1], spans[: width - 1]
                characters = spans[-1][1]
            windows = list(_windows(self._start, before, ids, width))
            unknown = sum(token == self._unknown for token in ids)
            plans[text, prompt] = windows, (spans, characters, unknown, overflows)

        distinct = list(dict.fromkeys(w for windows, _ in plans.values() for w in windows))
        budget = BUDGETS[self._device]
        if not self._plain_head:
            budget = min(budget, _LOGITS // self._vocabulary)
        with inference(threads):
            found = in_batches(
                [len(w.ids) for w in distinct],
                budget,
                lambda batch: self._run([distinct[i] for i in batch]),
            )
        known = dict(zip(distinct, found, strict=True))
        return [
            Likelihood(np.concatenate([np.empty(0), *(known[w] for w in windows)]), *facts)
            for windows, facts in map(plans.__getitem__, asked)
        ]

    def _tokens(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        found = self._tokenizer(
            encodable(text),
            add_special_tokens=False,
            split_special_tokens=True,  # in a text, <|endoftext|> is only text
            return_offsets_mapping=True,
            verbose=False,
        )
        return found["input_ids"], found["offset_mapping"]

    def _run(self, windows: Sequence[_Window]) -> list[NDArray[np.float64]]:
        torch = neural("torch")
        longest = max(len(w.ids) for w in windows)
        padded = [w.ids + (self._start,) * (longest - len(w.ids)) for w in windows]
        ids = torch.tensor(padded, device=self._device)
        wanted = torch.zeros(len(windows), longest - 1, dtype=torch.bool, device=self._device)
        for row, w in zip(wanted, windows, strict=True):
            row[len(w.ids) - 1 - w.scored : len(w.ids) - 1] = True
        # The padding follows every real token, so none of them sees it.
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "use_cache": False}
        if self._plain_head:
            states, head = self._model.base_model(**inputs)[0], self._model.get_output_embeddings()
        else:
            states, head = self._model(**inputs).logits, torch.nn.Identity()
        step = max(1, _LOGITS // self._vocabulary)
        slices = states[:, :-1][wanted].split(step), ids[:, 1:][wanted].split(step)
        losses = [
            torch.nn.functional.cross_entropy(head(some).float(), targets, reduction="none")
            for some, targets in zip(*slices, strict=True)
        ]
        logprobs = -torch.cat(losses).cpu().numpy().astype(np.float64)
        if not np.isfinite(logprobs).all():
            raise InputError(
                "The language model gave a probability that is not a number. Use precision=float32."
            )
        return np.split(logprobs, np.cumsum([w.scored for w in windows])[:-1])


def _examine(model: Any, start: int) -> tuple[bool, bool]:
    """Whether it is blind to later tokens, and whether its logits are just its last layer's output.

    If they are, they can be computed a few tokens at a time. Some models scale or cap them.
    """
    torch = neural("torch")
    ids = torch.tensor([[start, 5, 6], [start, 5, 7]])
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "use_cache": False}
    with inference(1):
        logits, head = model(**inputs).logits, model.get_output_embeddings()
        looks_back = torch.allclose(logits[0, :2], logits[1, :2], rtol=1e-4, atol=1e-4)
        states = model.base_model(**inputs)[0]
        fits = states.shape[-1] == getattr(head, "in_features", None)
        return looks_back, fits and torch.equal(head(states), logits)


def _windows(start: int, prompt: list[int], ids: list[int], width: int) -> Iterator[_Window]:
    """Windows that score each of `ids` once.

    >>> [tuple(window) for window in _windows(0, [9], [1, 2, 3, 4, 5], 4)]
    [((0, 9, 1, 2), 2), ((0, 2, 3, 4), 2), ((0, 3, 4, 5), 1)]
    """
    whole, done, room = prompt + ids, len(prompt), width - 1
    while done < len(whole):
        stop = min(len(whole), max(room, done + width // 2))
        yield _Window((start, *whole[max(0, stop - room) : stop]), stop - done)
        done = stop


@lru_cache(maxsize=2)
def causal_model(checkpoint: Checkpoint, runtime: Runtime) -> CausalModel:
    return CausalModel(checkpoint, runtime)
