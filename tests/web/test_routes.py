"""What the server tells, refuses and keeps."""

import re
import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient

from tests.support.simulated_study import careful_reply, install, study_of
from textgauge.study.store.raters import personal_links
from textgauge.study.store.reading import read_study
from textgauge.web.app import application
from textgauge.web.site import Site

CROWD = {"shared_link": True, "completion_code": "C0DE", "completion_url": "https://example.org/c"}


class Server:
    def __init__(self, site, client):
        self.site, self.client = site, client
        self.links = [site.link("rate", token) for token in personal_links(site.db).values()]

    def page(self, link, **query):
        return self.client.get(link + "/page", params=query).json()

    def rate(self, link, page, value=3, **fields):
        rating = {"key": page["key"], "request": "a", "answer": [{"value": value}], "seconds": 2}
        return self.client.post(link + "/rating", json=rating | fields)

    def join(self, worker, browser="0" * 32):
        return self.client.post(self.site.shared_link, json={"worker": worker, "browser": browser})

    @property
    def ratings(self):
        return read_study(self.site.path)


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def started(study):
            install(study, tmp_path / "study.toml")
            site = Site(tmp_path / "study.db", "")
            stack.enter_context(closing(site.db))
            return Server(site, stack.enter_context(TestClient(application(site))))

        yield started


@pytest.mark.parametrize("protocol", ["likert", "ranking"])
def test_the_browser_learns_nothing_of_systems_items_or_checks(start, protocol):
    checks = dict.fromkeys(("attention", "degraded", "repeats"), 0.3)
    server = start(study_of(protocol, 6, checks=checks, crowd=CROWD))
    link, pages = server.links[0], []
    told = server.client.get(link).text
    page = server.page(link)
    while "done" not in page:
        pages.append(page)
        response = server.rate(link, page, answer=[careful_reply(protocol, page["texts"])])
        told, page = told + response.text + str(response.headers), response.json()
    assert {j.kind for j in server.ratings.judgements} == {
        "ordinary",
        "attention",
        "degraded",
        "repeat",
    }
    for secret in ("sys-", "seg-", "degraded", "attention", "C0DE", server.site.owner_link[-32:]):
        assert secret not in told
    assert {tuple(page) for page in pages} == {("source", "key", "position", "total", "texts")}
    assert [(p["position"], p["total"]) for p in pages] == [
        (i + 1, len(pages)) for i in range(len(pages))
    ]
    assert len({page["key"] for page in pages}) == len(pages)


def test_a_token_opens_only_its_own_pages(start):
    server = start(study_of(crowd=CROWD))
    mine, theirs = server.links[:2]
    page = server.page(theirs)
    server.rate(theirs, page, 5)
    assert server.rate(mine, page, 1, request="b").status_code == 409
    assert "answer" not in server.page(mine, position=1)
    assert [(j.rater, j.value) for j in server.ratings.judgements] == [("rater-2", 5)]
    tokens = {"rate": mine, "owner": server.site.owner_link, "join": server.site.shared_link}
    for route in tokens:
        for kind, link in (tokens | {"none": "é" * 32}).items():
            status = server.client.get(f"/{route}/{link[-32:]}").status_code
            assert status == (200 if kind == route else 404)
    assert server.client.post(f"/owner/{mine[-32:]}", data={"add": "link"}).status_code == 404
    assert server.client.get("/docs").status_code == 404


def test_bad_requests_are_refused_and_leave_nothing(start):
    server = start(study_of())
    link = server.links[0]
    page, post = server.page(link), server.client.post
    for value in (0, 6, 2.5, True, "3", None, [3], 10**30):
        assert server.rate(link, page, value).status_code == 422
    for fields in ({"seconds": -1}, {"answer": []}, {"comment": "x" * 2001}, {"request": 1}):
        assert server.rate(link, page, **fields).status_code == 422
    for body in (b"", b"\xff", b"[" * 5000, b'{"key": "\\ud800"}', b'{"seconds": NaN}'):
        assert post(link + "/rating", content=body).status_code == 422
    assert post(link + "/rating", content=b" " * 70_000).status_code == 413
    assert post(link + "/rating", content=(b" " * 1000 for _ in range(70))).status_code == 413
    assert server.client.get(link + "/page", params={"position": 10**30}).status_code == 422
    assert server.ratings.judgements == ()
    assert server.page(link) == page


def test_every_response_carries_the_policy(start):
    server = start(study_of())
    for path in ("/", "/nowhere", "/assets/rate.js", server.links[0], server.site.owner_link):
        headers = server.client.get(path).headers
        assert "default-src 'none'; script-src 'self'; " in headers["content-security-policy"]
        assert headers["referrer-policy"] == "no-referrer"


def test_every_style_sheet_of_a_page_is_served(start):
    server = start(study_of())
    links = re.findall(r'stylesheet" href="\.\.(.*?)"', server.client.get(server.links[0]).text)
    styles = "".join(server.client.get(link).text for link in links)
    used = set(re.findall(r"var\((--[\w-]+)\)", styles))
    assert "--ink" in used
    assert used <= set(re.findall(r"(--[\w-]+):", styles))


def test_a_worker_joins_once_and_gets_the_code_at_the_end(start):
    assignment = {"links": 0, "raters_per_item": 1, "per_rater": 3}
    server = start(study_of(items=1, assignment=assignment, crowd=CROWD))
    token = server.join("5f3a").json()["token"]
    assert server.join("5f3a").json()["token"] == token
    for same in ("5f3a", "5F3A"):
        assert "another browser" in server.join(same, "1" * 32).json()["detail"]
    assert server.join("{{%PROLIFIC_PID%}}").status_code == 422
    link = f"/rate/{token}"
    page = server.page(link)
    for _ in range(3):
        assert "C0DE" not in str(page)
        page = server.rate(link, page).json()
    assert page == {"done": True, "total": 3, "code": "C0DE", "url": "https://example.org/c"}
    assert "all the raters" in server.join("late").json()["detail"]
    assert {j.rater for j in server.ratings.judgements} == {"5f3a"}


def test_the_owner_sees_progress_and_can_exclude(start):
    server = start(study_of(title="<i>Title</i>"))
    owner, link = server.site.owner_link, server.links[0]
    server.rate(link, server.page(link), comment="<script>alert(1)</script>")
    shown = server.client.get(owner).text
    assert '"ratings">1 <small>of 36' in shown
    assert "&lt;script&gt;alert(1)" in shown
    assert "<i>" not in shown + server.client.get(link).text
    shown = server.client.post(owner, data={"exclude": "rater-1", "reason": "Too fast"}).text
    assert '"ratings">0 <small>' in shown
    assert [(e.rater, e.reason) for e in server.ratings.exclusions] == [("rater-1", "Too fast")]
    server.client.post(owner, data={"include": "rater-1"}, follow_redirects=False)
    shown = server.client.post(owner, data={"add": "link"}).text
    assert '"ratings">1 <small>' in shown
    assert "rater-4" in shown
    assert server.client.post(owner, data={"exclude": "nobody"}).status_code == 422


def test_a_rating_that_cannot_be_committed_is_not_acknowledged(start):
    server = start(study_of())
    link, db = server.links[0], server.site.db
    page = server.page(link)
    assert [
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")
    ] == ["wal", 2]
    db.set_authorizer(
        lambda _, what, *__: sqlite3.SQLITE_DENY if what == "COMMIT" else sqlite3.SQLITE_OK
    )
    assert server.rate(link, page).status_code == 503
    assert server.ratings.judgements == ()
    db.set_authorizer(None)
    assert server.rate(link, page).status_code == 200
    assert len(server.ratings.judgements) == 1


@pytest.mark.parametrize("name", ["study.db", "study.db-wal"])
def test_no_rating_is_acknowledged_into_a_file_that_is_gone(start, tmp_path, name):
    server = start(study_of())
    link = server.links[0]
    page, moved = server.page(link), (tmp_path / name).rename(tmp_path / "moved")
    assert server.rate(link, page).status_code == 503
    moved.rename(tmp_path / name)
    assert server.rate(link, page).status_code == 200


def test_a_server_stops_taking_ratings_once_another_has_changed_the_study(start, tmp_path):
    server = start(study_of())
    install(study_of("direct"), tmp_path / "study.toml")
    assert server.client.get(server.links[0] + "/page").status_code == 503


def test_serve_refuses_clearly(cli, tmp_path, write):
    path = tmp_path / "study.toml"
    assert "Cannot read" in cli("study", "serve", path).refusal
    assert "study create" in cli("study", "serve", write("run.tg", "x")).refusal
    install(study_of(), path)
    whole = path.with_suffix(".db").read_bytes()
    assert "(.db)" in cli("study", "serve", write("copy.sqlite", whole)).refusal
    damaged = write("damaged.db", whole[:-4096] + bytes(4096))
    assert "restore a copy" in cli("study", "serve", damaged, "--port", 0).refusal
    assert "--url" in cli("study", "serve", path, "--url", "example.org").refusal
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("study", "serve", path, "--port", taken.getsockname()[1]).refusal
