"""Runs a model over its inputs in batches, and keeps each input's result as it is finished."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, replace
from typing import TYPE_CHECKING, Any, Final

from textgauge.corpus import References
from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, counted, listed
from textgauge.generation.base import Decoder
from textgauge.generation.loading import load_generator
from textgauge.generation.settings import Settings
from textgauge.io.finished import FinishedChunks, resume_limit
from textgauge.io.generations import Output
from textgauge.io.prompts import Prompts
from textgauge.models.batches import in_batches
from textgauge.models.runtime import Runtime, inference
from textgauge.threads import thread_count

if TYPE_CHECKING:
    from textgauge.decoding.problem import Hypothesis

Outputs = tuple[Output, ...]

#: Raised by any change that moves an output, so that no earlier one is resumed.
_VERSION: Final = 1
#: Sequences in one batch, unless the user sets its size.
_ROWS: Final = 64


class Writer:
    """A model with its inputs, all of which it has accepted."""

    def __init__(self, model: str, prompts: Prompts, settings: Settings) -> None:
        runtime = Runtime.choose(settings.device, settings.precision)
        self._generator = load_generator(model, runtime, chat=settings.chat)
        self._name, self._prompts, self._settings = model, prompts, settings
        self.limit: int = settings.max_new_tokens or self._generator.default_limit
        self._recipe = {
            "revision": self._generator.revision,
            "max_new_tokens": self.limit,
            "prefix": settings.prefix,
            **asdict(runtime),
        }
        self._prepared = self._prepare_all()
        self.warnings = [*prompts.warnings, *self._generator.warnings, *_blank(prompts)]
        self._has_resumed = False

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
        if decoder.min_tokens > self.limit:
            raise InputError(
                f"The option min_tokens of {decoder.name} is {decoder.min_tokens}, above the limit "
                f"of {self.limit} new tokens. Lower it, or raise --max-new-tokens."
            )

    def outputs(self, decoder: Decoder) -> list[Outputs]:
        """Each input's, best first."""
        sources = self._prompts.sources
        seeds = _seeds(sources, self._settings.seed) if decoder.is_random else [0] * len(sources)

        def work(batch: Sequence[int]) -> list[list[Output]]:
            return self._search(
                decoder, [self._prepared[i] for i in batch], [seeds[i] for i in batch]
            )

        return self._resumed(decoder.signature, seeds, decoder.rows, work)

    def _search(self, decoder: Decoder, batch: list[Any], seeds: list[int]) -> list[list[Output]]:
        found: list[list[Output]] = [[] for _ in batch]
        for number, part in enumerate(decoder.passes()):
            problem = self._generator.problem(batch, self.limit, attention=part.needs_attention)
            drawn = part.search(problem, [seed + number for seed in seeds])
            for prepared, own, hypotheses in zip(batch, found, drawn, strict=True):
                for one in hypotheses:
                    tokens = one.tokens[:-1] if one.tokens[-1] in problem.ends else one.tokens
                    own.append(_output(self._generator.text(prepared, tokens), one))
        if decoder.is_random:
            return [sorted(own, key=lambda output: -output.logprob) for own in found]
        return found

    def rated(self, references: References) -> list[Outputs]:
        """Each input's references, with the log-probabilities that they would have as outputs."""
        from textgauge.decoding.forcing import follow_given

        tokens = [[self._tokens(i, text) for text in own] for i, own in enumerate(references)]
        self.warnings += [own for own in self._generator.warnings if own not in self.warnings]

        def work(batch: Sequence[int]) -> list[list[Output]]:
            prepared = [self._prepared[i] for i in batch]
            problem = self._generator.problem(prepared, self.limit, attention=False)
            # As an output has no end token once it fills the limit, neither has a reference.
            given = [
                [[*own, *problem.ends[: len(own) < self.limit]] for own in tokens[i]] for i in batch
            ]
            opening = {0: problem.forced[0]} if 0 in problem.forced else {}
            found = follow_given(replace(problem, forced=opening), given)
            pairs = zip(batch, found, strict=True)
            return [list(map(_output, references[i], own)) for i, own in pairs]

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
        self,
        task: str,
        details: Sequence[object],
        rows: int,
        work: Callable[[Sequence[int]], list[list[Output]]],
    ) -> list[Outputs]:
        """The result of `work` for each input, unless one is kept for the same input and detail."""
        chunks = FinishedChunks("generate", [_VERSION, task, self._recipe])
        keys = list(map(chunks.key, zip(self._prompts.sources, details, strict=True)))
        done = {key: json.loads(kept[0]) for key in set(keys) if (kept := chunks.read(key))}
        if done and not self._has_resumed:
            self._has_resumed = True
            chunks.announce("Generation")
        waiting = list({key: i for i, key in enumerate(keys) if key not in done}.values())
        waiting.sort(key=lambda i: -self._generator.length(self._prepared[i]))

        def run(places: Sequence[int]) -> Sequence[int]:
            batch = [waiting[place] for place in places]
            for i, outputs in zip(batch, work(batch), strict=True):
                done[keys[i]] = list(map(astuple, outputs))
                chunks.write(keys[i], [json.dumps(done[keys[i]]).encode()])
            advance(len(batch))
            return places

        threads = thread_count(self._settings.threads)
        size = self._settings.batch_size or max(1, _ROWS // rows)
        longest = max(map(self._generator.length, self._prepared)) + self.limit
        try:
            with inference(threads), progress_bar("Generating", len(waiting)) as advance:
                # All count as the longest, so a batch has `size` inputs until memory runs out.
                in_batches([longest] * len(waiting), size * longest, run)
        except KeyboardInterrupt:
            if done and resume_limit() and not chunks.warnings:
                kept_so_far = f"{sum(key in done for key in keys)} of {counted(len(keys), 'input')}"
                logging.getLogger("textgauge").info(
                    "Stopped after %s. The same command goes on from there.", kept_so_far
                )
            raise
        self.warnings += chunks.warnings
        return [tuple(Output(*fields) for fields in done[key]) for key in keys]

    def cut(self, outputs: Sequence[Outputs]) -> list[str]:
        """The warning, if one is due, of outputs that the model had not ended."""
        counts = [sum(not output.finished for output in own) for own in outputs]
        places = [place for place, n in zip(self._prompts.places, counts, strict=True) if n]
        return [
            f"{sum(counts)} of {counted(sum(map(len, outputs)), 'output')} reached the limit of "
            f"{counted(self.limit, 'new token')} and may be cut short, first at {first}. "
            "--max-new-tokens raises the limit."
            for first in places[:1]
        ]


def _output(text: str, hypothesis: "Hypothesis") -> Output:
    count = len(hypothesis.tokens)
    return Output(text, hypothesis.logprob, count, hypothesis.finished, hypothesis.weight)


def _seeds(sources: Sequence[object], seed: int) -> list[int]:
    """An input's seed depends on no other input, except that each repeat gets a new one."""
    met: Counter[object] = Counter()
    seeds = []
    for source in sources:
        met[source] += 1
        digest = hashlib.sha256(json.dumps([seed, source, met[source]]).encode()).digest()
        seeds.append(int.from_bytes(digest[:16]))
    return seeds


def _blank(prompts: Prompts) -> list[str]:
    pairs = zip(prompts.sources, prompts.places, strict=True)
    places = [place for source, place in pairs if isinstance(source, str) and not source.strip()]
    return [
        f"The model wrote from nothing for {counted(len(places), 'blank input')}, first at "
        f"{first}. Each keeps its place among the outputs."
        for first in places[:1]
    ]
