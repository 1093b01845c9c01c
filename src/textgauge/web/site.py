"""What the routes share."""

import secrets
from functools import cached_property
from pathlib import Path

import jinja2
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse

from textgauge.study.store.database import connect, keys, transaction
from textgauge.study.store.desk import Desk
from textgauge.study.store.raters import personal_links
from textgauge.study.store.revisions import current_revision, stored_study
from textgauge.web.writer import Writer


class Site:
    """The study in force in a database. `url` is where raters reach it, without a last slash."""

    def __init__(self, path: Path, url: str) -> None:
        self.path, self.url = path, url
        with transaction(path) as db:
            self.study, revision = stored_study(db, str(path)), current_revision(db)
            self._keys = keys(db)
        self.db = connect(path)
        self.desk = Desk(self.db, self.study, revision)
        self.writer = Writer(self.db, path, revision)

    def link(self, route: str, token: str) -> str:
        return f"{self.url}/{route}/{token}"

    @property
    def owner_link(self) -> str:
        return self.link("owner", self._keys["owner_token"])

    @property
    def shared_link(self) -> str | None:
        shared = self.study.crowd.shared_link
        return self.link("join", self._keys["shared_token"]) if shared else None

    def rater_links(self) -> dict[str, str]:
        return {name: self.link("rate", token) for name, token in personal_links(self.db).items()}

    def require(self, key: str, token: str) -> None:
        if not secrets.compare_digest(token.encode(), self._keys[key].encode()):
            raise HTTPException(404)

    @cached_property
    def _templates(self) -> jinja2.Environment:
        return jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def page(self, template: str, status: int = 200, **values: object) -> HTMLResponse:
        return HTMLResponse(self._templates.get_template(template).render(values), status)
