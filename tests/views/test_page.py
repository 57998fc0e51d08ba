"""The pages, driven in a real browser."""

import pytest

from tests.views.made_up import DIFFERENCE, HOSTILE, classification, trace


def word(index):
    return f'[data-word="{index}"]'


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_pointing_lights_up_sources_slots_and_levels(visit):
    page = visit(trace().to_html())
    page.hover(word(DIFFERENCE))
    assert texts(page, ".tl-word.tl-lit") == ["54", "28"]
    assert texts(page, ".tl-slot.tl-lit") == ["28", "54"]
    assert texts(page, ".tl-node.tl-lit title") == ["T2: 28", "T6: 54"]
    assert page.locator(".tl-arrows path").count() == 4
    assert all(fact in page.inner_text(".tl-details") for fact in ("computed", "54 - 28", "1 of 2"))

    page.locator(".tl-slot", has_text="54").hover()
    assert texts(page, ".tl-word.tl-lit") == ["54", "26", "26"]
    page.hover('[data-level="3"] text >> nth=0')
    assert texts(page, ".tl-stage .tl-lit") == ["bales"] * 3
    page.hover("h1")
    assert page.locator(".tl-lit, .tl-arrows path").count() == 0


def test_the_keyboard_reaches_every_word_and_variant(visit):
    page = visit(trace().to_html())
    page.focus(word(0))
    for key, index in [("Tab", 3), ("Tab", 5), ("ArrowRight", 6), ("End", 14), ("Home", 0)]:
        page.keyboard.press(key)
        assert page.get_attribute(".tl-word.tl-pointed", "data-word") == str(index)
    page.focus(word(DIFFERENCE))
    page.keyboard.press("]")
    assert texts(page, ".tl-word.tl-lit") == ["90", "13"]
    page.keyboard.press("[")
    page.keyboard.press("[")
    assert texts(page, ".tl-word.tl-lit") == ["77", "41"]
    page.keyboard.press("Escape")
    assert page.locator(".tl-lit").count() == 0


def test_the_switch_shows_each_variant_verbatim_with_its_misses(visit):
    result = trace()
    page = visit(result.to_html())
    for variant, misses in [(1, ["77"]), (2, []), (0, [])]:
        page.get_by_label("Next variant").click()
        assert page.text_content(".tl-prompt") == result.variants[variant].prompt
        assert page.text_content(".tl-answer") == "".join(w.fills[variant] for w in result.words)
        assert texts(page, ".tl-word.tl-missed") == misses
    page.get_by_role("slider").press("End")
    assert page.inner_text("output") == "Variant 2 of 2"


def test_a_classification_shows_score_and_fills_on_hover_and_on_focus(visit):
    page = visit(classification().to_html())
    page.hover(word(10))
    assert texts(page, ".tl-fills span") == ["Tim", "Victor", "Noah"]
    assert "0.750" in page.inner_text(".tl-details")
    page.focus(word(0))
    assert "0.010" in page.inner_text(".tl-details")


@pytest.mark.parametrize("make", [classification, trace])
def test_markup_in_the_text_never_runs(make, visit):
    page = visit(make(HOSTILE).to_html())
    page.hover(word(15))
    page.keyboard.press("Tab")
    page.get_by_label("Next variant").click()
    assert page.evaluate("window.hacked") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    for part in (".tl-prompt", ".tl-answer"):
        assert "<script>window.hacked = 1</script>" in page.inner_text(part)


def test_two_in_one_notebook_work_apart_and_leave_it_alone(visit):
    fragment = trace()._repr_html_()
    page = visit(f'<!doctype html><meta charset="utf-8"><h1>Notes</h1>{fragment}{fragment}')
    first, second = page.locator(".tl-lens").all()
    second.get_by_label("Next variant").click()
    second.locator(word(DIFFERENCE)).hover()
    assert texts(second, ".tl-word.tl-lit") == ["90", "13"]
    assert (texts(first, ".tl-lit"), texts(first, "output")) == ([], ["Original"])
    assert page.locator("[id]").count() == 0
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"


def test_the_page_fits_a_narrow_screen_and_follows_the_colour_scheme(visit):
    page = visit(trace(" " + "long" * 60).to_html(), viewport={"width": 340, "height": 640})
    page.focus(word(15))
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    for scheme, is_dark in [("light", False), ("dark", True)]:
        page.emulate_media(color_scheme=scheme)
        style = page.locator(".tl").evaluate("element => ({...getComputedStyle(element)})")
        ink, paper = (int(style[key][4:].split(",")[0]) for key in ("color", "backgroundColor"))
        assert (ink > 200 and paper < 50) if is_dark else (ink < 50 and paper > 200)


def test_the_text_is_there_without_scripts(visit):
    page = visit(trace().to_html(), java_script_enabled=False)
    assert page.text_content(".tl-answer") == trace().answer
    assert page.get_attribute(word(DIFFERENCE), "title") == "content, score 0.750"
    assert page.locator(".tl-switch").is_hidden()
