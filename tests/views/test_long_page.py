"""A long answer, with thinking, in a real browser."""

import pytest

from tests.views.browser import NARROW, WIDE, texts, unreadable, word
from tests.views.made_up import SOLVED, long_answer

each_screen = pytest.mark.parametrize("screen", [NARROW, WIDE], ids=["narrow", "wide"])
# Whether the element is what one sees at each of its corners.
IS_IN_VIEW = """element => {
    const { left, right, top, bottom } = element.getClientRects()[0];
    return [[left + 4, top + 2], [right - 4, bottom - 2]]
        .every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
}"""


@pytest.fixture(scope="module")
def result():
    return long_answer(70)


def test_thinking_is_set_apart_and_folds(result, visit):
    page = visit(result.to_html())
    assert page.inner_text(".tl-answer > .tl-passage").strip() == SOLVED
    assert page.inner_text(".tl-thinking summary").endswith("280 content, 1 in doubt, 2 missed")
    assert page.locator(word(1)).is_hidden()
    page.click(".tl-thinking summary")
    assert page.locator(word(1)).is_visible()
    assert texts(page, ".tl-word.tl-markup") == ["<think>", "</think>"]
    page.keyboard.press("]")
    assert " ".join(texts(page, ".tl-answer p")).split() == result.variants[1].answer.split()


@each_screen
def test_the_next_miss_is_unfolded_and_in_view_with_the_controls(screen, result, visit):
    page = visit(result.to_html(), viewport=screen)
    for _ in range(2):
        page.keyboard.press("n")
        assert "wanted 77, wrote 67" in page.inner_text(".tl-details")
        for part in (".tl-kept", ".tl-switch", ".tl-details > p"):
            assert page.locator(part).evaluate(IS_IN_VIEW), part
    for _ in range(6):
        page.keyboard.press("]")
        assert page.locator(".tl-kept").evaluate(IS_IN_VIEW)
    assert page.evaluate("scrollY") > screen["height"]
    assert unreadable(page) == []


@each_screen
def test_the_details_never_cover_the_word(screen, visit):
    page = visit(long_answer(40, thinking=False).to_html(), viewport=screen)
    for index in (60, 75, 90, 500):
        page.locator(word(index)).evaluate("element => element.scrollIntoView({block: 'center'})")
        page.hover(word(index))
        assert page.locator(word(index)).evaluate(IS_IN_VIEW)
        page.click(word(index + 15))
        assert page.locator(word(index + 15)).evaluate(IS_IN_VIEW)
    page.click(word(1))
    for _ in range(40):
        page.keyboard.press("Tab")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.locator(".tl-kept").evaluate(IS_IN_VIEW)


def test_the_place_outlasts_letting_go_and_a_reload(result, visit):
    page = visit(result.to_html())
    page.keyboard.press("p")
    at = int(page.get_attribute(".tl-kept", "data-word"))
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    for _ in range(2):
        assert page.get_attribute(".tl-kept", "data-word") == str(at - 1)
        assert page.inner_text("output") == "Variant 2 of 7"
        page.wait_for_function(f"() => ({IS_IN_VIEW})(document.querySelector('.tl-kept'))")
        page.reload()


def test_a_phone_gets_no_key_hints_and_no_empty_strip(result, visit):
    page = visit(result.to_html(), viewport=NARROW)
    assert page.locator("kbd:visible, .tl-inspector:visible").count() == 0


def test_the_overview_shows_each_sentence_and_jumps_there(result, visit):
    page = visit(result.to_html())
    page.get_by_text("Overview").click()
    signs = texts(page, ".tl-sentences button")
    assert len(signs) == 2 * 70 + 2 and signs[:2] == ["•", ""]
    assert [(at // 2 + 1, sign) for at, sign in enumerate(signs) if sign in ("?", "✗")] == [
        (10, "?"),
        (30, "✗"),
        (60, "✗"),
    ]
    page.locator(".tl-sentences button", has_text="✗").last.click()
    assert page.locator(".tl-kept.tl-missed").evaluate(IS_IN_VIEW)
    assert int(page.get_attribute(".tl-kept", "data-word")) > 800
