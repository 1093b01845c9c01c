"""`textgauge study serve`."""

import re
import signal
import sys
from contextlib import closing
from pathlib import Path
from socket import gethostname
from typing import Any

import click

from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError, counted, quoted
from textgauge.report.escaping import printable
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce
from textgauge.study.store.location import database_of, is_database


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
    from textgauge.study.design.file import load_study
    from textgauge.study.store.database import transaction, value
    from textgauge.study.store.raters import personal_links
    from textgauge.study.store.revisions import adopt
    from textgauge.web import server
    from textgauge.web.site import Site

    if url is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
        raise InputError(f"--url takes an address such as https://example.org, not {quoted(url)}.")
    # By name alone: to look inside a database would drop the server's locks on it.
    if Path(study).suffix.lower() not in (".toml", ".db"):
        raise InputError(
            f"{study} is neither a study file (.toml) nor its database (.db). Write one with "
            "`textgauge study create`."
        )
    warnings: list[str] = []
    written = None if is_database(study) else load_study(study)
    new = not database_of(study).exists()
    # First, so that a study is not changed under a server that already runs on this port.
    with server.listen(host, port) as listener:
        if written is not None:
            with transaction(study, write=True, create=True) as db:
                adopt(db, written, study, warnings)
        address, port = listener.getsockname()[:2]
        if not address.startswith(("127.", "::1")) and not (url or "").startswith("https:"):
            warnings.append(
                "Without TLS, anyone on the network can read the links. Serve on 127.0.0.1 behind "
                "a proxy that has it, and give the public address with --url."
            )
        site = Site(database_of(study), (url or _address(host, port)).rstrip("/"))
        with closing(site.db):
            tokens = personal_links(site.db)
            links = {
                "format": JSON_FORMAT,
                "database": str(site.path),
                "port": port,
                "owner": site.owner_link,
                "shared": site.shared_link,
                "raters": {name: site.link("rate", token) for name, token in tokens.items()},
                "warnings": announce(warnings),
            }
            emit(format, lambda: links, lambda _: [_table(links)])
            # So that a study file which was parted from its database does not restart unnoticed.
            held = counted(value(site.db, "SELECT count(DISTINCT page) FROM ratings"), "rating")
            kept = f"{printable(str(site.path))}, which {'is new' if new else f'holds {held}'}"
            print(f"Serving on port {port}, into {kept}. Ctrl+C stops it.", file=sys.stderr)
            # Leave as on Ctrl+C: closing the database folds its log into the one file.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            server.run(site, listener)


def _address(host: str, port: int) -> str:
    name = gethostname() if host in ("0.0.0.0", "::", "") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _table(links: dict[str, Any]) -> Table:
    rows = [["owner (keep it private)", links["owner"]], *map(list, links["raters"].items())]
    if shared := links["shared"]:
        rows += [
            ["MTurk, or anyone", shared],
            ["Prolific", shared + "?PROLIFIC_PID={{%PROLIFIC_PID%}}"],
        ]
    return Table([Column("for"), Column("link")], rows)
