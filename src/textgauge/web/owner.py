"""The owner's page: progress, the raters' links and their quality."""

import asyncio
import time
from urllib.parse import parse_qs

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from textgauge.study.quality import rater_quality
from textgauge.study.store.database import transaction
from textgauge.study.store.exclusions import set_exclusion
from textgauge.study.store.progress import progress, roster
from textgauge.study.store.raters import add_links, personal_links
from textgauge.study.store.reading import read_study
from textgauge.web.guard import body_of
from textgauge.web.site import Site


def add_owner_routes(app: FastAPI, site: Site) -> None:
    @app.get("/owner/{token}")
    async def overview(token: str) -> Response:
        site.require("owner_token", token)
        return await asyncio.to_thread(_overview, site)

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


def _overview(site: Site) -> Response:
    """It reads through a connection of its own, so raters do not queue behind it."""
    with transaction(site.path) as db:
        found, raters = progress(db, site.study.assignment.raters_per_item), roster(db)
    ratings = read_study(site.path)
    comments = {(j.rater, j.item, j.comment): None for j in ratings.judgements if j.comment}
    return site.page(
        "owner.html",
        site=site,
        progress=found,
        raters=raters,
        quality={found.rater: found for found in rater_quality(ratings)},
        comments=list(comments),
        now=time.time(),
    )
