"""The finding and the marks, in every view."""

import csv
import html
import re

import pytest

from template_lens import Problem, load_result, vary
from template_lens.views import dispatch
from template_lens.views.common.finding import sentences
from tests.views.made_up import (
    FIRST_RELEASE,
    IN_DOUBT,
    SUM,
    flawed,
    measured,
    served,
    trace,
    variation,
    with_rivals,
)

CONTENT = (0, 2, 4, SUM, IN_DOUBT)


def said(result):
    return " ".join(sentences(result))


def csv_rows(result, folder):
    result.save(folder / "r.csv")
    with (folder / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_finding_counts_verdicts_and_names_the_first_real_miss():
    assert sentences(flawed()) == [
        "The model follows 3 of 5 content words (1 untested); "
        "it writes the right word 24 of 28 times, and 5 of 7 where it must compute.",
        'Its first miss of 3 is in variant 3, after "Noah has 47 +": wanted 50, wrote 23.',
        "Not counted as errors: 1 rewording.",
        "Of 9 template words, 8 hold steady.",
        "Of 5 words that may vary, 4 are vouched for and 1 is in doubt.",
        "Solved: the given answer reaches the solution, 37.",
    ]


def test_following_never_stands_alone_above_results_that_are_all_wrong():
    wrong = dict.fromkeys(range(1, 8), (" 1", "wrong"))
    headline = sentences(measured(changes={SUM: {"wrote": wrong}}))[0]
    assert "follows 5 of 5" in headline and "0 of 7 where it must compute" in headline


def test_the_terminal_gives_a_doubt_once_with_its_rivals(shown):
    output = re.sub(" +", " ", shown(with_rivals()))
    assert output.count("more than one origin fits") == 1
    assert "fits: the question's 23 in \"14 marbles and wins 23 more." in output
    assert "or the constant 23 3\n" in output


@pytest.mark.parametrize("make", [measured, trace])
def test_every_view_of_a_served_model_says_what_was_not_measured(make, shown, tmp_path):
    result = served(make())
    result.save(tmp_path / "r.svg")
    figure = " ".join(re.findall("<!-- (.*?) -->", (tmp_path / "r.svg").read_text()))
    for view in (shown(result), figure, csv_rows(result, tmp_path)[0]["finding"]):
        assert "holds steady was not measured" in view
    assert "score not measured, leads from the 20 likeliest tokens" in shown(result)


def test_slots_go_by_their_text_and_variants_are_counted_one_way(shown):
    question = "Ann has three cats and three dogs."
    problem = Problem(question, answer="She has three cats.", slots={"three#1": None})
    result = vary(problem)
    for view in (shown(result), result.to_html()):
        assert "three#" not in view and "8 variants" not in view
        assert "the original and 7 variants" in view


def test_variants_that_are_all_the_original_are_not_passed_off_as_a_test():
    result = measured()
    slots = [slot.model_copy(update={"values": (slot.text,) * 8}) for slot in result.slots]
    result = result.model_copy(update={"slots": slots})
    assert said(result) == "Nothing in the question could be varied, so nothing was tested."
    assert 'class="tl-slot tl-content' not in result.to_html()


def test_a_miss_in_arithmetic_is_spelled_in_its_own_variant():
    result = measured(changes={SUM: {"wrote": {1: (" 67", "wrong")}}}, solved=False, solution="9")
    assert "25 + 32: wanted 57, wrote 67" in said(result)
    assert "Not solved" in said(result)


@pytest.mark.parametrize(
    ("variants", "verdict", "wanted"),
    [
        (8, "ignored", "follows next to nothing: 0 of 5 content words"),
        (4, "untested", "variants are too few to test"),
        (8, "untested", "could not be tested"),
        (8, "followed", "35 of 35 times, and 7 of 7 where it must compute. It makes no miss"),
    ],
)
def test_the_finding_says_when_there_is_little_to_say(variants, verdict, wanted):
    changes = {index: {"verdict": verdict} for index in CONTENT}
    assert wanted in said(measured(variation(variants=variants), changes))


def test_every_view_leads_with_the_finding(shown, tmp_path):
    result = flawed()
    headline = sentences(result)[0]
    result.save(tmp_path / "r.svg")
    assert shown(result).startswith(f"{headline}\n\nQuestion")
    assert csv_rows(result, tmp_path)[0]["finding"] == said(result)
    assert re.search("<!-- (.*?) -->", (tmp_path / "r.svg").read_text())[1] in headline
    page = html.unescape(result.to_html())
    assert page.index(headline) < page.index(">Question")


def test_marks_need_no_colour_and_rewordings_stand_apart(shown):
    output = re.sub(" +", " ", shown(flawed()))
    assert "[Hana] {~has} [14] + [!23] = [37] marbles. The answer is [?37]." in output
    assert all(
        key in output
        for key in ("[!ignored]", "{~moves}", "[?in doubt]", "answer is 37 two origins 1")
    )
    errors, rewordings = output.partition("\nMisses")[2].split("\nRewordings")
    assert "1 25 + 32 57 67 wrong" in errors and "She" not in errors
    assert "2 at the start Victor She" in rewordings
    assert "[!23]" in shown(flawed(), FORCE_COLOR="1", TERM="xterm-256color")


def test_a_figure_has_the_marks_and_their_legend(tmp_path):
    flawed().save(tmp_path / "r.svg")
    texts = re.findall("<!-- (.*?) -->", (tmp_path / "r.svg").read_text())
    assert {"has", "23", "37", "ignored:", "moves:", "doubt:"} <= set(texts)


def test_a_variation_prints_its_variants_and_says_nothing_of_a_model(shown, tmp_path):
    result = variation()
    output = shown(result)
    assert "No model was run" in output and not re.search("follows|steady|miss|score", output)
    assert all(f"{each.prompt}\n{each.answer}\n" in output for each in result.variants[1:])
    assert not {"score", "verdict", "right_varied"} & set(csv_rows(result, tmp_path)[0])


def test_a_classification_prints_its_variants_when_asked(capsys):
    dispatch.show(flawed(), variants=True)
    assert "Lisa has 25 + 32 = 57 marbles. The answer is [?57]." in capsys.readouterr().out


@pytest.mark.parametrize("name", ["classification", "trace"])
def test_a_file_of_the_first_release_is_not_measured(name, shown, tmp_path):
    result = load_result(FIRST_RELEASE / f"{name}.json")
    for view in (shown(result), result.to_html()):
        assert "not measured" in view and "The model follows" not in view
    assert {row["verdict"] for row in csv_rows(result, tmp_path)} == {""}


def test_the_csv_adds_its_columns_after_the_released_ones(tmp_path):
    rows = csv_rows(flawed(), tmp_path)
    released = (
        "index text start end label score origin role formula right_original right_varied note"
    )
    assert list(rows[0])[:13] == [*released.split(), "fill_0"]
    wanted = {"verdict": "followed", "lead": "5.7", "written_1": " 67", "miss_1": "wrong"}
    assert rows[SUM].items() >= (wanted | {"miss_2": ""}).items()
    assert rows[IN_DOUBT]["doubt"] == "two origins"


def test_a_trace_keeps_implied_slots_apart_from_followed_ones(shown, tmp_path):
    words = [word.present() | {"slots_followed": word.slots[:1]} for word in trace().words]
    result = trace(words=words)
    assert "28 at #5 (0.80) 28 1 of 2" in re.sub(" +", " ", shown(result))
    row = csv_rows(result, tmp_path)[7]
    assert (row["slots"], row["slots_followed"]) == ('["28", "54"]', '["28"]')


def test_a_given_answer_that_was_cut_off_names_no_flag(shown):
    output = shown(measured(cut_off=True))
    assert "The given answer was cut off" in output and "--max-new" not in output
