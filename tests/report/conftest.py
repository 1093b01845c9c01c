import pytest

import textgauge as tg
from tests.support import example


@pytest.fixture(scope="session")
def walks():
    metrics = ["bleu", "ter", "parent"]
    tags = {"half": ["early"] * 12 + ["late"] * 12, "unique": range(24)}
    return tg.evaluate(
        example.SYSTEMS, example.REFERENCES, metrics, tables=example.TABLES, tags=tags
    )


@pytest.fixture
def visit(browser):
    """Opens a report, and fails the test on any error, dialog or request that the page causes."""
    pages, troubles = [], []

    def open_page(path, **options):
        page, address = browser.new_page(**options), path.as_uri()
        pages.append(page)
        page.set_default_timeout(15_000)
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: troubles.append(line.text))
        page.on("request", lambda sent: sent.url == address or troubles.append(sent.url))
        page.goto(address)
        if options.get("java_script_enabled", True):
            page.wait_for_selector(".segment")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []
