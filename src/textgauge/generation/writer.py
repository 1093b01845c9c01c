"""Runs a model over its inputs in batches."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, Final

from textgauge.corpus import References
from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, counted, listed
from textgauge.generation.base import Decoder
from textgauge.generation.cautions import blank_inputs, unknown_in_inputs
from textgauge.generation.loading import load_generator
from textgauge.generation.resuming import Keep, KeptOutputs
from textgauge.generation.settings import Settings
from textgauge.io.generations import Output, Outputs
from textgauge.io.prompts import Prompts
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.generator import Pretrained
from textgauge.models.runtime import Runtime, inference
from textgauge.run.notices import announce
from textgauge.threads import thread_count

if TYPE_CHECKING:
    from textgauge.decoding.problem import Hypothesis

#: Sequences in one batch, unless the user sets its size.
_ROWS: Final = 64
#: A step costs little more for many rows than for few, so a batch may exceed an encoder's.
_TIMES_THE_BUDGET: Final = 4

#: Takes some inputs' numbers, and gives the outputs of each.
_Work = Callable[[Sequence[int]], list[Outputs]]


class Writer:
    """A model with its inputs, all of which it has accepted."""

    def __init__(self, model: str, prompts: Prompts, settings: Settings) -> None:
        runtime = Runtime.choose(settings.device, settings.precision)
        self._generator = load_generator(model, runtime, chat=settings.chat)
        self._name, self._prompts, self._settings = model, prompts, settings
        self.limit: int = settings.max_new_tokens or self._generator.default_limit
        self._budget = _TIMES_THE_BUDGET * BUDGETS[runtime.device]
        self._recipe = {
            "revision": self._generator.revision,
            "max_new_tokens": self.limit,
            "prefix": settings.prefix,
            "device": runtime.device,
            "precision": runtime.precision,
        }
        self._kept = KeptOutputs(self._recipe)
        self._prepared = self._prepare_all()
        self._takes_padding, self._unknown = True, None
        if isinstance(self._generator, Pretrained):
            self._takes_padding = self._generator.takes_padding
            self._unknown = self._generator.unknown
        unread = [self._unknown is not None and self._unknown in own for own in self._prepared]
        about_inputs = [*blank_inputs(prompts), *unknown_in_inputs(prompts, unread)]
        # Now, since they may be a reason to stop a long run.
        self._warnings = announce([*prompts.warnings, *self._generator.warnings, *about_inputs])

    @property
    def warnings(self) -> list[str]:
        """They have been announced."""
        return [*self._warnings, *self._kept.warnings]

    def description(self) -> dict[str, Any]:
        """All that decides the outputs, besides the inputs and the decoder."""
        return {"model": self._name, **self._recipe, "seed": self._settings.seed}

    def _prepare_all(self) -> list[Any]:
        prepared, refused = [], {}
        for source, place in zip(self._prompts.sources, self._prompts.places, strict=True):
            try:
                prepared.append(self._prepare(source))
            except InputError as error:
                refused[place] = error
        if refused:
            first, *others = refused
            more = f" Also refused: {listed(others, 3)}." if others else ""
            raise InputError(f"{first}: {refused[first]}{more}")
        return prepared

    def _prepare(self, source: Any) -> Any:
        if prefix := self._settings.prefix:
            if not isinstance(source, str):
                raise InputError("this is a table, which takes no prefix. Leave --prefix out.")
            source = prefix + source
        prepared = self._generator.prepare(source)
        room = self._generator.room(prepared)
        if room is not None and room < self.limit:
            raise InputError(
                f"after its {counted(self._generator.length(prepared), 'token')}, the limit of "
                f"{self._name} leaves room for {room} more, not {self.limit}. Lower "
                "--max-new-tokens, or shorten the input."
            )
        return prepared

    def check(self, decoder: Decoder) -> None:
        """Refuse a decoder that this model or this limit rules out, before any long work."""
        if decoder.needs_attention:
            with inference(thread_count(self._settings.threads)):
                self._generator.problem(self._prepared[:1], self.limit, attention=True)
        if decoder.min_tokens > self.limit:
            raise InputError(
                f"The option min_tokens of {decoder.name} is {decoder.min_tokens}, above the limit "
                f"of {self.limit} new tokens. Lower it, or raise --max-new-tokens."
            )

    def outputs(self, decoder: Decoder) -> list[Outputs]:
        """Each input's, best first."""
        sources = self._prompts.sources
        seeds = _seeds(sources, self._settings.seed) if decoder.is_random else [0] * len(sources)

        def work(batch: Sequence[int]) -> list[Outputs]:
            return self._search(
                decoder, [self._prepared[i] for i in batch], [seeds[i] for i in batch]
            )

        return self._resumed(decoder.signature, seeds, decoder.rows, work)

    def _search(self, decoder: Decoder, batch: list[Any], seeds: list[int]) -> list[Outputs]:
        found: list[list[Output]] = [[] for _ in batch]
        for number, part in enumerate(decoder.passes()):
            problem = self._generator.problem(batch, self.limit, attention=part.needs_attention)
            drawn = part.search(problem, [seed + number for seed in seeds])
            for prepared, own, hypotheses in zip(batch, found, drawn, strict=True):
                for one in hypotheses:
                    tokens = one.tokens[:-1] if one.tokens[-1] in problem.ends else one.tokens
                    own.append(self._output(self._generator.text(prepared, tokens), one))
        if decoder.is_random:
            found = [sorted(own, key=lambda output: -output.logprob) for own in found]
        return list(map(tuple, found))

    def _output(self, text: str, found: "Hypothesis") -> Output:
        unknown = sum(token == self._unknown for token in found.tokens) or None
        return Output(text, found.logprob, len(found.tokens), found.finished, found.weight, unknown)

    def rated(self, references: References) -> list[Outputs]:
        """Each input's references, with the log-probabilities that they would have as outputs."""
        from textgauge.decoding.forcing import follow_given

        tokens = [[self._tokens(i, text) for text in own] for i, own in enumerate(references)]
        self._warnings += announce(w for w in self._generator.warnings if w not in self._warnings)

        def work(batch: Sequence[int]) -> list[Outputs]:
            prepared = [self._prepared[i] for i in batch]
            problem = self._generator.problem(prepared, self.limit, attention=False)
            # As an output has no end token once it fills the limit, neither has a reference.
            given = [
                [[*own, *problem.ends[: len(own) < self.limit]] for own in tokens[i]] for i in batch
            ]
            opening = {0: problem.forced[0]} if 0 in problem.forced else {}
            found = follow_given(replace(problem, forced=opening), given)
            pairs = zip(batch, found, strict=True)
            return [tuple(map(self._output, references[i], own)) for i, own in pairs]

        rows = max(1, sum(map(len, references)) // len(references))
        return self._resumed("references", [list(own) for own in references], rows, work)

    def _tokens(self, index: int, reference: str) -> list[int]:
        tokens = self._generator.tokens(self._prepared[index], reference)
        room = self._generator.room(self._prepared[index])
        if room is not None and len(tokens) > room:
            raise InputError(
                f"{self._prompts.places[index]}: a reference has {len(tokens)} tokens, and the "
                f"limit of {self._name} leaves room for {room}. Shorten it, or leave -r out."
            )
        return tokens

    def _resumed(
        self, task: str, details: Sequence[object], rows: int, work: _Work
    ) -> list[Outputs]:
        """The result of `work` for each input, unless one is kept for the same input and detail."""

        def finish(waiting: Sequence[int], keep: Keep) -> None:
            order = sorted(waiting, key=self._length, reverse=True)

            def run(places: Sequence[int]) -> Sequence[int]:
                for batch in self._paddable([order[place] for place in places]):
                    for i, outputs in zip(batch, work(batch), strict=True):
                        keep(i, outputs)
                    advance(len(batch))
                return places

            threads = thread_count(self._settings.threads)
            with inference(threads), progress_bar("Generating", len(order)) as advance:
                in_batches(*self._costs(order, rows), run)

        pairs = zip(self._prompts.sources, details, strict=True)
        return self._kept.completed(([task, *pair] for pair in pairs), finish)

    def _length(self, index: int) -> int:
        return self._generator.length(self._prepared[index])

    def _costs(self, inputs: Sequence[int], rows: int) -> tuple[list[int], int]:
        """What each input takes of a batch, and what a batch holds: long inputs go in fewer."""
        lengths = list(map(self._length, inputs))
        size = self._settings.batch_size or max(1, _ROWS // rows)
        least = max([1, *lengths]) if self._settings.batch_size else self._budget // size
        return [max(length, least) for length in lengths], size * least

    def _paddable(self, batch: list[int]) -> list[list[int]]:
        if self._takes_padding:
            return [batch]
        return [list(same) for _, same in groupby(batch, self._length)]


def _seeds(sources: Sequence[object], seed: int) -> list[int]:
    """An input's seed depends on no other input, except that each repeat gets a new one."""
    met: Counter[object] = Counter()
    seeds = []
    for source in sources:
        met[source] += 1
        digest = hashlib.sha256(json.dumps([seed, source, met[source]]).encode()).digest()
        seeds.append(int.from_bytes(digest[:16]))
    return seeds
