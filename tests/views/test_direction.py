"""Equations and LaTeX inside right-to-left text."""

import pytest
from playwright.sync_api import Page

from template_lens.runs.reporting.summary import save_summary
from template_lens.views.typesetting.prose import as_typed
from tests.runs.made_up_runs import run_folder
from tests.views.made_up import measured, variation

QUESTION = "لدى Hana الآن 14 + 23 تفاحة. كم المجموع؟"
ANSWER = "المجموع هو 14 + 23 = 37 تفاحة، أي $\\frac{14}{2} \\text{ كيس} = 7$ فقط."
FORMULA = ("mfrac", "math:last-child")
# Whether the characters of each place where the text stands are drawn from left to right.
IN_ORDER = """(root, wanted) => {
    const characters = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode;
        if (!node.parentElement.checkVisibility()) continue;
        for (let at = 0; at < node.length; at++) characters.push({ node, at });
    }
    const text = characters.map(({ node, at }) => node.data[at]).join("");
    const found = [];
    for (let start = -1; (start = text.indexOf(wanted, start + 1)) >= 0; ) {
        const lefts = characters.slice(start, start + wanted.length)
            .filter(({ node, at }) => /[!-~]/.test(node.data[at]))
            .map(({ node, at }) => {
                const range = new Range();
                range.setStart(node, at);
                range.setEnd(node, at + 1);
                return range.getBoundingClientRect().left;
            });
        found.push(lefts.every((left, at) => !at || left > lefts[at - 1]));
    }
    return found;
}"""


def in_order(within, text):
    root = within.locator("body") if isinstance(within, Page) else within
    return root.evaluate(IN_ORDER, text)


def arabic():
    base = variation(ANSWER, QUESTION)
    total = next(at for at, word in enumerate(base.words) if word.text == " 37")
    return measured(base, {total: {"wrote": {1: (" 67", "wrong")}}})


@pytest.mark.parametrize(
    ("text", "stretches"),
    [
        ("54 - 23 = 31", []),
        ("So the boy علي: 54 - 23 = 31", ["54 - 23 = 31"]),
        ("الناتج: 54 - 23 = 31.", ["54 - 23 = 31"]),
        ("התשובה (5 + 3) × 2 = 16, כן", ["(5 + 3) × 2 = 16"]),
        ("أولا (5 + 3 تفاحات) ثم -4 + 1", ["5 + 3", "-4 + 1"]),
        ("سعره $5 ثم 7 فقط", ["$5"]),
        ("إذن $x^2 = 9$.", ["$x^2 = 9$"]),
    ],
)
def test_only_what_runs_from_the_left_is_isolated(text, stretches):
    wanted = text
    for stretch in stretches:
        wanted = wanted.replace(stretch, f'<bdi dir="ltr">{stretch}</bdi>')
    assert as_typed(text) == wanted


def test_markup_stays_text():
    assert "<b>" not in as_typed("نص <b>1 < 2</b> نص")


def test_a_browser_would_reverse_the_equation_by_itself(visit):
    page = visit(f'<!doctype html><meta charset="utf-8"><p dir="auto">{ANSWER}')
    assert in_order(page, "14 + 23 = 37") == [False]


def test_a_page_keeps_equations_in_order_in_every_variant(visit):
    page = visit(arabic().to_html())
    page.get_by_text("numbered hole").click()
    assert in_order(page, "14 + 23 = 37") == in_order(page, "{1} + {2} = {3}") == [True]
    fraction, result = (page.locator(f".tl-answer {part}").bounding_box() for part in FORMULA)
    assert fraction["x"] < result["x"]
    page.keyboard.press("n")
    # The question, the answer, the details, the first miss and the table of misses.
    assert in_order(page, "25 + 32") == [True] * 5
    assert in_order(page, "25 + 32 = 57") == [True]
    page.get_by_role("button", name="Show as typed").click()
    assert in_order(page, "$\\frac{25}{2} \\text{ كيس} = 12.5$") == [True]


def test_emphasis_and_tables_do_not_break_an_equation(visit):
    answer = "المجموع **14** + 23 = 37 تفاحة\n\n| الخطوة |\n|---|\n| أي 37 - 14 = 23 |"
    page = visit(variation(answer, QUESTION).to_html())
    assert in_order(page.locator(".tl-answer"), "14 + 23 = 37") == [True]
    assert in_order(page.locator(".tl-answer"), "37 - 14 = 23") == [True]


def test_a_quotation_that_ends_on_a_minus_keeps_it_after_its_number(visit):
    base = variation("الفرق هو 23 - 14 = 9 تفاحات.", QUESTION)
    last = next(at for at, word in enumerate(base.words) if word.text == " 14")
    page = visit(measured(base, {last: {"wrote": {1: (" عدد", "reworded")}}}).to_html())
    page.get_by_text("Rewordings").click()
    quotation = page.get_by_role("button", name="after")
    assert in_order(quotation, "32 -") == [True]
    arabic_words, equation = (quotation.locator(f"bdi[dir={way}]") for way in ("rtl", "ltr"))
    assert equation.bounding_box()["x"] == pytest.approx(arabic_words.bounding_box()["x"], abs=1)


def test_a_report_keeps_them_in_order_in_its_tables(visit, tmp_path):
    save_summary(run_folder(tmp_path / "run", [(arabic(), {})] * 2, model=arabic().model))
    page = visit(tmp_path / "run" / "report.html")
    assert in_order(page, "14 + 23") == [True] * 2
    page.get_by_text("a hole for each").click()
    assert in_order(page, "{1} + {2} = {3}") == [True]
