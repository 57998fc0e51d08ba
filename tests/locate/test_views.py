import csv
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.results import location
from template_lens.views.location.wording import sentence
from tests.views.browser import NARROW, WIDE, unreadable
from tests.views.conftest import browser, shown, visit  # noqa: F401
from tests.views.made_up import HOSTILE

# ruff: noqa: F811

SAMPLE = Path(__file__).parents[1] / "samples" / "format-1" / "location.json"
PAIR = location.Pair(original=(1, 2, 3), varied=(1, 4, 3), read=2, tokens=(2, 4))


def path(shift=9.0, slot="14", effects=(0.6, -0.3, 0.05)):
    places = [
        location.Place(text=slot, positions=(0,), effects=(0.1, 0.1, 0, 0, 0)),
        location.Place(text=slot, positions=(1,), effects=(0.9, 0.9, 0.8, 0.4, 0)),
        location.Place(text="=", positions=(2,), effects=(0, 0, 0.08, 0.5, 1)),
    ]
    heads = [
        location.Head(layer=3, head=head, estimate=effect, effect=effect if head < 2 else None)
        for head, effect in enumerate(effects)
    ]
    return location.Path(slot=slot, pairs=[PAIR], shift=shift, places=places, heads=heads)


def result_with(*paths):
    return tl.load_result(SAMPLE).model_copy(update={"paths": paths})


UNALIGNED = location.Path(slot="6")
IGNORED = location.Path(slot="7", pairs=[PAIR], shift=0.0)
MOVE = "The effect of 14 moves from “14” at token 1 to the read position in layers 2 to 3"


@pytest.mark.parametrize(
    ("own", "wanted"),
    [
        (path(), f"{MOVE}, carried most by head 3.0, against head 3.1."),
        (path(effects=(0.05, 0.04, 0.5)), f"{MOVE}, and no one head carries 0.1 of it."),
        (path(effects=()), f"{MOVE}."),
        (path(shift=-0.2), "The model hardly follows 14"),
        (IGNORED, "The model ignores 7"),
        (UNALIGNED, "6 was not patched"),
    ],
)
def test_the_sentence_names_only_what_was_measured(own, wanted):
    assert sentence(own).startswith(wanted)


def test_the_terminal_has_the_sentence_and_both_grids(shown):
    lines = [" ".join(line.split()) for line in shown(result_with(path(), IGNORED)).splitlines()]
    assert lines[1].startswith(MOVE)
    assert {"“14” at token 1 9 9 8 4 .", "read, after “=” . . 1 5 #", "head 1 -3"} <= set(lines)
    assert any("3.2 (+0.05, estimated)" in line for line in lines)


def test_every_form_is_written_whatever_the_paths_hold(tmp_path):
    result = result_with(path(slot=HOSTILE), path(effects=()), IGNORED, UNALIGNED)
    for name in ("a.svg", "a.csv"):
        result.save(tmp_path / name)
    assert (tmp_path / "a.svg").read_text().count("<image") >= 3
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * 15 + 3 + 2
    assert (rows[15]["layer"], rows[15]["head"], rows[15]["effect"]) == ("3", "0", "0.6")


@pytest.mark.parametrize("viewport", [NARROW, WIDE])
def test_the_page_is_readable_and_keeps_text_as_text(visit, viewport):
    page = visit(result_with(path(), path(slot=HOSTILE), IGNORED).to_html(), viewport=viewport)
    assert page.locator(".tl-finding").first.inner_text().startswith(MOVE)
    first = page.locator(".tl-path").first
    assert first.locator("td.tl-effect").count() == 15 + 3
    assert first.locator("td.tl-exact.tl-against").get_attribute("title").startswith("Head 3.1")
    assert unreadable(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
