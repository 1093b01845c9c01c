"""The one way from any source of ratings to the record of them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.files import AnyPath
from textgauge.io.paths import expand
from textgauge.study.files.archive import read_archive
from textgauge.study.files.columns import Reading
from textgauge.study.files.outside import read_outside
from textgauge.study.files.recognition import is_archive
from textgauge.study.judgements import DERIVED, Exclusion, Question, Ratings
from textgauge.study.mqm import weight_key
from textgauge.study.pooling import pooled
from textgauge.study.quality import FAILED, rater_quality
from textgauge.study.store.location import is_study
from textgauge.study.verdicts import with_verdicts


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where ratings are, and what a user says about them. Nothing here changes a file."""

    #: Studies, ratings files, or files made elsewhere.
    paths: Sequence[AnyPath]
    #: The ratings to keep; by default all.
    names: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    #: Raters to leave out, and stored exclusions to undo.
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude_failing: bool = False
    #: Whether to pool studies that may have been conducted differently.
    pool: bool = False
    #: Ratings that are better when lower.
    lower: Sequence[str] = ()
    #: The ends of every scale that the files do not state.
    scale: tuple[float, float] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)

    def load(self) -> Ratings:
        """Its warnings have not been announced."""
        warnings: list[str] = []
        paths = expand([os.fspath(path) for path in self.paths], (), warnings)
        studies = [study for path in paths for study in _read(path, self.names, self.reading)]
        known = list(dict.fromkeys(name for study in studies for name in study.questions))
        alone = len(known) > 1 and len(studies[0].systems) == 1
        hint = " If those are systems or raters, say so with --columns." * alone
        wanted = _spelled(self.names, known, "rating", hint) or known
        lower = _spelled(self.lower, known, "rating")
        chosen = [self._restated(study, wanted, lower) for study in studies]
        ratings = pooled([study for study in chosen if study.questions], anyway=self.pool)
        if self.weights and all(q.protocol != "mqm" for q in ratings.questions.values()):
            raise InputError(f"--weight is for error spans, and {ratings.name} has none.")
        return replace(
            ratings,
            questions={name: ratings.questions[name] for name in wanted},
            exclusions=self._exclusions(ratings),
            warnings=tuple(dict.fromkeys([*warnings, *ratings.warnings])),
        )

    def _restated(self, study: Ratings, wanted: Sequence[str], lower: Sequence[str]) -> Ratings:
        def restated(question: Question) -> Question:
            if question.name in lower:
                if question.protocol in DERIVED:
                    raise InputError(
                        f"--lower is for numbers, and {quoted(question.name)} is a "
                        f"{question.protocol} question, whose direction is known."
                    )
                question = replace(question, higher_is_better=False)
            if self.scale and question.protocol == "number":
                question = replace(question, low=self.scale[0], high=self.scale[1])
            if question.protocol == "mqm":
                weights = {weight_key(key): weight for key, weight in self.weights.items()}
                question = replace(question, weights={**question.weights, **weights})
            return question

        study = replace(study, questions={name: restated(q) for name, q in study.questions.items()})
        questions = {name: q for name, q in study.questions.items() if name in wanted}
        if len(questions) < len(study.questions):
            study = with_verdicts(study)
        return replace(
            study,
            questions=questions,
            judgements=tuple(j for j in study.judgements if j.question in questions),
            history=tuple(j for j in study.history if j.question in questions),
        )

    def _exclusions(self, ratings: Ratings) -> tuple[Exclusion, ...]:
        judged = rater_quality(ratings) if self.exclude_failing else []
        failing = [Exclusion(rater=q.rater, reason=FAILED) for q in judged if q.fails]
        found = {e.rater: e for e in (*failing, *ratings.exclusions)}
        raters = [*dict.fromkeys(j.rater for j in ratings.judgements if j.rater), *found]
        for rater in _spelled(self.exclude, raters, "rater"):
            found.setdefault(rater, Exclusion(rater=rater, reason="excluded by name"))
        back = _spelled(self.include, raters, "rater")
        return tuple(exclusion for rater, exclusion in found.items() if rater not in back)


def load_ratings(
    paths: Sequence[AnyPath], names: Sequence[str] = (), join: str | None = None
) -> Ratings:
    """With nothing restated. `join` is the field that names the item."""
    reading = Reading(fields={"item": join} if join else {})
    return Source(paths=paths, names=names, reading=reading).load()


def _read(path: str, names: Sequence[str], reading: Reading) -> list[Ratings]:
    if is_study(path):
        from textgauge.study.store.reading import read_study  # slow to import

        return [read_study(path)]
    if is_archive(path):
        return [read_archive(path)]
    return read_outside(path, names, reading)


def _spelled(names: Iterable[str], known: Sequence[str], noun: str, hint: str = "") -> list[str]:
    """The known name for each, in any letter case."""
    found = []
    for name in names:
        alike = [own for own in known if own.casefold() == name.casefold()]
        if not alike:
            others = f"The {noun}s are {listed(known, 20)}." if known else f"No {noun} is named."
            raise InputError(
                f"There is no {noun} called {quoted(name)}.{nearest(name, known)} {others}{hint}"
            )
        found.append(name if name in alike else alike[0])
    return list(dict.fromkeys(found))
