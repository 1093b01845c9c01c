"""What a shell offers for the value of a flag or an argument. Click completes the rest."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem
from click.types import StringParamType

from textgauge.metrics import registry
from textgauge.metrics.protocols import PROTOCOLS

Completer = Callable[[str], list[CompletionItem]]

_PATH_METAVARS = ("FILE", "MODEL", "RUN")
#: Settings of training that take a path, under the metavar TEXT.
_PATH_SETTINGS = ("model", "parser", "vectors")


class _Completed(StringParamType):
    def __init__(self, completer: Completer) -> None:
        self._completer = completer

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return self._completer(incomplete)


def add_completion(command: click.Command) -> None:
    """It goes by what --help calls each value, so a new command needs nothing of its own."""
    for parameter in command.params:
        if parameter.type is click.STRING and (completer := _completer(command, parameter)):
            parameter.type = _Completed(completer)


def _completer(command: click.Command, parameter: click.Parameter) -> Completer | None:
    is_argument = isinstance(parameter, click.Argument)
    shown = parameter.metavar or (str(parameter.name).upper() if is_argument else "")
    if shown in ("SPEC", "METRIC"):
        # A decoder is written as a spec too.
        return None if "--decode" in parameter.opts else _metrics
    if parameter.name == "protocol":
        return lambda typed: _among(PROTOCOLS, typed)
    if is_argument and command.name == "metrics":
        return lambda typed: _among([*registry.names(), *PROTOCOLS], typed)
    if shown == "FOLDER":
        return lambda typed: [CompletionItem(typed, type="dir")]
    if is_argument or shown in _PATH_METAVARS or parameter.name in _PATH_SETTINGS:
        return lambda typed: [CompletionItem(typed, type="file")]
    if shown.startswith("["):
        return lambda typed: _among(shown[1:-1].split("|"), typed)
    return None


def _metrics(typed: str) -> list[CompletionItem]:
    """The last name in a list with commas."""
    start = typed[: typed.rfind(",") + 1]
    return _among((start + name for name in registry.names()), typed)


def _among(names: Iterable[str], typed: str) -> list[CompletionItem]:
    return [CompletionItem(name) for name in names if name.lower().startswith(typed.lower())]
