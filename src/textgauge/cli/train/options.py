"""The flags that the kinds of `textgauge train` share, and those made from a kind's settings."""

import dataclasses
import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from textgauge.cli.inputs import Command, reference_options, with_options
from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError
from textgauge.metrics.options import Option, spell
from textgauge.report.escaping import printable
from textgauge.training.rated.files import RatedFiles
from textgauge.training.result import Trained, tables_of
from textgauge.training.session import Destination
from textgauge.training.settings import Settings

_DESTINATION = (
    click.option("--output", "-o", metavar="FOLDER", required=True, help="Where the model goes."),
    click.option("--overwrite", is_flag=True, help="Replace a model that is in that folder."),
    click.option("--restart", is_flag=True, help="Discard the checkpoints of an unfinished job."),
    format_option,
)


def _several(flag: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, multiple=True, help=help)


_RATED = (
    click.option("--rating", metavar="NAME", help="The rating to learn, if there are several."),
    click.option("--ratings", metavar="FILE", help="A study, or a file of ratings."),
    click.option("--join", metavar="FIELD", help="The field of that file that names the segment."),
    _several("--lower", "NAME", "This rating is better if lower, and is negated."),
    click.option("--item", metavar="FIELD", help="Rows that share it are never split apart."),
    _several("--where", "FIELD=A,B", "Use only these rows; with != only the others."),
    _several("--dev", "FILE", "Records by which to choose the model."),
    _several("--dev-where", "FIELD=A,B", "Use these rows of DATA for that."),
    _several("--test", "FILE", "Records by which to judge the finished model."),
    _several("--test-where", "FIELD=A,B", "Hold out these rows of DATA for that."),
)


def rated_options(command: Command) -> Command:
    """Add DATA... and the flags of rated records. The command gets a `RatedFiles`, `files`."""

    @functools.wraps(command)
    def gather(**options: Any) -> None:
        given = {field.name: options.pop(field.name) for field in dataclasses.fields(RatedFiles)}
        command(files=RatedFiles(**given), **options)

    decorated = with_options(reference_options(gather), _RATED)
    return click.argument("hypotheses", metavar="DATA...", nargs=-1, required=True)(decorated)


def training_options(kind: type[Settings]) -> Callable[[Callable[..., Trained]], Command]:
    """Add -o and a flag for each setting, and print the `Trained` that the command returns.

    The command gets `settings` and `destination`. Put this nearest to the function.
    """

    def decorate(command: Callable[..., Trained]) -> Command:
        @functools.wraps(command)
        def run(output: str, overwrite: bool, restart: bool, format: str, **options: Any) -> None:
            given = {o.attribute: options.pop(o.attribute) for o in kind.declared()}
            settings = kind(**given)
            destination = Destination(output, overwrite, restart, _report)
            trained = command(settings=settings, destination=destination, **options)
            emit(format, trained.to_dict, functools.partial(tables_of, trained))

        return with_options(run, (*_DESTINATION, *map(_flag, kind.declared())))

    return decorate


def _flag(declared: Option) -> Callable[[Command], Command]:
    flag = "--" + declared.name.replace("_", "-")
    shown = "" if declared.default is None else f"  [default: {spell(declared.default)}]"
    if declared.kinds - {type(None)} == {bool}:
        both = f"{flag}/--no-{flag[2:]}"
        return click.option(
            both, declared.attribute, default=declared.default, help=declared.help + shown
        )

    def read(_context: click.Context, _option: click.Parameter, text: str | None) -> object:
        try:
            return declared.default if text is None else declared.read(text, "train")
        except InputError as error:
            message = str(error).replace(f"The option {declared.name} of train", flag, 1)
            raise InputError(message) from None

    metavar = "N" if int in declared.kinds else "X" if float in declared.kinds else "TEXT"
    return click.option(
        flag,
        declared.attribute,
        metavar=f"[{'|'.join(declared.choices)}]" if declared.choices else metavar,
        callback=read,
        help=declared.help + shown,
    )


def _report(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
