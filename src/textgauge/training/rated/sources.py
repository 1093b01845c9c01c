"""Opens whatever holds rated outputs: records, a saved run or a study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.io.inputs import Inputs, read_inputs
from textgauge.io.ratings import Sheet
from textgauge.io.run_files import is_run
from textgauge.run import storage
from textgauge.study.corpora import corpora_of
from textgauge.study.files.recognition import holds_judgements
from textgauge.study.loading import load_ratings
from textgauge.study.sheets import sheet_of


class Opened(NamedTuple):
    corpora: Sequence[Corpus]
    #: None if the corpora hold the ratings.
    ratings: Sheet | str | None


def open_rated(
    inputs: Inputs, ratings: str | None, names: Sequence[str], join: str | None
) -> Opened:
    paths = inputs.hypotheses
    if saved := next(filter(is_run, paths), None):
        _check_alone(inputs, saved, "a saved run")
        corpora: Sequence[Corpus] = storage.load(saved).corpora
    elif judged := next(filter(holds_judgements, paths), None):
        _check_alone(replace(inputs, hypotheses=(judged,)), judged, "a study")
        corpora = corpora_of(load_ratings(paths))
    else:
        corpora = read_inputs(replace(inputs, rater_lists=True))
    if ratings is None or not holds_judgements(ratings):
        return Opened(corpora, ratings)
    return Opened(corpora, sheet_of(load_ratings([ratings], names, join)))


def _check_alone(inputs: Inputs, path: str, what: str) -> None:
    if inputs != Inputs(hypotheses=(path,)):
        raise InputError(
            f"{path} is {what}, which holds its own texts. Give it without other files or flags "
            "that describe files."
        )
