"""Pyramid scores: Lite, modified and original."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, Literal, NamedTuple, Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, check_together
from textgauge.explanation import Explanation
from textgauge.io.files import digest
from textgauge.metrics.base import Array, Details, Metric, ratio
from textgauge.metrics.neural import device_option, precision_option, unknown_warning
from textgauge.metrics.options import option
from textgauge.metrics.pyramid import checks
from textgauge.metrics.pyramid.extraction import extract_units
from textgauge.metrics.pyramid.presence import Presence, by_logits, by_votes
from textgauge.metrics.semantic.parsed import length_warnings
from textgauge.models.checkpoints import locate
from textgauge.models.entailment import DEFAULT_MODEL, EntailmentModel, Overflow, entailment_model
from textgauge.models.runtime import Device, Precision, Runtime
from textgauge.models.syntax.parsing import DEFAULT_PARSER, find_parser, parse_texts
from textgauge.text.english import looks_english

_SCORE, _SEGMENTS, _UNITS, _FOUND, _LONG, _CUT_UNIT, _UNKNOWN = range(7)
_OF_THE_MODEL: Final = ("model", "device", "precision", "overflow")


class Judged(NamedTuple):
    """One output's units, and how far it holds each, from 0 to 1."""

    units: Sequence[str]
    weights: Array
    presence: Array
    long_output: bool = False
    cut_unit: bool = False
    unknown: bool = False


@dataclass(frozen=True, kw_only=True)
class Pyramid(Metric):
    """The weighted share of content units that the output holds, as people or a model judge.

    Nenkova and Passonneau 2004; Shapira et al. 2019; Zhang and Bansal 2021. It is the mean of the
    segments' scores. Options that are left unset follow from the inputs, and the signature of a
    result says how.
    """

    also_reads = ("units", "unit_weights")
    chunk_characters = 40_000
    itemizes = True

    variant: Literal["lite", "modified", "original"] = option(
        "lite",
        "Divide by all the weight, or by the most that an average reference, or as many "
        "units as the output has, could hold.",
    )
    units: Literal["given", "extracted"] | None = option(
        None, "By default those given, or else units extracted from the references."
    )
    presence: Presence | None = option(
        None, "By default people's labels if there are any, or else blend: entailment and words."
    )
    votes: Literal["majority", "mean"] | None = option(
        None, "How several raters' labels combine. By default majority; a tie is absent."
    )
    summaries: int | None = option(
        None,
        "For variant=modified, how many references the pyramid was built from.",
        bounds=(1, 1e6),
    )
    model: str | None = option(None, f"An entailment model or folder. By default {DEFAULT_MODEL}.")
    overflow: Overflow | None = option(
        None, "What to do with an output over the model's limit. By default window."
    )
    device: Device | None = device_option()
    precision: Precision | None = precision_option()
    parser: str | None = option(
        None, f"For extraction, a spaCy pipeline or a .conllu file. By default {DEFAULT_PARSER}."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # Each list holds the options that were set and that imply one way of working.
        by_people = self._named("votes") + ["presence=labels"] * (self.presence == "labels")
        by_model = self._named(*_OF_THE_MODEL)
        by_model += [f"presence={self.presence}"] * (self.presence not in (None, "labels"))
        extracted = self._named("parser") + ["units=extracted"] * (self.units == "extracted")
        given = by_people + ["units=given"] * (self.units == "given")
        given += [f"variant={self.variant}"] * (self.variant != "lite")
        original = ["variant=original"] * (self.variant == "original")
        self._refuse_together(
            (by_people, by_model),
            (original, by_model),
            (original, ["votes=mean"] * (self.votes == "mean")),
            (given, extracted),
            (self._named("summaries"), self._named("variant") * (self.variant != "modified")),
        )
        if given or extracted:
            self._set(units="given" if given else "extracted")
        if by_people or original:
            self._set(presence="labels", votes=self.votes or "majority")
        elif by_model or extracted:
            self._set(presence=self.presence or "blend", model=self.model or DEFAULT_MODEL)
            self._set(overflow=self.overflow or "window")
        if extracted:
            self._set(parser=self.parser or DEFAULT_PARSER)
        if given:
            counts = self.variant == "modified" and self.summaries is None
            self._set(requires=("units", "references") if counts else ("units",))
        if self.variant == "modified":
            self._set(scale=(0, math.inf))

    def _refuse_together(self, *rivals: tuple[list[str], list[str]]) -> None:
        for first, second in rivals:
            if first and second:
                raise InputError(
                    f"{self.name} cannot take both {first[0]} and {second[0]}. Leave one out; "
                    f"`textgauge metrics {self.name}` says what each is for."
                )

    def _named(self, *names: str) -> list[str]:
        return [f"{name}={value}" for name in names if (value := getattr(self, name)) is not None]

    def settled(self, corpora: Sequence[Corpus]) -> Self:
        labelled = any(corpus.unit_labels for corpus in corpora)
        given = labelled or any(corpus.units or corpus.unit_weights for corpus in corpora)
        units = self.units or ("given" if given else "extracted")
        presence = self.presence or ("labels" if labelled else "blend")
        return replace(self, units=units, presence=presence)

    @property
    def learns(self) -> bool:
        return False

    def fit(self, corpus: Corpus, threads: int) -> Self:
        return self.settled([corpus])

    def resource_digest(self) -> str | None:
        if self.model is None:
            return None
        revision = locate(self.model).revision
        if self.parser is None:
            return revision
        return digest((revision + find_parser(self.parser).revision).encode())

    def pinned(self) -> Self:
        if self.model is None:
            return super().pinned()
        choose = partial(Runtime.choose, self.device, self.precision)
        check_together(choose, lambda: self.parser and find_parser(self.parser))
        runtime = choose().signed
        return replace(super().pinned(), device=runtime.device, precision=runtime.precision)

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        if self.units == "given":
            checks.check_units(corpus)
        if self.presence == "labels":
            checks.check_labels(corpus)
        if self.variant == "modified":
            checks.check_pyramid(corpus, self._summaries(corpus))

    def _summaries(self, corpus: Corpus) -> list[int]:
        if self.variant != "modified" or self.summaries:
            return [self.summaries or 1] * len(corpus)
        assert corpus.references is not None
        counts: list[int] = corpus.references.counts.tolist()
        return counts

    def _entailment(self) -> EntailmentModel:
        assert self.model is not None
        return entailment_model(locate(self.model), Runtime.choose(self.device, self.precision))

    def _units(self, corpus: Corpus) -> list[tuple[Sequence[str], Array]]:
        """Each segment's units and their weights. Those of several references are pooled."""
        if self.parser is None:
            assert corpus.units is not None
            weights = corpus.unit_weights or [(1.0,) * len(own) for own in corpus.units]
            return [(own, np.array(w)) for own, w in zip(corpus.units, weights, strict=True)]
        assert corpus.references is not None
        parses = parse_texts(self.parser, corpus.references.texts)
        known = {text: extract_units(text, parse) for text, parse in parses.items()}
        pooled = ([unit for text in group for unit in known[text]] for group in corpus.references)
        return [(own, np.ones(len(own))) for own in pooled]

    def judge(self, corpus: Corpus, threads: int) -> list[Judged]:
        """System by system, every output. The metric must have been settled."""
        segments = self._units(corpus)
        if self.presence == "labels":
            return [
                Judged(*segment, by_votes(votes, majority=self.votes == "majority"))
                for name in corpus.systems
                for segment, votes in zip(segments, corpus.unit_labels[name], strict=True)
            ]
        assert self.presence is not None
        outputs = [
            (text, *segment)
            for texts in corpus.systems.values()
            for text, segment in zip(texts, segments, strict=True)
        ]
        # Given no words at all, a model still finds some units entailed.
        asked = [any(map(str.isalnum, text)) and bool(units) for text, units, _ in outputs]
        pairs = [
            (o[0], unit) for o, ask in zip(outputs, asked, strict=True) if ask for unit in o[1]
        ]
        found = self._entailment().judge(pairs, threads, self.overflow or "window")
        judged, own = [], slice(0, 0)
        for (text, units, weights), ask in zip(outputs, asked, strict=True):
            if not ask:
                judged.append(Judged(units, weights, np.zeros(len(units))))
                continue
            own = slice(own.stop, own.stop + len(units))
            presence = by_logits(self.presence, found.logits[own], text, units)
            faults = found.long_premise, found.cut_hypothesis, found.unknown
            flags = (bool(fault[own].any()) for fault in faults)
            judged.append(Judged(units, weights, presence, *flags))
        return judged

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        counts = self._summaries(corpus) * len(corpus.systems)
        rows = [
            (self._share(one, count), 1, len(one.units), (one.presence > 0.5).sum(), *one[3:])
            for one, count in zip(self.judge(corpus, threads), counts, strict=True)
        ]
        return np.array(rows, dtype=np.float64).reshape(len(corpus.systems), len(corpus), -1)

    def _share(self, judged: Judged, summaries: int) -> float:
        weights = judged.weights
        if self.variant == "modified":
            size = math.ceil(weights.sum() / summaries)
        else:
            size = len(weights) if self.variant == "lite" else int(judged.presence.sum())
        most = math.fsum(np.sort(weights)[::-1][:size])
        return math.fsum(weights * judged.presence) / most if most else 0.0

    def from_totals(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., _SCORE], totals[..., _SEGMENTS])

    def details(self, totals: Array) -> Details:
        return {"units": int(totals[_UNITS]), "present": int(totals[_FOUND])}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if self.variant == "original" and not any(0 in own for own in corpus.unit_weights or ()):
            yield (
                f"{self.name}: variant=original needs all of an output's units, but none has "
                "weight 0, so content outside the pyramid cost nothing. List such units with "
                "weight 0, or use variant=modified."
            )
        if self.presence == "labels":
            yield from self._label_warnings(corpus, statistics)
        else:
            yield from self._model_warnings(corpus, statistics)

    def _label_warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        for name, rows in zip(corpus.systems, statistics, strict=True):
            texts = corpus.systems[name]
            if bad := [i for i in np.flatnonzero(rows[:, _SCORE]) if not texts[i].strip()]:
                yield (
                    f"{self.name}: the labels of {name} find units in an empty output, in "
                    f"{corpus.cite(np.array(bad))}. They were used; check that they line up."
                )

    def _model_warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if self.parser and corpus.references:
            yield from length_warnings(self.name, self.parser, corpus, corpus.references.texts)
        if (bare := np.flatnonzero(statistics[0, :, _UNITS] == 0)).size:
            yield (
                f"{self.name}: the references gave no content units in {corpus.cite(bare)}, so "
                "every output there scores 0. Check those references."
            )
        for name, rows in zip(corpus.systems, statistics, strict=True):
            if (long := np.flatnonzero(rows[:, _LONG])).size:
                done = "cut" if self.overflow == "cut" else "read in windows"
                yield (
                    f"{self.name}: the output of {name} and a unit exceed the model's "
                    f"{self._entailment().limit} tokens in {corpus.cite(long)}. The output was "
                    f"{done}; the option overflow chooses."
                )
        if (cut := np.flatnonzero(statistics[:, :, _CUT_UNIT].any(axis=0))).size:
            yield (
                f"{self.name}: a unit takes over half of the model's {self._entailment().limit} "
                f"tokens in {corpus.cite(cut)}, and was cut. Split it into single facts."
            )
        if (unknown := np.flatnonzero(statistics[:, :, _UNKNOWN].any(axis=0))).size:
            yield unknown_warning(self.name, str(self.model), corpus.cite(unknown))
        english = self.model == DEFAULT_MODEL or self.parser == DEFAULT_PARSER
        if english and not all(map(looks_english, corpus.systems.values())):
            yield (
                f"{self.name}: the outputs do not look like English, which the default model and "
                "parser are for. Name others with model= and parser=."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.pyramid import explain_pyramid

        return explain_pyramid(self, corpus, threads)
