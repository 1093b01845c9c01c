"""The raters' routes. A rater's token opens that rater's pages and nothing else."""

from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError

from textgauge.study.design.lengths import has_long_inputs
from textgauge.study.design.model import Study
from textgauge.study.store.desk import View
from textgauge.study.store.raters import Rater, Refused, rater_with
from textgauge.web.guard import body_of
from textgauge.web.site import Site

_Body = TypeVar("_Body", bound=BaseModel)


class _Rating(BaseModel, strict=True):
    key: str = Field(max_length=64)
    request: str = Field(min_length=1, max_length=64)
    answer: Any
    comment: str = Field(default="", max_length=2000)
    seconds: float = Field(ge=0, le=1e7)


class _Arrival(BaseModel, strict=True):
    worker: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}$")
    browser: str = Field(pattern=r"^[0-9a-f]{32}$")


def add_rater_routes(app: FastAPI, site: Site) -> None:
    desk, run, settings = site.desk, site.writer.run, _for_raters(site.study)

    def rater(token: str) -> Rater:
        if (found := rater_with(site.db, token)) is None:
            raise HTTPException(404)
        return found

    @app.post("/rate/{token}/rating")
    async def rating(token: str, request: Request) -> Response:
        sent = await _parsed(request, _Rating)

        def keep() -> View:
            who = rater(token)
            following = desk.record(
                who, sent.key, sent.request, sent.answer, sent.comment, sent.seconds
            )
            return desk.view(who, following)

        return JSONResponse(await run(keep))

    @app.get("/rate/{token}/page")
    async def page(
        token: str, position: Annotated[int | None, Query(ge=1, le=10**9)] = None
    ) -> Response:
        return JSONResponse(await run(lambda: desk.view(rater(token), position)))

    @app.post("/rate/{token}/more")
    async def more(token: str) -> Response:
        def go_on() -> View:
            desk.volunteer(rater(token))
            return desk.view(rater(token))

        return JSONResponse(await run(go_on))

    @app.get("/rate/{token}")
    async def rate(token: str) -> Response:
        # Only the script asks for a page, so a mail program's preview of the link holds no item.
        await run(lambda: rater(token))
        return site.page("rate.html", study=settings)


def add_crowd_routes(app: FastAPI, site: Site) -> None:
    def require_shared(token: str) -> None:
        site.require("shared_token", token)
        if not site.study.crowd.shared_link:
            raise Refused("This study is not taking new raters.")

    @app.get("/join/{token}")
    async def welcome(token: str) -> Response:
        require_shared(token)
        return site.page("join.html", title=site.study.title)

    @app.post("/join/{token}")
    async def join(token: str, request: Request) -> Response:
        require_shared(token)
        sent = await _parsed(request, _Arrival)
        own = await site.writer.run(lambda: site.desk.join(sent.worker, sent.browser))
        return JSONResponse({"token": own})


async def _parsed(request: Request, shape: type[_Body]) -> _Body:
    try:
        return shape.model_validate_json(await body_of(request))
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "body")
        raise HTTPException(422, f"The request's {field} is not valid.") from None


def _for_raters(study: Study) -> dict[str, Any]:
    """All that the browser learns of the study's settings."""
    asked = {"text", "labels", "severities", "categories"}
    return study.model_dump(include={"title", "protocol", "language", "instructions"}) | {
        "questions": [question.model_dump(include=asked) for question in study.questions],
        "ties": study.comparison.ties,
        "long_inputs": has_long_inputs(study),
    }
