"""Verdicts, misses, doubts and stress rates, as summaries and comparisons count them."""

import pytest

import template_lens as tl
from template_lens.results.findings import first_error
from template_lens.results.stress import Stress
from template_lens.runs.reporting.compare import compare_runs
from template_lens.runs.reporting.summary import summarise
from tests.runs.made_up_runs import added, labelled, model, run_folder

FOLLOWED = {"verdict": "followed", "lead": 4.0}
IN_DOUBT = {"verdict": "untested", "doubt": "a guess", "misses": [None, "wrong", "wrong"]}


def measured(number, first=FOLLOWED, second=FOLLOWED, total=FOLLOWED):
    """A sum with these keys on its three content words. Its first word moves."""
    fields, content = added(number).to_dict(), iter([first, second, total])
    for word in fields["words"]:
        word |= {"doubt": None, "verdict": "moves" if word["text"] == "The" else "steady"}
        if word["label"] == "content":
            word |= {"written": word["fills"], "misses": [None] * 3} | next(content)
    return type(added(number)).model_validate(fields)


def values(path, *results):
    summary, rows = summarise(run_folder(path, [(result, {}) for result in results]))
    return {key: estimate.value for key, estimate in summary.measures.items()}, summary, rows


def test_rewordings_are_no_errors(tmp_path):
    result = measured(
        14,
        first=FOLLOWED | {"misses": ["wrong", "reworded", "reworded"]},
        total={"verdict": "ignored", "lead": 0.5, "misses": [None, None, "stale"]},
    )
    found, summary, (row,) = values(tmp_path, result)
    assert summary.misses == {"stale": 1, "wrong": 0, "reworded": 2}
    assert (found["copied_errors"], found["computed_errors"]) == (0, 0.5)
    assert (found["copied_followed"], found["computed_followed"]) == (1, 0)
    assert (found["copied_lead"], found["computed_lead"]) == (4, 0.5)
    assert (found["followed"], found["template_moves"]) == pytest.approx((2 / 3, 1 / 6))
    assert (row.followed, row.ignored, row.moves, row.stale) == (2, 1, 1, 1)
    assert first_error(result.words) == (7, 2, "stale")


def test_a_word_in_doubt_is_counted_and_never_held_against_the_model(tmp_path):
    doubted = measured(14, IN_DOUBT, IN_DOUBT, IN_DOUBT | {"right": [False] * 3})
    found, summary, _ = values(tmp_path, doubted, measured(15))
    assert summary.doubts == {"a guess": 3}
    assert (found["vouched"], found["vouched_answers"], found["followed"]) == (0.5, 0.5, 0.5)
    assert (found["computed"], found["computed_followed"], found["wrong"]) == (1, 1, 0)
    assert first_error(doubted.words) is None


def test_no_share_is_given_where_no_word_could_be_tested(tmp_path):
    found, _, _ = values(tmp_path, measured(14, *[{"verdict": "untested"}] * 3))
    assert not any(key.endswith(("followed", "lead")) for key in found)


def test_a_result_without_verdicts_compares_on_what_it_has(tmp_path):
    _, summary, (row,) = values(tmp_path / "a", added(14))
    assert (summary.misses, row.followed, row.moves) == (None,) * 3
    assert summary.not_measured == ("followed", "template_moves")
    assert values(tmp_path / "b", measured(14))[1].not_measured == ()
    comparison = compare_runs([tmp_path / "a", tmp_path / "b"])
    assert "computed" in comparison.measures
    assert "followed" not in comparison.measures


def test_a_model_that_writes_no_number_does_not_tie_with_one_that_is_often_right(tmp_path):
    def missing(*kinds):
        return FOLLOWED | {"misses": [None, *kinds], "right": [True, *(not k for k in kinds)]}

    weak = measured(14, total=missing("reworded", "wrong"))
    strong = measured(14, total=missing(None, "wrong"))
    found = [values(tmp_path / name, own)[0] for name, own in (("a", weak), ("b", strong))]
    assert [own["computed_errors"] for own in found] == [1, 0.5]
    assert [own["right"] for own in found] == pytest.approx([4 / 6, 5 / 6])
    ranked = compare_runs([tmp_path / "a", tmp_path / "b"]).differ_most
    assert {key: own[0].values for key, own in ranked.items()} == {"computed": (0, 0.5)}
    only_reworded = measured(14, total=missing("reworded", "reworded"))
    assert "computed_errors" not in values(tmp_path / "c", only_reworded)[0]


def test_an_answer_in_which_no_number_varies_is_counted_apart(tmp_path):
    names = [["Ola", "Mia", "Eva"]]
    held = labelled("{} has 3 and 4.", names, "So [s0] has 3 + 4 = 7.")
    no_numbers = labelled("Who is {}?", names, "She is [s0].")
    found, summary, _ = values(tmp_path, held, no_numbers, measured(14, total=IN_DOUBT))
    assert (summary.unvaried, found["vouched_answers"]) == (1, 0.5)


def test_what_a_server_cannot_give_is_not_measured_and_its_leads_are_not_compared(tmp_path):
    served = model("large").model_copy(update={"top_logprobs": 20})
    fields = measured(14).to_dict() | {"model": served, "notes": ["It samples."]}
    for word in fields["words"]:
        word |= {"score": None} | ({"verdict": "untested"} if word["label"] == "template" else {})
    result = type(added(14)).model_validate(fields)
    summary, (row,) = summarise(run_folder(tmp_path / "b", [(result, {})], model=served))
    assert (summary.not_measured, row.moves, row.followed) == (("template_moves",), None, 3)
    assert summary.notes == ("It samples.",)
    values(tmp_path / "a", measured(14))
    comparison = compare_runs([tmp_path / "a", tmp_path / "b"])
    assert "followed" in comparison.measures
    assert not {"copied_lead", "content_score", "template_moves"} & comparison.measures.keys()
    assert "the whole vocabulary for small; the top 20 tokens for large" in comparison.notes[0]
    assert "not measured for large" in comparison.notes[1]


def test_verdicts_are_paired(tmp_path):
    values(tmp_path / "a", measured(14), measured(15))
    ignored = {"verdict": "ignored", "lead": 0.0}
    values(tmp_path / "b", measured(15, total=ignored), measured(14))
    measures = compare_runs([tmp_path / "a", tmp_path / "b"]).measures
    assert measures["computed_followed"].differences[0].value == -0.5
    assert measures["computed_lead"].differences[0].value == -2
    assert measures["copied_lead"].differences[0].interval == (0, 0)


def stressed(number, *outcomes):
    fields = tl.vary(
        tl.Problem(f"Add {number} and 23.", f"{number} + 23 = {number + 23}")
    ).to_dict()
    trial = {"test": "variant", "prompt": "", "opening": "", "written": "", "value": "1"}
    trials = [trial | {"expected": "1", "outcome": outcome} for outcome in outcomes]
    more = {"kind": "stress", "model": model(), "value": "1", "trials": trials, "controls": []}
    more["reached"] = 4
    return Stress.model_validate(fields | more)


def test_stress_rates_pool_the_trials_and_are_paired(tmp_path):
    for name, last in (("a", "follows"), ("b", "original")):
        results = stressed(14, "follows", "other", "follows"), stressed(15, last)
        folder = run_folder(tmp_path / name, [(own, {}) for own in results], analysis="stress")
    measures = summarise(folder)[0].measures
    assert (measures["consistent"].value, measures["consistent"].count) == (0.5, 4)
    assert "carried" not in measures
    compared = compare_runs([tmp_path / "a", tmp_path / "b"]).measures
    assert compared["recited"].differences[0].value == 0.25


def test_given_answers_are_graded_apart_from_the_models_own(tmp_path):
    problems = [(added(14), {"solution": "37"}), (added(15), {"solution": "1"})]
    summary, rows = summarise(run_folder(tmp_path, problems))
    assert summary.measures["solved"].value == 0.5
    assert "final_answer" not in summary.measures
    assert [(row.solved, row.right) for row in rows] == [(True, None), (False, None)]


def test_the_epochs_of_a_problem_are_resampled_together(tmp_path):
    problems = [
        (added(number), {"solution": "37", "epoch": epoch})
        for number in (14, 15)
        for epoch in range(1, 11)
    ]
    solved = summarise(run_folder(tmp_path, problems))[0].measures["solved"]
    assert (solved.value, solved.interval, solved.problems, solved.count) == (0.5, (0, 1), 2, 20)
