"""An answer in Markdown and LaTeX, in a real browser."""

import pytest

from tests.runs.made_up_runs import written
from tests.views.browser import NARROW, WIDE, texts, unreadable, word
from tests.views.made_up import measured, variation

ANSWER = r"""### Adding
Hana has **14 + 23 = 37** marbles, which cost $5 and $7.
\[ \frac{14 + 23}{2} = \frac{37}{2} = 18.5 \text{ in each bag, whatever the bags are made of} \]

| Who | Marbles |
|---|---|
| Hana | $37$ |

So $\oops{14}$ and \boxed{37}."""
NUMERATOR = "mfrac .tl-content >> nth=1"


def index_of(result, text, nth=0):
    return [at for at, each in enumerate(result.words) if each.text.strip() == text][nth]


@pytest.fixture(scope="module")
def result():
    base = variation(ANSWER)
    changes = {
        index_of(base, "23", 1): {"wrote": {1: (" 70", "wrong")}},
        index_of(base, "{"): {"doubt": "not read", "verdict": "untested"},
    }
    return measured(base, changes)


def box(page, selector):
    return page.locator(selector).bounding_box()


def test_fractions_display_maths_and_tables_are_typeset(result, visit):
    page = visit(result.to_html(), java_script_enabled=False)
    above, below = (box(page, f"mfrac >> nth=0 >> :scope > * >> nth={at}") for at in (0, 1))
    assert above["y"] + above["height"] <= below["y"]
    line, formula = box(page, ".tl-answer strong >> nth=0"), box(page, ".tl-display math >> nth=0")
    assert formula["y"] > line["y"] + line["height"] and formula["x"] > box(page, ".tl-answer")["x"]
    assert texts(page, ".tl-answer :is(h5, th, td)") == ["Adding", "Who", "Marbles", "Hana", "37"]
    shown = page.inner_text(".tl-answer")
    assert "cost $5 and $7" in shown and r"$\oops{14}$" in shown
    assert not any(source in shown for source in ("**", "###", "frac", r"\[", "boxed", "|"))


def test_a_word_inside_a_formula_is_marked_chosen_and_varied(result, visit):
    page = visit(result.to_html())
    page.click(NUMERATOR)
    assert texts(page, ".tl-details > p > b") == ["23"] and "23" in texts(page, ".tl-slot.tl-lit")
    page.keyboard.press("ArrowLeft")
    assert texts(page, "mo.tl-kept") == ["+"]
    page.keyboard.press("]")
    assert texts(page, "mfrac") == ["25+322", "572"] and texts(page, "menclose") == ["57"]
    page.click("mtext >> text=bags")
    assert texts(page, ".tl-details > p > b") == ["bags"]


def test_what_the_model_wrote_stands_under_the_line_and_covers_nothing(result, visit):
    page = visit(result.to_html())
    page.keyboard.press("n")
    missed, beside = box(page, "mfrac .tl-missed"), box(page, "mfrac .tl-content >> nth=0")
    assert missed["y"] == pytest.approx(beside["y"], abs=4)
    assert missed["height"] > beside["height"] + 12
    assert (
        missed["y"] + missed["height"] <= box(page, "mfrac >> nth=0 >> :scope > mrow >> nth=1")["y"]
    )
    label = page.locator("mfrac .tl-missed").evaluate("e => getComputedStyle(e, '::after').content")
    assert label == '"wrote\N{NO-BREAK SPACE}70"'


def test_the_text_as_typed_has_every_word_and_opens_for_one_that_is_not_drawn(result, visit):
    page = visit(result.to_html())
    page.keyboard.press("]")
    brace = word(index_of(result, "{"))
    assert page.locator(brace).count() == 0
    page.keyboard.press("d")
    assert page.locator(f"{brace}.tl-kept").is_visible()
    assert page.text_content(".tl-answer") == result.variants[1].answer
    assert page.locator(".tl-answer .tl-word").count() == len(result.words)
    page.get_by_role("button", name="Show as typed").click()
    assert texts(page, "menclose") == ["57"]


@pytest.mark.parametrize("screen", [NARROW, WIDE], ids=["narrow", "wide"])
def test_maths_is_readable_on_any_screen(screen, result, visit):
    page = visit(result.to_html(), viewport=screen)
    page.keyboard.press("n")
    assert unreadable(page) == []


def test_an_answer_that_was_not_analysed_is_typeset_and_loads_nothing(visit):
    hostile = r"![x](https://example.org/x.png) [y](javascript:1) $\href{https://example.org}{z}$"
    page = visit(written(r"What is $\frac{1}{2}$?", f"{ANSWER}\n\n{hostile}").to_html())
    assert page.locator("mfrac").count() == 3 and hostile in page.inner_text("main")
    assert page.locator("main :is(a, img, [href])").count() == 0
