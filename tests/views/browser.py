"""A browser for the tests and the pictures of the pages."""

import os
import shutil
from pathlib import Path

NARROW = {"width": 390, "height": 760}
WIDE = {"width": 1280, "height": 760}

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_READABILITY = Path(__file__).with_name("readability.js")
_NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking", "--disable-component-update", "--disable-quic",
    "--disable-sync", "--no-first-run", "--disable-gpu",
]  # fmt: skip


def find_browser():
    """The path in TEMPLATE_LENS_BROWSER, or of a Chromium on the PATH, or None."""
    found = filter(None, map(shutil.which, _NAMES))
    return os.environ.get("TEMPLATE_LENS_BROWSER") or next(found, None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_browser(), args=_NO_BACKGROUND_TRAFFIC)


def word(index):
    return f'[data-word="{index}"]'


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def unreadable(page):
    """Each text on show that is cut off, tiny, or under a contrast of 4.5 in either theme."""
    faults = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        faults += [f"{scheme}: {fault}" for fault in page.evaluate(_READABILITY.read_text())]
    return faults
