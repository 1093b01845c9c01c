"""The application: routes, assets, and how refusals are answered."""

from typing import Final

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from textgauge.errors import InputError
from textgauge.study.design.answers import BadAnswer
from textgauge.study.store.raters import Refused
from textgauge.web.guard import guarded
from textgauge.web.owner import add_owner_routes
from textgauge.web.rating import add_crowd_routes, add_rater_routes
from textgauge.web.site import Site
from textgauge.web.writer import Unavailable

_STATUS: Final = {BadAnswer: 422, InputError: 422, Refused: 409, Unavailable: 503}
_UNKNOWN_LINK: Final = "To take part, open the link that you were sent, exactly as it was sent."


def application(site: Site) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    add_rater_routes(app, site)
    add_crowd_routes(app, site)
    add_owner_routes(app, site)
    app.mount(
        "/assets",
        StaticFiles(packages=[("textgauge.web", "assets"), ("textgauge.report", "styles")]),
    )

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, message = error.status_code, error.detail
            message = _UNKNOWN_LINK if status == 404 else message
        else:
            status, message = _STATUS[type(error)], str(error) or "Please try again in a moment."
        if "text/html" in request.headers.get("accept", ""):
            root = "/".join([".", *[".."] * (request.scope["path"].count("/") - 1)])
            return site.page("notice.html", status, root=root, message=message)
        return JSONResponse({"detail": message}, status)

    for kind in (HTTPException, *_STATUS):
        app.add_exception_handler(kind, refuse)
    return guarded(app)
