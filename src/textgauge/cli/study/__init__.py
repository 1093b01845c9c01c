"""`textgauge study`."""

import click

from textgauge.cli.lazy import LazyGroup

_COMMANDS = ("plan", "create", "serve", "import", "export", "results", "huse", "estimate")


@click.group(cls=LazyGroup, package=__name__, names=_COMMANDS)
def study() -> None:
    """Ask people to rate outputs, and analyse what they said."""
