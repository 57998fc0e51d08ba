"""The page of one result, driven in a real browser."""

import re
from itertools import groupby

import pytest

from template_lens import load_result
from template_lens.views.common.finding import sentences
from tests.views.browser import NARROW, WIDE, texts, unreadable, word
from tests.views.made_up import (
    DIFFERENCE,
    FIRST_RELEASE,
    HOSTILE,
    IN_DOUBT,
    SUM,
    classification,
    flawed,
    many_levels,
    measured,
    served,
    trace,
    variation,
    with_rivals,
)


def test_pointing_lights_up_sources_slots_and_levels(visit):
    page = visit(trace().to_html())
    assert page.locator(".tl-matrix").is_hidden()
    page.get_by_text("The paper's levels").click()
    page.hover(word(DIFFERENCE))
    assert texts(page, ".tl-word.tl-lit") == ["54", "28"]
    assert texts(page, ".tl-slot.tl-lit") == ["28", "54"]
    assert texts(page, ".tl-node.tl-lit") == ["T2 28", "T6 54"]
    assert page.locator(".tl-arrows path").count() == 4
    assert all(fact in page.inner_text(".tl-details") for fact in ("computed", "54 - 28", "1 of 2"))

    page.locator(".tl-slot", has_text="54").hover()
    assert texts(page, ".tl-word.tl-lit") == ["54", "26", "26"]
    page.hover('[data-level="3"]')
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
    assert texts(page, ".tl-fills button") == ["Tim", "Victor", "Noah"]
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


def test_a_result_that_has_only_half_arrived_is_started_once_it_is_whole(visit):
    fragment = trace()._repr_html_()
    cut = fragment.rindex("<", 0, fragment.index('class="tl-miss-keys"'))
    page = visit('<!doctype html><meta charset="utf-8">')
    page.evaluate(
        """async ([start, rest]) => {
            document.write(start);
            await new Promise((resume) => setTimeout(resume));
            document.write(rest);
            document.close();
        }""",
        [fragment + fragment[:cut], fragment[cut:]],
    )
    second = page.locator(".tl-lens").last
    second.get_by_label("Next variant").click()
    assert texts(second, "output")[0].startswith("Variant 1")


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
    assert "tl-content" in page.get_attribute(word(DIFFERENCE), "class")
    assert page.locator(".tl-switch").is_hidden()


def test_the_finding_comes_first_and_then_the_text(visit):
    page = visit(flawed().to_html(), viewport=NARROW)
    parts = ("finding", "stage", "legend", "rest")
    tops = [page.locator(f".tl-{part}").bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    assert page.inner_text(".tl-finding") == sentences(flawed())[0]


@pytest.mark.parametrize("make", [flawed, measured, variation, lambda: trace(false_arithmetic=[7])])
def test_the_legend_has_just_the_marks_that_are_on_the_page(make, visit):
    page = visit(make().to_html())

    def styles(selector):
        return set(page.locator(selector).evaluate_all("all => all.flatMap(e => [...e.classList])"))

    drawn = styles(".tl-stage :is(.tl-word, .tl-slot)") - {"tl-word", "tl-slot", "tl-copied"}
    assert drawn == styles(".tl-legend *") - {"tl-key", "tl-error", "tl-rewording"}
    has_misses = page.get_by_role("button", name="Next miss").is_visible()
    assert ("tl-error" in styles(".tl-legend *")) == has_misses
    assert all(len(meaning.split()) >= 3 for meaning in texts(page, ".tl-legend dd"))


def test_marks_differ_without_colour_and_put_no_sign_in_the_line(visit):
    page = visit(flawed().to_html())
    look = "e => [getComputedStyle(e, '::before').content, getComputedStyle(e).borderStyle]"
    looks = [page.locator(word(index)).evaluate(look) for index in (2, 4, 1, IN_DOUBT)]
    assert looks == [["none", style] for style in ("none", "solid", "dotted", "dashed")]


def test_no_colour_means_two_things(visit):
    page = visit(many_levels(18).to_html())
    colours = "all => [...new Set(all.map(e => getComputedStyle(e).backgroundColor))]"
    assert len(page.locator(".tl-stage .tl-content:not(.tl-unused)").evaluate_all(colours)) == 1
    assert len(page.locator(".tl-node .tl-key").evaluate_all(colours)) == 1


def test_a_doubt_names_its_rivals_where_it_starts_and_later_words_point_there(visit):
    page = visit(with_rivals().to_html())
    page.click(word(IN_DOUBT))
    assert "the question's" not in page.inner_text(".tl-details")
    page.locator(".tl-details .tl-go").click()
    assert page.get_attribute(".tl-kept", "data-word") == "4"
    for part in (".tl-details", ".tl-below"):
        assert "the question's 23 in" in page.inner_text(part)
        assert "or the constant 23" in page.inner_text(part)


def test_the_statement_of_a_doubt_is_typeset_and_stays_text(visit):
    doubt = {"doubt": "not read <img src=x>", "statement": r"\frac{1}{2} < 3"}
    page = visit(measured(changes={SUM: doubt}).to_html())
    page.click(word(SUM))
    assert "<img src=x>" in page.inner_text(".tl-details") and page.locator("img").count() == 0
    assert page.locator(".tl-details mfrac").is_visible()


def test_what_a_server_cannot_give_is_not_measured(visit):
    page = visit(served(trace()).to_html())
    page.click(word(DIFFERENCE))
    details = page.inner_text(".tl-details")
    assert "score not measured" in details and "model is not measured" in details
    assert "holds steady was not measured" in page.inner_text(".tl-rest")
    assert not re.search("None|null|undefined|NaN", page.inner_text("body"))


def test_details_belong_to_the_variant_on_show(visit):
    page = visit(flawed().to_html())
    page.click(word(SUM))
    assert "filled by 14 + 23" in page.inner_text(".tl-details")
    page.get_by_label("Next variant").click()
    details = page.inner_text(".tl-details")
    assert "filled by 25 + 32" in details and "14 + 23" not in details
    assert "wanted 57, wrote 67" in details
    assert "67" in page.locator(word(SUM)).evaluate("e => getComputedStyle(e, '::after').content")
    for number in ("score 0.750\n.*from 0 to 1", "lead 5.7 nats\n", "p-value 0.0004\n.*under 0.01"):
        assert re.search(number, details)


def test_a_trace_names_sources_and_slots_by_their_values_in_the_variant(visit):
    words = [each.present() | {"slots_followed": each.slots[:1]} for each in trace().words]
    page = visit(trace(words=words).to_html())
    page.click(word(DIFFERENCE))
    page.keyboard.press("]")
    details = page.inner_text(".tl-details")
    for fact in ("on 13 (0.90), 90 (0.90)", "through 90 (0.80), 13 (0.80)", "follows 13\n"):
        assert fact in details


def test_a_rewording_and_a_word_in_doubt_are_not_drawn_as_misses(visit):
    page = visit(flawed().to_html())
    page.keyboard.press("]")
    assert page.locator(".tl-word.tl-missed").all_inner_texts() == ["57"]
    page.hover(word(IN_DOUBT))
    assert "two origins" in page.inner_text(".tl-details")
    assert "wanted 57" not in page.inner_text(".tl-details")
    page.keyboard.press("]")
    assert (texts(page, ".tl-word.tl-missed"), texts(page, ".tl-word.tl-reworded")) == (
        [],
        ["Victor"],
    )


def test_a_variation_says_nothing_of_a_model(visit):
    page = visit(variation().to_html())
    page.hover(word(SUM))
    assert texts(page, ".tl-stage .tl-lit") == ["14", "23"] * 2
    assert not re.search("verdict|score|miss|follow|wrote", page.inner_text("body"))


def test_keys_work_at_once_and_reach_every_miss(visit):
    page = visit(flawed().to_html())
    page.keyboard.press("]")
    assert page.inner_text("output") == "Variant 1 of 7"
    for key, index, variant in [
        ("n", 4, 3),
        ("n", SUM, 1),
        ("n", SUM, 5),
        ("n", 4, 3),
        ("p", SUM, 5),
        ("p", SUM, 1),
        ("d", IN_DOUBT, 1),
    ]:
        page.keyboard.press(key)
        assert page.get_attribute(".tl-kept", "data-word") == str(index)
        assert page.inner_text("output") == f"Variant {variant} of 7"
    page.get_by_role("button", name="69 + 68").click()
    assert texts(page, ".tl-kept") == ["137"]


@pytest.mark.parametrize(
    ("target", "fills"), [(word(SUM), ["57", "77", "177"]), ('[data-slot="1"]', ["25", "36", "91"])]
)
def test_what_is_kept_stays_kept_across_variants(target, fills, visit):
    page = visit(flawed().to_html())
    page.click(target)
    moves = [page.get_by_label("Next variant").click, lambda: page.keyboard.press("]")]
    for move, fill in zip(
        [*moves, lambda: page.get_by_role("slider").press("End")], fills, strict=True
    ):
        move()
        assert texts(page, ".tl-kept") == texts(page, ".tl-details > p > b") == [fill]
    page.get_by_role("button", name="Let go").click()
    assert page.locator(".tl-kept").count() == 0


def test_the_details_do_not_flicker_between_words(visit):
    page = visit(flawed().to_html())
    first, last = (page.locator(word(index)).bounding_box() for index in (2, SUM))
    seen = []
    for x in range(int(first["x"]) + 2, int(last["x"] + last["width"]), 3):
        page.mouse.move(x, first["y"] + first["height"] / 2)
        seen += texts(page, ".tl-details > p > b") or [None]
    assert [text for text, _ in groupby(seen)] == ["14", "+", "23", "=", "37"]


@pytest.mark.parametrize(
    "make",
    [
        flawed,
        lambda: many_levels(18),
        lambda: measured(variation(variants=40), {SUM: {"wrote": {39: (" 1", "wrong")}}}),
    ],
    ids=["every mark", "18 levels", "40 variants"],
)
@pytest.mark.parametrize("screen", [NARROW, WIDE], ids=["narrow", "wide"])
def test_nothing_is_clipped_or_faint(make, screen, visit):
    result = make()
    page = visit(result.to_html(), viewport=screen)
    for folded in page.get_by_text("The paper's levels").all():
        folded.click()
    page.keyboard.press("n")
    assert unreadable(page) == []
    page.locator(".tl-fills button").last.click()
    assert page.inner_text("output").startswith(f"Variant {len(result.variants) - 1} ")
    hidden = "all => all.filter(e => e.scrollWidth > e.clientWidth).length"
    assert page.locator(".tl-scroll:visible, .tl-inspector").evaluate_all(hidden) == 0


def test_the_check_of_readability_finds_faults(visit):
    clipped = '<div style="overflow: hidden; height: 5px"><p>low</p></div>'
    page = visit(f'<!doctype html><p style="color: #999">pale</p>{clipped}')
    assert {"light: faint: pale", "light: cut off: low"} <= set(unreadable(page))


@pytest.mark.parametrize("kind", ["classification", "trace", "probe", "answers"])
def test_a_file_of_the_first_release_has_a_readable_page(kind, visit):
    result = load_result(FIRST_RELEASE / f"{kind}.json")
    page = visit(result.to_html(), viewport=NARROW)
    page.keyboard.press("ArrowRight")
    assert unreadable(page) == []
    assert "".join(result.answer.split()) in "".join(page.text_content("main").split())
