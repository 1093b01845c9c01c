"""A group that imports only the command that is run."""

import importlib
import keyword
from collections.abc import Sequence
from typing import Any

import click


class LazyGroup(click.Group):
    """Start-up is most of the time that a small job takes.

    Each of `names` is the function of that name in the module of that name in `package`. A name
    that Python reserves is followed by an underscore there, and a hyphen becomes one.
    """

    def __init__(self, *, package: str, names: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self._package, self._names = package, names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{self._package}.{name}"), name)
        if ctx.resilient_parsing:  # a shell asks what may come next
            from textgauge.cli.completion import add_completion

            add_completion(command)
        return command
