"""The arguments and flags of every command that reads outputs or references."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from textgauge.errors import InputError, quoted
from textgauge.io.formats import FORMATS
from textgauge.io.options import Inputs

Command = Callable[..., None]

_FORMAT = click.Choice(FORMATS, case_sensitive=False)


def with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    """--help lists them in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def named_values(
    _: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in given:
        name, equals, value = item.partition("=")
        # `--field system=` turns a role off.
        if not name or not (value or (equals and option.name == "fields")) or name in pairs:
            raise InputError(
                f"{option.opts[0]} takes {option.metavar}, once for each name, not {quoted(item)}."
            )
        pairs[name] = value
    return pairs


def _roles(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    pairs = named_values(context, option, given)
    if pairs:
        from textgauge.io.vocabulary import ROLES

        if unknown := [role for role in pairs if role not in ROLES]:
            raise InputError(
                f"--field has no role {quoted(unknown[0])}, only {', '.join(ROLES)}. The others "
                "have flags: --key, --hypothesis-field and --reference-field."
            )
    return pairs


_OPTIONS = (
    click.option(
        "--reference",
        "-r",
        "references",
        metavar="FILE",
        multiple=True,
        help="References, or a folder of them. Repeat it for more.",
    ),
    click.option("--source", metavar="FILE", help="Each segment's source text."),
    click.option("--tables", metavar="FILE", help="Each segment's table."),
    click.option("--documents", metavar="FILE", help="The name of each segment's document."),
    click.option(
        "--tag",
        "tags",
        metavar="NAME=FILE",
        multiple=True,
        callback=named_values,
        help="A label for each segment, such as its domain. Repeat it for more.",
    ),
    click.option("--key", metavar="COLUMN", help="The field that joins outputs to references."),
    click.option("--subset", is_flag=True, help="Let a system lack some of the references' keys."),
    click.option(
        "--hypothesis-field",
        "hypothesis_fields",
        metavar="NAME",
        multiple=True,
        help="The field of the outputs. Repeat it for a column of each system.",
    ),
    click.option(
        "--reference-field",
        "reference_fields",
        metavar="NAME",
        multiple=True,
        help="The field of the references. Repeat it for more.",
    ),
    click.option(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_roles,
        help="The field for system, source, table, context, units, unit_weights, unit_labels or "
        "document. ROLE= is none.",
    ),
    click.option("--input-format", type=_FORMAT, help="The format of HYP, whatever its name."),
    click.option("--reference-format", type=_FORMAT, help="The same for -r."),
    click.option("--encoding", metavar="NAME", help="That of files without a byte order mark."),
    click.option("--sheet", metavar="NAME", help="The sheet to read in xlsx workbooks."),
)


def reference_options(command: Command) -> Command:
    """Add the input flags to a command, which gets them as one `Inputs` called `inputs`."""

    @functools.wraps(command)
    def gather(*arguments: Any, **options: Any) -> None:
        names = [field.name for field in dataclasses.fields(Inputs)]
        given = {name: options.pop(name) for name in names if name in options}
        # `Context.invoke` skips the callbacks, and leaves click's empty tuple for a dict.
        given = {name: value for name, value in given.items() if value != ()}
        command(*arguments, inputs=Inputs(**given), **options)

    return with_options(gather, _OPTIONS)


def input_options(command: Command) -> Command:
    """Add the argument HYP... as well as `reference_options`."""
    argument = click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
    return argument(reference_options(command))
