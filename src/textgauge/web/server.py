"""Listens, and runs the application on uvicorn."""

import gc
import socket
from contextlib import suppress

import uvicorn

from textgauge.errors import InputError
from textgauge.web.app import application
from textgauge.web.site import Site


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
