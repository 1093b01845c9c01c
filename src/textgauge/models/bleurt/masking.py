"""Replaces words of a text with those that a masked language model would put there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.encoders.tokens import vocabulary_of
from textgauge.models.runtime import Runtime, inference, load_model, load_tokenizer, neural

Span = tuple[int, int]

_WORD_STARTS: Final = ("Ġ", "▁")


@dataclass(frozen=True)
class _Beam:
    ids: list[int]
    logprob: float


class MaskFiller:
    """Each masked word becomes one token that starts a word. The rest of a text stays as typed."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        tokenizer = self._tokenizer = load_tokenizer(checkpoint, split_special_tokens=True)
        if tokenizer.mask_token_id is None or not tokenizer.is_fast:
            raise InputError(
                f"The model {checkpoint.name} has no mask token. Choose a masked language model, "
                "such as bert-base-cased."
            )
        self._limit = vocabulary_of(checkpoint).limit
        self._model = runtime.place(load_model(checkpoint, "AutoModelForMaskedLM"))
        self._device = runtime.device
        self._places: Any = None
        self._model.base_model.register_forward_hook(self._keep_places)
        self._barred = neural("torch").ones(self._model.config.vocab_size, dtype=bool)
        self._barred[_word_starts(tokenizer)] = False

    def _keep_places(self, _module: Any, _inputs: Any, output: Any) -> None:
        """The vocabulary's layer, a third of the work, is needed for one token of each text."""
        states = output.last_hidden_state
        output.last_hidden_state = states[range(len(states)), self._places][:, None]

    def words(self, text: str) -> list[Span]:
        """Where its words and punctuation marks are, as far as the model can read."""
        return [span for span, _ in self._words(text)[1]]

    def _words(self, text: str) -> tuple[list[int], list[tuple[Span, list[int]]]]:
        found = self._tokenizer(
            text, truncation=True, max_length=self._limit, return_offsets_mapping=True
        )
        tokens: dict[int, list[int]] = {}
        for place, word in enumerate(found.word_ids()):
            if word is not None:
                tokens.setdefault(word, []).append(place)
        offsets, words = found["offset_mapping"], []
        for own in tokens.values():
            start, end = offsets[own[0]][0], offsets[own[-1]][1]
            if word := text[start:end].lstrip():
                words.append(((end - len(word), end), own))
        return found["input_ids"], words

    def fill(
        self, texts: Sequence[str], masks: Sequence[Sequence[int]], beams: int, threads: int
    ) -> list[str]:
        """`masks[i]` are indices into `words(texts[i])`. They are filled from left to right."""
        mask = self._tokenizer.mask_token_id
        searches, places, spans = [], [], []
        for text, chosen in zip(texts, masks, strict=True):
            ids, words = self._words(text)
            picked = [words[k] for k in sorted(chosen)]
            firsts = {own[0] for _, own in picked}
            rest = {place for _, own in picked for place in own[1:]}
            kept = [place for place in range(len(ids)) if place not in rest]
            searches.append([_Beam([mask if p in firsts else ids[p] for p in kept], 0)])
            places.append([k for k, place in enumerate(kept) if place in firsts])
            spans.append([span for span, _ in picked])
        with inference(threads):
            for step in range(max(map(len, places), default=0)):
                going = {i: own[step] for i, own in enumerate(places) if step < len(own)}
                self._advance(searches, going, beams)
        return [
            _spliced(text, own, [self._tokenizer.decode(best.ids[p]).strip() for p in filled])
            for text, own, (best, *_), filled in zip(texts, spans, searches, places, strict=True)
        ]

    def _advance(self, searches: list[list[_Beam]], places: dict[int, int], width: int) -> None:
        """Fill one more mask in each of the searches that `places` names."""
        torch = neural("torch")
        rows = [(i, beam) for i in places for beam in searches[i]]
        lengths = [len(beam.ids) for _, beam in rows]

        def run(batch: Sequence[int]) -> list[Any]:
            ids = [{"input_ids": rows[k][1].ids} for k in batch]
            inputs = self._tokenizer.pad(ids, padding_side="right", return_tensors="pt")
            self._places = [places[rows[k][0]] for k in batch]
            logits = self._model(**inputs.to(self._device)).logits[:, 0].float().cpu()
            allowed = logits.log_softmax(-1).masked_fill(self._barred, -torch.inf)
            best = allowed.topk(min(width, int((~self._barred).sum())))
            return list(zip(best.indices.tolist(), best.values.tolist(), strict=True))

        grown: dict[int, list[_Beam]] = {i: [] for i in places}
        found = in_batches(lengths, BUDGETS[self._device], run)
        for (i, beam), (tokens, logprobs) in zip(rows, found, strict=True):
            before, after = beam.ids[: places[i]], beam.ids[places[i] + 1 :]
            for token, logprob in zip(tokens, logprobs, strict=True):
                grown[i].append(_Beam([*before, token, *after], beam.logprob + logprob))
        for i, candidates in grown.items():
            searches[i] = sorted(candidates, key=lambda beam: -beam.logprob)[:width]


def _word_starts(tokenizer: Any) -> list[int]:
    """WordPiece marks the tokens that continue a word, and the others those that start one."""
    vocabulary = tokenizer.get_vocab()
    marks_starts = (
        sum(token.startswith(_WORD_STARTS) for token in vocabulary) > len(vocabulary) / 10
    )
    special = set(tokenizer.all_special_ids)

    def starts(token: str) -> bool:
        if not marks_starts:
            return not token.startswith(("##", "[unused"))
        return (token.startswith(_WORD_STARTS) and len(token) > 1) or token in tuple(".,;:!?")

    return [i for token, i in vocabulary.items() if i not in special and starts(token)]


def _spliced(text: str, spans: Sequence[Span], words: Sequence[str]) -> str:
    """
    >>> _spliced("Rain, then sun.", [(4, 5), (11, 14)], ["and", "snow"])
    'Rain and then snow.'
    """
    for (start, end), word in reversed(list(zip(spans, words, strict=True))):
        left = " " * bool(re.fullmatch(r"(?a)\w\w", text[:start][-1:] + word[:1]))
        right = " " * bool(re.fullmatch(r"(?a)\w\w", word[-1:] + text[end:][:1]))
        text = text[:start] + left + word + right + text[end:]
    return text
