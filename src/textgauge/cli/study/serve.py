"""`textgauge study serve`."""

import signal
import sys
from typing import Any

import click

from textgauge.cli.output import emit, format_option
from textgauge.errors import counted
from textgauge.report.escaping import printable
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce


@click.command()
@click.argument("study", metavar="[STUDY]", default="study.toml")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--url", metavar="URL", help="Where raters reach the server, if it is behind a proxy."
)
@format_option
def serve(study: str, host: str, port: int, url: str | None, format: str) -> None:
    """Serve a study to its raters, and print their links.

    STUDY is a study file, or its database. The ratings of NAME.toml are kept in NAME.db. The
    server may be stopped at any time: the links stay the same.
    """
    from textgauge.study.store.progress import rated_pages
    from textgauge.web import server

    with server.opened(study, host, port, url) as served:
        site, port = served.site, served.listener.getsockname()[1]
        links = {
            "format": JSON_FORMAT,
            "database": str(site.path),
            "port": port,
            "owner": site.owner_link,
            "shared": site.shared_link,
            "raters": site.rater_links(),
            "warnings": announce(served.warnings),
        }
        emit(format, lambda: links, lambda _: [_table(links)])
        # So that a study file which was parted from its database does not restart unnoticed.
        state = "is new" if served.new else f"holds {counted(rated_pages(site.db), 'rating')}"
        kept = f"{printable(str(site.path))}, which {state}"
        print(f"Serving on port {port}, into {kept}. Ctrl+C stops it.", file=sys.stderr)
        # Leave as on Ctrl+C: closing the database folds its log into the one file.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run(site, served.listener)


def _table(links: dict[str, Any]) -> Table:
    rows = [["owner (keep it private)", links["owner"]], *map(list, links["raters"].items())]
    if shared := links["shared"]:
        rows += [
            ["MTurk, or anyone", shared],
            ["Prolific", shared + "?PROLIFIC_PID={{%PROLIFIC_PID%}}"],
        ]
    return Table([Column("for"), Column("link")], rows)
