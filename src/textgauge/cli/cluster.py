"""The option `--cluster`."""

import functools
from typing import Any

import click

from textgauge.cli.inputs import Command
from textgauge.engine.spread import on_cluster


def cluster_option(command: Command) -> Command:
    """Run the whole command on the cluster. The command must also have `--threads`."""

    @functools.wraps(command)
    def run(*arguments: Any, cluster: str | None, **options: Any) -> None:
        with on_cluster(cluster, options["threads"]):
            command(*arguments, **options)

    return click.option(
        "--cluster",
        metavar="local|ADDRESS",
        help="Share the work among processes here, or the workers of a Dask scheduler at "
        "tcp://HOST:PORT or tls://HOST:PORT.",
    )(run)
