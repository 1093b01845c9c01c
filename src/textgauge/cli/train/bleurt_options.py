"""What `train bleurt-pairs` and `train bleurt-signals` share."""

import functools
import os
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, get_args

import click

from textgauge.cli.inputs import Command, with_options
from textgauge.cli.job import threads_option
from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError, counted
from textgauge.io.files import check_writable
from textgauge.models.runtime import Device, Precision, Runtime
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce
from textgauge.threads import thread_count
from textgauge.training.bleurt.pair_files import Pair, PairSet, write_pairs
from textgauge.training.bleurt.pivots import DEFAULT_PIVOTS, Pivot

_DEFAULT = DEFAULT_PIVOTS[0]
_OPTIONS = (
    click.option("--output", "-o", metavar="FILE", required=True, help="The JSON Lines to write."),
    click.option("--overwrite", is_flag=True, help="Replace that file if it exists."),
    click.option(
        "--via",
        nargs=3,
        multiple=True,
        metavar="LANGUAGE FORWARD BACK",
        help="A language to translate through, and the models into it and out of it. By default "
        f"German and French, each by {_DEFAULT.forward} and {_DEFAULT.back}.",
    ),
    click.option("--language", default="English", show_default=True, help="That of the texts."),
    click.option("--device", type=click.Choice(get_args(Device)), help="By default a GPU, if any."),
    click.option("--precision", type=click.Choice(get_args(Precision)), help="As for a metric."),
    threads_option,
    format_option,
)


def beams_option(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--beams",
        type=click.IntRange(1, 64),
        default=default,
        show_default=True,
        help="The width of each search. The time grows with it.",
    )


def choices_option(
    flag: str, name: str, choices: tuple[str, ...], default: tuple[str, ...], help: str
) -> Callable[[Command], Command]:
    """It may be repeated or take commas, as -m does."""

    def read(context: click.Context, option: click.Parameter, given: Iterable[str]) -> object:
        names = (part.strip() for text in given for part in text.split(","))
        return tuple(click.Choice(choices)(own, option, context) for own in names) or default

    metavar = f"[{'|'.join(choices)}],..."
    return click.option(flag, name, metavar=metavar, multiple=True, callback=read, help=help)


def pair_options(
    heading: str, labels: Callable[[Pair], Iterable[str]]
) -> Callable[[Callable[..., PairSet]], Command]:
    """Write the pairs that the command returns, and print how many have each label.

    The command gets `pivots`, `language`, `runtime` and `threads`.
    """

    def decorate(command: Callable[..., PairSet]) -> Command:
        @functools.wraps(command)
        def run(output: str, overwrite: bool, format: str, **options: Any) -> None:
            _check_output(output, overwrite)
            options["threads"] = thread_count(options["threads"])
            pivots = _pivots(options.pop("via"))
            runtime = Runtime.choose(options.pop("device"), options.pop("precision"))
            found = command(pivots=pivots, runtime=runtime, **options)
            warnings = announce(found.warnings)
            _check_output(output, overwrite)
            write_pairs(found, output)
            counts = Counter(label for pair in found.pairs for label in labels(pair))
            data = {"format": JSON_FORMAT, "warnings": warnings, "file": output}
            data |= {"pairs": len(found.pairs), "counts": counts, "recipe": found.recipe}
            note = f"{output} holds {counted(len(found.pairs), 'pair')}."
            table = Table([Column(heading), Column("pairs")], list(counts.items()), notes=[note])
            emit(format, lambda: data, lambda _: [table])

        return with_options(run, _OPTIONS)

    return decorate


def _check_output(path: str, overwrite: bool) -> None:
    check_writable(path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or replace it with --overwrite.")
    if not path.lower().endswith(".jsonl"):
        raise InputError(f"-o writes JSON Lines, not {path}. End the name in .jsonl.")


def _pivots(given: Iterable[tuple[str, str, str]]) -> tuple[Pivot, ...]:
    pivots = tuple(Pivot(*names) for names in given)
    if len({pivot.language.lower() for pivot in pivots}) < len(pivots):
        raise InputError("--via names one language twice. Give each once.")
    return pivots or DEFAULT_PIVOTS
