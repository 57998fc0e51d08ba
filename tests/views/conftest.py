import os

import pytest
from playwright.sync_api import sync_playwright

from tests.views.browser import find_browser, launch


@pytest.fixture
def shown(capsys, monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)

    def show(result, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        result.show()
        return capsys.readouterr().out

    return show


@pytest.fixture(scope="module")
def browser():
    if not find_browser():
        stop = pytest.fail if os.environ.get("TEMPLATE_LENS_NEEDS_BROWSER") else pytest.skip
        stop("No browser found: install Chromium, or set TEMPLATE_LENS_BROWSER to its path.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens some HTML or a file, and fails the test on any script error or request."""
    pages, faults = [], []

    def open_page(html, **options):
        path = html
        if isinstance(html, str):
            path = tmp_path / "page.html"
            path.write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: is_a_local_page(sent) or faults.append(sent.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def is_a_local_page(request):
    return request.is_navigation_request() and request.url.startswith("file:")
