"""Opens a study, listens, and runs the application on uvicorn."""

import gc
import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from textgauge.errors import InputError, quoted
from textgauge.study.design.file import load_study
from textgauge.study.store.database import transaction
from textgauge.study.store.location import database_of, is_database
from textgauge.study.store.revisions import adopt
from textgauge.web.app import application
from textgauge.web.site import Site


@dataclass(frozen=True)
class Opened:
    site: Site
    listener: socket.socket
    #: Whether the database was made just now.
    new: bool
    warnings: list[str]


@contextmanager
def opened(study: str, host: str, port: int, url: str | None) -> Iterator[Opened]:
    """A study file or its database, ready for `run`. `url` is where a proxy serves it."""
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
    with listen(host, port) as listener:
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
            yield Opened(site, listener, new, warnings)


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', None) or error}. "
            "Give another --port or --host."
        ) from error
    # Connections inherit it. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(site: Site) -> uvicorn.Server:
    """It has no access log, which would hold addresses and tokens."""
    config = uvicorn.Config(
        application(site),
        log_config=None,  # its own would close every log handler in the process
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def run(site: Site, listener: socket.socket) -> None:
    """Until it is interrupted."""
    server = server_for(site)
    gc.freeze()  # or each full collection would walk the whole study, while raters wait
    with suppress(KeyboardInterrupt):
        server.run([listener])
