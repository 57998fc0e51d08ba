"""The docs point only at files, code and pages that exist, and the reference is current."""

import inspect
import re
from pathlib import Path

import pytest

from docs import write_reference

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_layout_names_code_that_exists():
    page = (ROOT / "docs/layout.md").read_text(encoding="utf-8")
    places = re.findall(r"`(?!tests)([\w/]+\.py)`(?:: `(\w+)`)?", page)
    assert places
    for path, name in places:
        source = (ROOT / "src/template_lens" / path).read_text(encoding="utf-8")
        assert not name or re.search(rf"(def|class) {name}\b", source), f"{name} is not in {path}"


def test_the_reference_is_current():
    saved = write_reference.PAGE.read_text(encoding="utf-8")
    assert saved.strip() == write_reference.page(), "Run `make docs`."


@pytest.mark.parametrize("name", write_reference.public())
def test_a_public_function_explains_its_arguments(name):
    member = write_reference.public()[name]
    assert write_reference.sections(member)["Summary"]
    if write_reference.signature(member):
        expected = set(inspect.signature(member).parameters) - {"self"}
        assert set(write_reference.arguments(member)) == expected


def test_every_picture_is_shown():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert not [path for path in (ROOT / "docs/images").iterdir() if path.name not in text]
