"""Reaches a scheduler by its address, or says soon why not."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Final

from distributed import Client, Security, rpc

from textgauge.errors import InputError, quoted

_ANSWER_WITHIN: Final = 5  # seconds


def client_at(address: str) -> Any:
    """The address is tried first: a `Client` waits for ever on a server that is not Dask's."""
    security = _security(address)
    with ThreadPoolExecutor(1) as thread:  # a notebook already runs a loop in this one
        fault = thread.submit(asyncio.run, _fault(address, security)).result()
    if fault:
        remedy = "Check the address, and that `dask scheduler` runs there"
        if address.startswith("tls"):
            remedy += " and accepts the certificate that Dask's configuration names"
        raise InputError(f"No scheduler answers at {address} ({fault}). {remedy}.")
    return Client(address, set_as_default=False, security=security)


async def _fault(address: str, security: Any) -> str | None:
    settings = security.get_connection_args("client")
    try:
        async with (
            asyncio.timeout(_ANSWER_WITHIN + 1),
            rpc(address, timeout=_ANSWER_WITHIN, connection_args=settings) as server,
        ):
            kind = (await server.identity())["type"]
    except TimeoutError:
        return "it is silent"
    except Exception as error:  # what is not Dask may answer anything
        cause = error.__cause__ or error
        return quoted(str(cause).rpartition(">: ")[2] or type(cause).__name__, 150)
    return None if kind == "Scheduler" else f"that is a {str(kind).lower()}"


def _security(address: str) -> Any:
    try:
        security = Security()
        has_certificate = security.get_connection_args("client")["ssl_context"] is not None
    except (OSError, ValueError) as error:
        raise InputError(
            f"The TLS files in Dask's configuration cannot be used ({error}). Check their paths."
        ) from error
    if address.startswith("tls") and not has_certificate:
        raise InputError(
            f"{address} needs a certificate. Name one under distributed.comm.tls in Dask's "
            "configuration, and that file in DASK_CONFIG."
        )
    if address.startswith("tcp") and security.require_encryption:
        raise InputError(f"Dask's configuration requires encryption. Give tls{address[3:]}.")
    return security
