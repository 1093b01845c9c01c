"""Calls the functions of `worker.py` on workers, which must have this very textgauge."""

from collections.abc import Callable, Sequence
from typing import Any, Final

from textgauge._version import __version__
from textgauge.engine.cluster.connection import Connection
from textgauge.errors import InputError
from textgauge.io.environment import source_digest

#: The worker's address; "done", "refused" or "foreign"; and the result, message or version.
Reply = tuple[str, str, Any]

_ANSWER_WITHIN: Final = 600  # seconds


def entry_point() -> Callable[..., Reply]:
    """A local function, which Dask sends whole: a scheduler needs no textgauge to pass it on, and
    a worker with none, or with another, can still say so."""
    wanted = f"textgauge {__version__} (code {source_digest()})"

    def textgauge(function: str, *arguments: object, dask_worker: Any = None) -> Reply:
        from importlib import import_module

        worker = dask_worker or import_module("distributed").get_worker()
        found = "no textgauge"
        try:
            package = import_module("textgauge")
            found = f"textgauge {package.__version__}"
            found += f" (code {import_module('textgauge.io.environment').source_digest()})"
        except ImportError:
            pass
        if found != wanted:
            return worker.address, "foreign", (found, wanted)
        called = getattr(import_module("textgauge.engine.cluster.worker"), function)
        try:
            return worker.address, "done", called(worker, *arguments)
        except package.InputError as error:
            return worker.address, "refused", str(error)

    return textgauge


def result_of(reply: Reply) -> Any:
    address, status, value = reply
    if status == "foreign":
        raise InputError(
            f"The worker {address} has {value[0]}, and this machine has {value[1]}. Install the "
            "same on every worker, and start them again."
        )
    if status == "refused":
        raise InputError(value)
    return value


def call_each(
    connection: Connection,
    addresses: Sequence[str],
    function: str,
    *arguments: object,
    timeout: float = _ANSWER_WITHIN,
) -> dict[str, Any]:
    """The result of each of these workers that is still there. The message is sent only once."""
    if not addresses:
        return {}
    with connection.talking():
        replies = connection.client.run(
            entry_point(),
            function,
            *arguments,
            workers=list(addresses),
            on_error="return",
            callback_timeout=timeout,
        )
    for reply in replies.values():
        if isinstance(reply, Exception) and not isinstance(reply, OSError):
            raise reply
    return {
        address: result_of(reply)
        for address, reply in replies.items()
        if not isinstance(reply, OSError)
    }
