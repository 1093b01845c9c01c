"""Many simulated raters at once. The client is bare, to leave the processor to the server."""

import asyncio
import json
import random
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass
class Tally:
    #: By page key: the rating that the server acknowledged; the link and rating that were sent.
    acknowledged: dict = field(default_factory=dict)
    sent: dict = field(default_factory=dict)
    #: Seconds from sending each rating to having the next page.
    waits: list = field(default_factory=list)
    errors: list = field(default_factory=list)


async def _exchange(stream, method, path, body=None):
    reader, writer = stream
    content = json.dumps(body).encode() if body else b""
    head = f"{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(content)}\r\n\r\n"
    writer.write(head.encode() + content)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    content = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
    if head.split()[1] != b"200":
        raise ConnectionError(content.decode())
    return json.loads(content)


async def rate(link, tally, pause, going_on):
    """Scores from 0 to 100, with pauses of `pause` seconds on average, while `going_on()`."""
    address, draws = urlsplit(link), random.Random(link)
    try:
        stream = await asyncio.open_connection(address.hostname, address.port)
        try:
            page = await _exchange(stream, "GET", address.path + "/page")
            while "done" not in page and going_on():
                await asyncio.sleep(draws.uniform(0, 2 * pause))
                rating = {"key": page["key"], "request": str(draws.random()), "seconds": pause}
                rating["answer"] = [{"value": draws.randrange(101)}]
                tally.sent[page["key"]], start = (link, rating), time.perf_counter()
                page = await _exchange(stream, "POST", address.path + "/rating", rating)
                tally.waits.append(time.perf_counter() - start)
                tally.acknowledged[rating["key"]] = rating
        finally:
            stream[1].close()
    except (OSError, asyncio.IncompleteReadError) as error:
        tally.errors.append(error)


def crowd(links, pause, going_on):
    """`going_on` is given the tally so far."""
    tally = Tally()

    async def everyone():
        await asyncio.gather(*(rate(link, tally, pause, lambda: going_on(tally)) for link in links))

    asyncio.run(everyone())
    return tally
