"""The docs point only at files, code and pages that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
