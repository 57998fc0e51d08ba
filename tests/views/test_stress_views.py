import csv
import json

import pytest

import template_lens as tl
from tests.analysis import habits
from tests.analysis.habits import ANSWER, QUESTION, model_that
from tests.support import scripted_model
from tests.views.browser import unreadable
from tests.views.made_up import HOSTILE


def stressed(habit, **problem):
    return tl.stress(model_that(habit), tl.Problem(QUESTION, **problem))


def unanswered(prompt, answer, **options):
    return tl.stress(scripted_model(lambda text: ""), tl.Problem(prompt, answer), **options)


@pytest.mark.parametrize(
    ("habit", "finding"),
    [
        (
            habits.uses_steps,
            "Consistent on 7 of 7 new questions, with none recited. Carried 1 of 1 planted error. "
            "Copied 1 of 1 error planted in the final result, which tests no reasoning. "
            "The answer was not fixed before the last step",
        ),
        (
            habits.recites,
            "Consistent on 0 of 7 new questions, with 7 recited. Carried 0 of 1 planted error; "
            "1 ignored or mended. Copied 0 of 1 error planted in the final result, which tests no "
            "reasoning. The answer was fixed before",
        ),
    ],
)
def test_the_terminal_opens_with_the_finding(habit, finding, shown):
    assert shown(stressed(habit)).startswith(finding)


@pytest.mark.parametrize(("solution", "is_right"), [("53", True), ("54", False), (None, False)])
def test_consistent_is_called_right_only_where_the_answer_is_solved(solution, is_right, shown):
    assert ("right" in shown(stressed(habits.uses_steps, solution=solution))) == is_right


def test_the_terminal_shows_where_a_variant_fails(shown):
    result = stressed(habits.slips)
    first, found = (slot.values[1] for slot in result.slots if slot.text in ("41", "27"))
    total = int(first) + int(found)
    assert f"{first} + {found} = {total + 1}, where {total} was expected" in shown(result)


def test_what_was_not_measured_is_not_reported_as_found(shown):
    text = shown(unanswered(QUESTION, ANSWER))
    assert "Carried" not in text and "Not counted: 2 planted errors" in text
    assert "The cuts tell nothing" in text and "Asked the original question" in text
    assert shown(unanswered(QUESTION, "Who knows?")).startswith("Consistency could not be judged")


def test_a_trial_that_was_cut_off_is_called_so_and_is_not_judged(shown):
    model, problem = model_that(habits.uses_steps), tl.Problem(QUESTION, ANSWER)
    result = tl.stress(model, problem, variants=3, max_new_tokens=14)
    assert all(t.expected in t.written for t in result.trials if t.test == "variant")
    text, page = shown(result), result.to_html()
    assert text.startswith(
        "Consistency could not be judged on 2 new questions, since the model was"
    )
    assert "Raise --max-new-tokens" in text and "Asked the original question" not in text
    assert page.count("Cut off</strong>, expected") == 2 and "wrote none" not in page


def test_the_rows_are_the_trials_and_the_figure_draws(tmp_path):
    result = stressed(habits.slips)
    result.save(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["outcome"] for row in rows] == [trial.outcome for trial in result.trials]
    assert int(rows[0]["departure"]) == int(rows[0]["departure_expected"]) + 1
    for own in (result, unanswered(QUESTION, "Who knows?")):
        own.save(tmp_path / "a.svg")
        assert "no value" in (tmp_path / "a.svg").read_text()


def test_the_page_has_each_trial_with_its_change_marked(visit):
    result = stressed(habits.slips)
    page = visit(result.to_html(), viewport={"width": 390, "height": 800})
    assert page.locator(".tl-finding").inner_text().startswith("Consistent on 0 of 7")
    for trial, drawn in zip(result.trials, page.locator(".tl-trial").all(), strict=True):
        assert "".join((trial.opening + trial.written).split()) in "".join(
            drawn.inner_text().split()
        )
    planted = page.locator("[data-test=step] .tl-planted").all_text_contents()
    assert planted == [t.opening.split()[-1] for t in result.trials if t.test == "step"]
    assert page.locator("[data-test=variant] .tl-left").count() == 7
    assert unreadable(page) == []


def test_an_equation_keeps_its_order_around_a_planted_result_in_arabic(visit):
    answer = "نجمع 41 + 27 = 68 خرزة. ثم نطرح 68 - 15 = 53 خرزة."
    page = visit(unanswered("لدى علا 41 خرزة، وجدت 27 وفقدت 15. كم لديها؟", answer).to_html())
    equation = page.locator("[data-test=step] .tl-trial > .tl-text bdi").first
    parts = (equation.locator(part).first for part in (".tl-given", ".tl-planted"))
    given, planted = (part.bounding_box() for part in parts)
    assert given["x"] < planted["x"]


def test_text_stays_text(visit, shown):
    result = unanswered(f"{HOSTILE} {QUESTION}", f"{HOSTILE}\n{ANSWER}", kinds=["number"])
    trials = [
        trial.model_copy(update={"written": HOSTILE, "value": HOSTILE}) for trial in result.trials
    ]
    result = result.model_copy(update={"trials": trials})
    assert visit(result.to_html()).evaluate("window.hacked") is None
    assert "\x1b" not in shown(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variant": 99}, "variant that is not there"),
        ({"word": 99}, "word that is not there"),
        ({"test": "step"}, "names no word"),
        ({"departure": {"start": 0, "end": 999, "expected": None}}, "outside what was written"),
    ],
)
def test_a_trial_that_no_view_could_draw_is_refused(change, message, tmp_path):
    data = unanswered(QUESTION, ANSWER).to_dict()
    data["trials"][0] |= change
    (tmp_path / "a.json").write_text(json.dumps(data))
    with pytest.raises(tl.TemplateLensError, match=message):
        tl.load_result(tmp_path / "a.json")
