"""A run's site and a comparison's, on two scripted models that differ."""

import os
import re

import pytest
from playwright.sync_api import expect

import template_lens as tl
from template_lens.results.contrast import contrast
from template_lens.results.summary import ProblemRow
from template_lens.runs.reporting.summary import save_summary
from template_lens.views.common.terminal import open_console, print_view
from template_lens.views.runs.columns import badness
from template_lens.views.runs.problem import PlaceInRun, Run, html_together
from template_lens.views.runs.summary import terminal
from tests.analysis.solvers import writer
from tests.runs.made_up_runs import added, command, labelled, run_folder, written
from tests.views.browser import NARROW, WIDE, texts, unreadable, word
from tests.views.made_up import HOSTILE, measured, served

STORY = "It was a long and quiet day at the market, and nothing else happened there at all. " * 3
FIRSTS = (14, 15, 16, 17)
SUM = 5
LINKS = "#problems tbody a:visible"


def adder(name, total):
    words = [" So", lambda q, w: q[1], " +", lambda q, w: q[2], " =", total, "."]
    return writer(r"Add (\d+) and (\d+)\.[^?]*\?", words, name=name)


def careless(question, words):
    """One too many wherever the question speaks of a zebra."""
    return int(question[1]) + int(question[2]) + ("zebra" in question[0])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    problems = [
        tl.Problem(
            f"Add {first} and 23. {STORY}What does the {'zebra' if first == 16 else 'clerk'} get?",
            slots={str(first): [str(first + 10 * at) for at in range(1, 8)], "23": ["31"] * 7},
            solution=str(first + 23),
        )
        for first in FIRSTS
    ]
    careful = adder("careful", lambda q, w: int(q[1]) + int(q[2]))
    tl.run(careful, problems, output=folder / "a", quiet=True)
    tl.run(careful, problems, output=folder / "again", quiet=True)
    tl.run(adder("careless", careless), problems, output=folder / "own", quiet=True)
    tl.run(adder("careless", careless), output=folder / "b", reference=folder / "a", quiet=True)
    return folder


def listed(page):
    return [int(re.search(r"\d+", text)[0]) for text in texts(page, LINKS)]


def compared(runs, tmp_path, *names):
    path = tmp_path / "a #1.html"
    assert command("compare", *(runs / name for name in names), "-o", path) == 0
    return path


def test_the_report_leads_with_the_finding_and_with_what_went_worst(runs, visit):
    page = visit(runs / "own" / "report.html")
    assert "right on 75% of 4 final answers" in page.inner_text(".tl-finding")
    assert "it writes the right word" in page.inner_text(".tl-finding b")
    assert listed(page) == [16, 14, 15, 17]
    assert "wrong: 40, not 39" in page.inner_text("#problems tbody tr")
    page = visit(runs / "b" / "report.html")
    assert listed(page) == [16, 14, 15, 17]
    assert "Given answer" in page.inner_text("thead") and "Final" not in page.inner_text("thead")
    assert "26 + 31: wanted 57, wrote 58" in page.inner_text("#problems tbody tr")


def test_the_search_reads_whole_questions_and_the_filters_narrow_it(runs, visit):
    page = visit(runs / "own" / "report.html")
    assert "zebra" not in page.inner_text("body")
    for search, firsts in [("ZEBRA get", [16]), ("clerk", [14, 15, 17]), ("giraffe", [])]:
        page.fill('input[type="search"]', search)
        assert listed(page) == firsts
    assert "No problem matches" in page.inner_text("body")
    page.fill('input[type="search"]', "")
    page.get_by_label("Filter").select_option("Wrong final answer")
    assert listed(page) == [16]


def test_the_order_and_the_filter_last_through_back_and_through_the_link(runs, visit):
    page = visit(runs / "own" / "report.html")
    page.fill('input[type="search"]', "market")
    page.get_by_label("Filter").select_option("Right final answer")
    page.get_by_role("button", name="Line").dblclick()
    for come_back in (page.go_back, page.get_by_role("link", name="Report").click, page.reload):
        if come_back != page.reload:
            page.locator(LINKS).first.click()
            page.wait_for_url("**/pages/*")
        come_back()
        page.wait_for_url("**/report.html*")
        assert listed(page) == [17, 15, 14]
        assert page.input_value('input[type="search"]') == "market"
    page.get_by_role("button", name="Worst first").click()
    assert listed(page) == [14, 15, 17]


def test_the_next_problem_is_the_next_of_the_list(runs, visit):
    page = visit(runs / "own" / "report.html")
    assert "Worst first: wrong final answers" in page.inner_text(".tl-problems")
    page.get_by_label("Filter").select_option("Right final answer")
    page.get_by_role("button", name="Line").dblclick()
    page.locator(LINKS).first.click()
    for first in (15, 14):
        page.get_by_role("link", name="Next problem").click()
        expect(page.locator(".tl-prompt")).to_contain_text(f"Add {first}")
    expect(page.locator(".tl-position")).to_have_text("3 of 3 in the list")
    assert page.locator("[rel=next]").is_hidden()


def test_the_search_forgives_apostrophes_accents_and_words_between(visit, tmp_path):
    questions = ["1. Haley’s café?", "2. Melanie had 7 dimes.", r"3. What is $\frac{1}{2}$ of it?"]
    save_summary(
        run_folder(tmp_path, [(written(q, "No."), {}) for q in questions], analysis="answers")
    )
    page = visit(tmp_path / "report.html")
    for search, found in [("Haley's cafe", [1]), ("melanie dimes", [2]), (r"\frac", [3])]:
        page.fill('input[type="search"]', search)
        assert listed(page) == found
    assert page.locator(".tl-question mfrac").is_visible()


def test_a_problem_with_nothing_right_ranks_worst():
    row = ProblemRow("p", None, 1, "", copied_fills=21, stale=0)
    reworded = row._replace(copied_right=0, wrong=0, reworded=21)
    assert badness(reworded) > badness(row._replace(copied_right=19, wrong=2, reworded=0))


def test_what_a_server_could_not_test_is_no_difference():
    assert contrast([measured(), served(measured())]).words == ()


def test_where_models_differ_is_shown_in_a_variant_in_which_one_is_right(visit):
    both_wrong = [{1: (" 1", "wrong")}, {1: (" 2", "wrong"), 4: (" 3", "wrong")}]
    results = [measured(changes={6: {"wrote": wrote}}) for wrote in both_wrong]
    runs = [
        Run(name, ProblemRow("p", None, 1, "?"), r, "")
        for name, r in zip("ab", results, strict=True)
    ]
    page = visit(html_together(runs, contrast(results), PlaceInRun("Comparison", "", "", "")))
    cells = ["4", "58 + 59", "117", "117 (right, followed)", "3 (wrong, followed)"]
    assert texts(page, ".tl-below td") == cells


@pytest.mark.parametrize("screen", [NARROW, WIDE], ids=["narrow", "wide"])
def test_a_run_of_many_variants_leads_with_the_gap_and_draws_its_spread(
    screen, visit, tmp_path, capsys
):
    rows = [
        {
            "id": f"{parent}-{at}",
            "parent": f"{parent}-0" if at else None,
            "question": f"What is {parent} + {at}?",
            "solution": str(parent + at),
            "response": f"The answer is {parent + at * (parent >= 4 * at)}.",
        }
        for parent in range(20)
        for at in range(4)
    ]
    run = tl.run(None, rows, output=tmp_path, analysis="answers", answers="given", quiet=True)
    headline = "100.0% of 20 originals and 60.0% of their 60 variants: a gap of +40.0 pts"
    print_view(open_console(), terminal(run.summary))
    output = capsys.readouterr().out
    assert headline in output.splitlines()[3]
    assert re.search(r"\.+o\.+o\.+o\.+  3 sets of variants: 40.0% to 80.0%", output)

    page = visit(tmp_path / "report.html", viewport=screen)
    assert headline in page.inner_text(".tl-finding b") and unreadable(page) == []
    centres = "all => all.map(e => e.getBoundingClientRect()).map(box => box.x + box.width / 2)"
    marks = dict(
        zip(
            texts(page, ".tl-axis span"),
            page.locator(".tl-axis span").evaluate_all(centres),
            strict=True,
        )
    )
    dots = sorted(page.locator(".tl-gap i").evaluate_all(centres))
    assert dots == pytest.approx([marks[f"{each}%"] for each in (40, 60, 80, 100)], abs=1)
    assert len(listed(page)) == 50
    page.locator(".tl-more").dispatch_event("click")
    assert len(listed(page)) == 80


def test_each_page_has_its_id_its_grade_and_plain_links(visit, tmp_path):
    fields = [{"id": "first <b>", "solution": "37"}, {}, {"id": "third", "solution": "1"}]
    save_summary(
        run_folder(tmp_path, list(zip([added(14), "no slot", added(15)], fields, strict=True)))
    )
    page = visit(tmp_path / "pages" / "p1.html", java_script_enabled=False)
    assert re.search(r"first <b>.*right: 37", page.inner_text(".tl-site"), re.DOTALL)
    assert page.locator(".tl-site a[rel=prev]:visible, .tl-site a[rel=next]:visible").count() == 1
    page.get_by_role("link", name="problem").click()
    assert re.search(r"third.*wrong: 38, not 1", page.inner_text(".tl-site"), re.DOTALL)
    assert page.get_by_role("link", name="problem").get_attribute("href") == "p1.html"
    page.get_by_role("link", name="Report").click()
    assert listed(page) == [15, 14] and "Excluded: no slot" in page.inner_text("#problems")


def test_a_page_is_written_again_only_when_it_is_out_of_date(tmp_path):
    folder = run_folder(tmp_path, [(added(14), {}), (added(15), {}), (added(16), {}), (None, {})])
    save_summary(folder)
    pages = [tmp_path / "pages" / f"p{number}.html" for number in (1, 2, 3)]
    before = pages[0].stat().st_ino
    pages[1].write_text("<!doctype html>A page of an earlier release")
    folder = run_folder(tmp_path / "whole", [(added(n), {}) for n in FIRSTS])
    (tmp_path / "pages").rename(folder.path / "pages")
    for result in (folder.path / "results").iterdir():
        os.utime(result, (0, 0))
    save_summary(folder)
    pages = [folder.path / "pages" / page.name for page in pages]
    assert pages[0].stat().st_ino == before
    assert "p3.html" in pages[1].read_text() and "p4.html" in pages[2].read_text()


def test_a_long_report_shows_more_as_it_is_scrolled_and_sorts_every_line(visit, tmp_path):
    problems = [(written(f"Question {number}?", "No."), {}) for number in range(150)]
    save_summary(run_folder(tmp_path, problems, analysis="answers"))
    page = visit(tmp_path / "report.html")
    assert len(listed(page)) < 150
    page.get_by_role("button", name="Question").dblclick()
    while page.locator(".tl-more").is_visible():
        page.locator(".tl-more").dispatch_event("click")
    assert listed(page) == list(range(149, -1, -1))


def test_a_comparison_reaches_every_shared_problem_and_starts_where_they_differ(
    runs, visit, tmp_path
):
    page = visit(compared(runs, tmp_path, "a", "b"))
    assert "differ on 1 of 4 shared problems" in page.inner_text(".tl-finding")
    assert listed(page) == [16, 14, 15, 17]
    page.locator(LINKS).nth(1).click()
    assert "Nothing differs" in page.inner_text(".tl-finding")
    for first in (15, 17):
        page.get_by_role("link", name="Next problem").click()
        assert page.inner_text(".tl-prompt").startswith(f"Add {first}")
    page.get_by_role("link", name="careless").click()
    assert "/b/pages/" in page.url
    page.go_back()
    page.get_by_role("link", name="Comparison").click()
    page.get_by_label("Filter").select_option("Something differs")
    assert listed(page) == [16]


def test_both_models_stand_under_one_variant_control(runs, visit, tmp_path):
    page = visit(compared(runs, tmp_path, "a", "b"))
    page.locator(LINKS).first.click()
    page.wait_for_url("**/*-problems/*")
    assert "The models differ at 1 word" in page.inner_text(".tl-finding")
    assert page.get_by_role("slider").count() == 1
    page.keyboard.press("]")
    assert texts(page, ".tl-answer") == ["So 26 + 31 = 57."] * 2
    page.locator(word(SUM)).first.click()
    assert texts(page, ".tl-word.tl-pointed") == ["57", "57"]
    assert texts(page, ".tl-of-original") == ["written by careful", "as given"]
    both = "careful.*wanted 57, wrote 57.*careless.*wanted 57, wrote 58"
    assert re.search(both, page.inner_text(".tl-details"), re.DOTALL)


def test_models_that_wrote_different_answers_share_the_control_too(runs, visit, tmp_path):
    page = visit(compared(runs, tmp_path, "a", "own"))
    page.locator(LINKS).first.click()
    assert "The answers differ" in page.inner_text(".tl-finding")
    assert texts(page, ".tl-answer") == ["So 16 + 23 = 39.", "So 16 + 23 = 40."]
    page.get_by_label("Next variant").click()
    assert all(text.startswith("Add 26 and 31") for text in texts(page, ".tl-prompt"))


def test_a_comparison_says_when_nothing_differs(runs, visit, tmp_path, capsys):
    page = visit(compared(runs, tmp_path, "a", "again"))
    assert "Nothing differs between these runs" in page.inner_text(".tl-finding")
    assert "No measure differs" in capsys.readouterr().out


def test_a_run_with_no_model_is_not_said_to_agree_with_one(runs, visit, tmp_path):
    given = [
        tl.Problem(
            each.prompt,
            answer=each.answer,
            slots={slot.text: slot.values[1:] for slot in each.slots},
        )
        for each in tl.load_run(runs / "a").results
    ]
    tl.run(None, given, output=tmp_path / "text", analysis="vary", quiet=True)
    tl.run(
        adder("careless", careless), output=tmp_path / "b", reference=tmp_path / "text", quiet=True
    )
    assert "No model was run" in visit(tmp_path / "text" / "report.html").inner_text(".tl-finding")
    page = visit(compared(tmp_path, tmp_path, "text", "b"))
    assert "only the texts are compared" in page.inner_text(".tl-finding")
    page.locator(LINKS).first.click()
    assert "not every run has a model" in page.inner_text(".tl-finding")


def test_answers_that_were_not_analysed_stand_side_by_side(visit, tmp_path):
    for name in ("1", "2"):
        problems = [(written("Which?", f"<think>Hm.</think> It is {name}."), {"solution": "1"})]
        run_folder(tmp_path / name, problems, analysis="answers")
    page = visit(compared(tmp_path, tmp_path, "1", "2"))
    page.locator(LINKS).click()
    assert re.search("right: 1.*wrong: 2.*It is 1.*It is 2", page.inner_text("body"), re.DOTALL)
    assert "Hm." not in page.inner_text("body")


@pytest.mark.parametrize("screen", [NARROW, WIDE], ids=["narrow", "wide"])
def test_every_page_of_a_site_is_readable(screen, runs, visit, tmp_path):
    for path in (runs / "own" / "report.html", compared(runs, tmp_path, "a", "b")):
        page = visit(path, viewport=screen)
        assert unreadable(page) == []
        assert page.locator(".tl-lines").evaluate("e => e.scrollWidth == e.clientWidth")
        page.locator(LINKS).first.click()
        page.locator("[data-next]:visible").first.click()
        assert unreadable(page) == []


def test_markup_in_a_question_or_an_id_never_runs(visit, tmp_path):
    prompt = HOSTILE.replace("{", "(").replace("}", ")") * 3 + " {}"
    for name in ("a", "b"):
        problem = labelled(prompt, [["5", "7"]], "Just [s0]"), {"id": HOSTILE}
        save_summary(run_folder(tmp_path / name, [problem]))
    for path in (tmp_path / "a" / "report.html", compared(tmp_path, tmp_path, "a", "b")):
        page = visit(path)
        page.fill('input[type="search"]', "<script>")
        assert page.evaluate("window.hacked") is None
        page.locator(LINKS).click()
        assert "<script>window.hacked" in page.inner_text(".tl-site")
        assert page.evaluate("window.hacked") is None


def test_a_stress_run_starts_with_inconsistent_trials_and_compares_side_by_side(
    runs, visit, tmp_path
):
    models = {
        "a": adder("careful", lambda q, w: int(q[1]) + int(q[2])),
        "b": adder("careless", careless),
    }
    for name, model in models.items():
        tl.run(model, output=tmp_path / name, reference=runs / "a", analysis="stress", quiet=True)
    page = visit(tmp_path / "b" / "report.html")
    assert "75% of 28 new questions consistently" in page.inner_text(".tl-finding")
    assert listed(page)[0] == 16
    page = visit(compared(tmp_path, tmp_path, "a", "b"), viewport=NARROW)
    page.get_by_role("link", name="Add 16").click()
    assert "The trials differ" in page.locator(".tl-finding").first.inner_text()
    assert texts(page, ".tl-runs h3") == ["careful", "careless"] and unreadable(page) == []
