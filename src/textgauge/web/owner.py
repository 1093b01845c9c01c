"""The owner's page: progress, the raters' links and their quality."""

import asyncio
import json
import sys
import time
from subprocess import PIPE
from urllib.parse import parse_qs

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from textgauge.study.store.raters import add_links, personal_links, set_exclusion
from textgauge.web.guard import body_of
from textgauge.web.site import Site


def add_owner_routes(app: FastAPI, site: Site) -> None:
    @app.get("/owner/{token}")
    async def overview(token: str) -> Response:
        site.require("owner_token", token)
        return await _overview(site)

    @app.post("/owner/{token}")
    async def act(token: str, request: Request) -> Response:
        site.require("owner_token", token)
        fields = parse_qs((await body_of(request)).decode(errors="replace"))
        form = {name: values[0] for name, values in fields.items()}
        await site.writer.run(lambda: _act(site, form))
        return RedirectResponse(f"{token}#raters", 303)


def _act(site: Site, form: dict[str, str]) -> None:
    if "exclude" in form:
        set_exclusion(site.db, form["exclude"], form.get("reason", ""))
    elif "include" in form:
        set_exclusion(site.db, form["include"], None)
    elif "add" in form:
        add_links(site.db, len(personal_links(site.db)) + 1)
    else:
        raise HTTPException(422, "The form asks for nothing.")


async def _overview(site: Site) -> Response:
    """In a process of its own: in a thread, a large study's figures would hold up every rater."""
    command = [sys.executable, "-P", "-m", "textgauge.study.store.overview"]
    command += [str(site.path), str(site.study.assignment.raters_per_item)]
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
    figures, complaint = await process.communicate()
    if process.returncode:
        raise HTTPException(503, complaint.decode(errors="replace"))
    return site.page("owner.html", site=site, now=time.time(), **json.loads(figures))
