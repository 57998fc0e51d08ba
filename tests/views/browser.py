"""Finding a browser for the tests and the pictures of the pages."""

import os
import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update"]


def find_browser():
    """The path in TEMPLATE_LENS_BROWSER, or of a Chromium on the PATH, or None."""
    found = filter(None, map(shutil.which, _NAMES))
    return os.environ.get("TEMPLATE_LENS_BROWSER") or next(found, None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_browser(), args=_NO_BACKGROUND_TRAFFIC)
