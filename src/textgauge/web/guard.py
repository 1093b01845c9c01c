"""What holds for every request: a limit on its size, and headers that confine the page."""

from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY: Final = 64 * 1024

_POLICY: Final = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS: Final = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),  # the address is the rater's key
    (b"x-robots-tag", b"noindex"),
    (b"cache-control", b"no-store"),
]


def guarded(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        await app({**scope, "client": None}, receive, send_with_headers)

    return serve


async def body_of(request: Request) -> bytes:
    """The only way in which a body is read. It stops at the limit, whatever length is declared."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise HTTPException(413, f"A request may have at most {LARGEST_BODY} bytes.")
    except ClientDisconnect:
        raise HTTPException(400, "The request was cut short.") from None
    return bytes(body)
