"""Headless Chromium, for the pages that textgauge writes."""

import shutil
from contextlib import contextmanager

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def chromium_path():
    names = "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()
