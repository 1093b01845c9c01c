"""The argument and flags of every command that reads ratings."""

import dataclasses
import functools
import math
from collections.abc import Callable, Collection
from typing import Any

import click

from textgauge.cli.inputs import Command, named_values
from textgauge.cli.job import check_targets
from textgauge.errors import InputError, quoted
from textgauge.io.options import Inputs
from textgauge.io.rating_fields import ROLES
from textgauge.study.files.columns import Reading
from textgauge.study.loading import Source


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _weights(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    weights = {key: _number(text) for key, text in named_values(context, option, given).items()}
    if not all(0 <= weight < 1e100 for weight in weights.values()):
        raise InputError("--weight takes a penalty of 0 or more, as in --weight major=10.")
    return weights


def _scale(_context: click.Context, _option: click.Parameter, given: str | None) -> object:
    if given is None:
        return None
    low, high = map(_number, given.partition(":")[::2])
    if not -math.inf < low < high < math.inf:
        raise InputError(f"--scale is {quoted(given)}. Give its two ends, as in --scale 1:5.")
    return low, high


def _labels(_context: click.Context, _option: click.Parameter, given: str | None) -> object:
    labels = tuple(label.strip() for label in given.split(",")) if given else ()
    if not all(labels) or len({label.casefold() for label in labels}) < len(labels):
        raise InputError(f"--labels is {quoted(given)}. Give distinct words, as in bad,fair,good.")
    return labels


def _flag(flag: str, *names: str, **settings: Any) -> tuple[str, Callable[[Command], Command]]:
    return flag, click.option(flag, *names, **settings)


_OPTIONS = (
    _flag(
        "--rating", "names", metavar="NAME", multiple=True, help="A rating to use. By default all."
    ),
    _flag(
        "--exclude-rater", "exclude", metavar="RATER", multiple=True, help="Leave this rater out."
    ),
    _flag(
        "--exclude-failing",
        is_flag=True,
        help="Leave out the raters who fail the checks.",
    ),
    _flag(
        "--include-rater",
        "include",
        metavar="RATER",
        multiple=True,
        help="Count this rater although excluded.",
    ),
    _flag("--pool", is_flag=True, help="Pool studies even if conducted differently."),
    _flag("--lower", metavar="NAME", multiple=True, help="A rating that is better if lower."),
    _flag("--scale", metavar="LOW:HIGH", callback=_scale, help="The ends of the scale."),
    _flag(
        "--weight",
        "weights",
        metavar="ERROR=PENALTY",
        multiple=True,
        callback=_weights,
        help="For MQM, such as major=10 or minor/style=0.5.",
    ),
    _flag(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=named_values,
        help=f"The field for {', '.join(ROLES)}. ROLE= is none.",
    ),
    _flag(
        "--columns",
        "across",
        metavar="KIND|PATTERN",
        help="What a wide table's columns are: ratings, raters, systems, or a pattern for their "
        "names such as 'Q{item}_{system}'.",
    ),
    _flag("--labels", metavar="A,B,...", callback=_labels, help="Words that stand for 1, 2, ..."),
    _flag("--same-raters", is_flag=True, help="The nth number of every list is from one rater."),
    _flag("--encoding", metavar="NAME", help="That of files without a byte order mark."),
    _flag("--sheet", metavar="NAME", help="The sheet to read in xlsx workbooks."),
)


def ratings_options(
    command: Command, *, required: bool = True, without: Collection[str] = ()
) -> Command:
    """Add RATINGS... and its flags to a command, which gets them as a `Source`, `ratings`.

    `without` are the flags that could not change its results.
    """

    @functools.wraps(command)
    def gather(*arguments: Any, **options: Any) -> None:
        def taken(kind: type) -> dict[str, Any]:
            return {
                f.name: options.pop(f.name) for f in dataclasses.fields(kind) if f.name in options
            }

        source = Source(reading=Reading(**taken(Reading)), **taken(Source))
        command(*arguments, ratings=source, **options)

    decorated: Command = gather
    for flag, option in reversed(_OPTIONS):
        decorated = decorated if flag in without else option(decorated)
    name = "RATINGS..." if required else "[RATINGS]..."
    return click.argument("paths", metavar=name, nargs=-1, required=required)(decorated)


def check_target(ratings: Source, path: str | None) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is being read."""
    check_targets(Inputs(hypotheses=tuple(map(str, ratings.paths))), path)
