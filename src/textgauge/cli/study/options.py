"""The argument and flags of every command that reads ratings."""

import dataclasses
import functools
import math
from typing import Any, get_args

import click

from textgauge.cli.inputs import Command, named_values
from textgauge.cli.job import check_targets
from textgauge.errors import InputError, quoted
from textgauge.io.options import Inputs
from textgauge.study.files.columns import ROLES, Across, Reading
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


_OPTIONS = (
    click.option(
        "--rating", "names", metavar="NAME", multiple=True, help="A rating to use. By default all."
    ),
    click.option(
        "--exclude-rater", "exclude", metavar="RATER", multiple=True, help="Leave this rater out."
    ),
    click.option(
        "--exclude-failing",
        is_flag=True,
        help="Leave out the raters who fail the checks.",
    ),
    click.option(
        "--include-rater",
        "include",
        metavar="RATER",
        multiple=True,
        help="Count this rater although excluded.",
    ),
    click.option("--pool", is_flag=True, help="Pool studies even if conducted differently."),
    click.option(
        "--lower", metavar="NAME", multiple=True, help="A rating that is better if lower."
    ),
    click.option("--scale", metavar="LOW:HIGH", callback=_scale, help="The ends of the scale."),
    click.option(
        "--weight",
        "weights",
        metavar="ERROR=PENALTY",
        multiple=True,
        callback=_weights,
        help="For MQM, such as major=10 or minor/style=0.5.",
    ),
    click.option(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=named_values,
        help=f"The field for {', '.join(ROLES)}. ROLE= is none.",
    ),
    click.option(
        "--columns",
        "across",
        type=click.Choice(get_args(Across)),
        help="What the columns of numbers in a wide table are.",
    ),
    click.option(
        "--labels", metavar="A,B,...", callback=_labels, help="Words that stand for 1, 2, ..."
    ),
    click.option(
        "--same-raters", is_flag=True, help="The nth number of every list is from one rater."
    ),
    click.option("--encoding", metavar="NAME", help="That of files without a byte order mark."),
    click.option("--sheet", metavar="NAME", help="The sheet to read in xlsx workbooks."),
)


def ratings_options(command: Command, *, required: bool = True) -> Command:
    """Add RATINGS... and its flags to a command, which gets them as a `Source`, `ratings`."""

    @functools.wraps(command)
    def gather(*arguments: Any, **options: Any) -> None:
        def taken(kind: type) -> dict[str, Any]:
            return {
                f.name: options.pop(f.name) for f in dataclasses.fields(kind) if f.name in options
            }

        source = Source(reading=Reading(**taken(Reading)), **taken(Source))
        command(*arguments, ratings=source, **options)

    for option in reversed(_OPTIONS):
        gather = option(gather)
    name = "RATINGS..." if required else "[RATINGS]..."
    return click.argument("paths", metavar=name, nargs=-1, required=required)(gather)


def optional_ratings_options(command: Command) -> Command:
    """The same, for a command that can do without ratings."""
    return ratings_options(command, required=False)


def check_target(ratings: Source, path: str | None) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is being read."""
    check_targets(Inputs(hypotheses=tuple(map(str, ratings.paths))), path)
