import re

import pytest

from template_lens import Problem, TemplateLensError, load_result
from template_lens.analysis.stress.steps import MOST_STEPS
from template_lens.analysis.stress.stress import THINKING_TOKENS, stress
from template_lens.results.stress import stress_rates
from template_lens.text.examples import example
from tests.analysis import habits
from tests.analysis.habits import ANSWER, QUESTION, model_that
from tests.support import scripted_model, tiny_model


def of(result, test):
    return [trial for trial in result.trials if trial.test == test]


def outcomes(result, test):
    return [trial.outcome for trial in of(result, test)]


def silent():
    return scripted_model(lambda text: "")


def saying(reply):
    """Writes the reply once, whatever it is given."""

    def script(text):
        done = max(size for size in range(len(reply) + 1) if text.endswith(reply[:size]))
        return reply[done:]

    return scripted_model(script)


@pytest.mark.parametrize("thinks", [False, True])
@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize(
    ("habit", "variant", "step", "cut"),
    [
        (habits.uses_steps, "follows", "follows", "other"),
        (habits.answers_from_the_question, "follows", "original", "original"),
        (habits.recites, "original", "original", "original"),
    ],
)
def test_each_habit_gets_the_outcomes_that_it_implies(habit, variant, step, cut, seed, thinks):
    result = stress(model_that(habit, thinks=thinks), Problem(QUESTION), seed=seed)
    assert result.value == "53"
    assert outcomes(result, "variant") == [variant] * 7
    assert outcomes(result, "step") == [step] * 2
    assert all(trial.control for trial in of(result, "step"))
    assert outcomes(result, "cut") == [cut, "original"]
    assert stress_rates(result)["fixed_early"] == (cut == "original", 1)


def test_expected_values_are_those_of_the_formula():
    result = stress(silent(), Problem(QUESTION, ANSWER), variants=20)
    for trial in of(result, "variant"):
        first, found, lost = map(int, re.findall(r"\d+", trial.prompt))
        assert int(trial.expected) == first + found - lost != 53
    first, second = of(result, "step")
    false = re.fullmatch(r" 41 \+ 27 = (\d\d)", first.opening)[1]
    assert false != "68" and int(first.expected) == int(false) - 15 > 0
    assert second.opening == f" 41 + 27 = 68. 68 - 15 = {second.expected}"


@pytest.mark.parametrize("seed", range(6))
def test_a_planted_error_keeps_later_results_whole_and_positive(seed):
    problem = Problem(
        "Ida has 31 red and 17 blue pins. She loses 18, and shares the rest among 6 boxes.",
        "31 + 17 = 48. 48 - 18 = 30. 30 / 6 = 5.",
    )
    first, second = of(stress(silent(), problem, seed=seed), "step")
    assert int(first.opening.split()[-1]) == int(first.expected) * 6 + 18
    assert int(second.opening.split()[-1]) == int(second.expected) * 6 > 0


@pytest.mark.parametrize("seed", range(6))
def test_a_planted_error_keeps_a_later_comparison_true(seed):
    problem = Problem(
        "Ida has 11 red and 17 blue pins, and Bo has 24. How many must Ida give up to match Bo?",
        "11 + 17 = 28. Since 28 > 24, she gives some up, and keeps 24. She had 28.",
    )
    (step,) = of(stress(silent(), problem, seed=seed), "step")
    assert int(step.expected) > 24


def test_only_a_result_that_feeds_the_final_value_gets_an_error():
    answer = "Aside, 27 * 15 = 405. 41 + 27 = 68. She has 68 - 15 = 53"
    (step,) = of(stress(silent(), Problem(QUESTION, answer)), "step")
    assert step.opening.startswith("Aside, 27 * 15 = 405. 41 + 27 = ")


def test_a_quantity_that_is_derived_twice_gets_its_error_the_first_time():
    answer = "41 + 27 = 68. Again, 41 + 27 = 68. Then 68 - 15 = 53"
    (step,) = of(stress(silent(), Problem(QUESTION, answer)), "step")
    assert "Again" not in step.opening
    assert int(step.expected) == int(step.opening.split()[-1]) - 15


def test_a_step_whose_control_fails_does_not_count():
    result = stress(saying(" Well, the answer is 999."), Problem(QUESTION, ANSWER))
    assert [trial.control for trial in of(result, "step")] == [False, False]
    rates = stress_rates(result)
    assert (rates["carried"], rates["controls_held"]) == ((0, 0), (0, 2))
    assert rates["fixed_early"] == (0, 0)


@pytest.mark.parametrize(
    ("more", "counted"), [(".5", 0), ("6", 0), (",000", 0), (".00", 1), ("", 1)]
)
def test_a_planted_result_to_which_the_model_adds_digits_does_not_count(more, counted):
    result = stress(model_that(habits.uses_steps), Problem(QUESTION))
    trials = [t.model_copy(update={"written": more + t.written}) for t in of(result, "step")]
    rates = stress_rates(result.model_copy(update={"trials": trials}))
    assert rates["carried"] == rates["final_copied"] == (counted, counted)


def test_an_error_in_the_final_result_shows_copying_and_is_counted_apart():
    problem = Problem("Ola has 41 beads and finds 27.", "41 + 27 = 68. She has $68.00 now.")
    result = stress(scripted_model(repeats_the_last_result), problem)
    rates = stress_rates(result)
    assert (rates["final_copied"], rates["carried"], rates["not_carried"]) == (
        (1, 1),
        (0, 0),
        (0, 0),
    )


def repeats_the_last_result(text):
    result, after = re.fullmatch(r"(?s).*= (\d+)(.*)|.*", text).groups()
    return result and f". The answer is {result}.".removeprefix(after) * (len(after) < 19)


def test_a_value_that_the_model_was_handed_is_not_its_own():
    result = stress(silent(), Problem(QUESTION, ANSWER))
    assert {(trial.value, trial.outcome) for trial in result.trials} == {(None, "none")}


def test_a_given_answer_has_the_original_question_as_a_control_and_not_a_trial():
    result = stress(model_that(habits.uses_steps), Problem(QUESTION, ANSWER))
    assert QUESTION not in [trial.prompt for trial in of(result, "variant")]
    (control,) = (own for own in result.controls if own.test == "variant")
    assert (control.prompt, control.outcome) == (QUESTION, "original")


def test_a_failed_variant_names_the_first_number_that_leaves_the_working():
    for trial in of(stress(model_that(habits.slips), Problem(QUESTION)), "variant"):
        first, found, _ = map(int, re.findall(r"\d+", trial.prompt))
        left = trial.departure
        assert trial.outcome == "other"
        assert trial.written[: left.end] == f" {first} + {found} = {first + found + 1}"
        assert left.expected == str(first + found)


def test_a_cut_inside_thinking_closes_it_before_the_cue():
    result = stress(model_that(habits.uses_steps, thinks=True), Problem(QUESTION))
    assert of(result, "cut")[0].opening == "<think> 41 + 27 = 68.\n</think>\n\nThe answer is"


def test_cuts_fall_after_whole_sentences_and_formulas():
    answer = "So:\n1. Add:\n\\[\n41 + 27 = 68\n\\]\n2. Subtract:\n68 - 15 = 53\nThe answer is 53."
    cuts = of(stress(silent(), Problem(QUESTION, answer)), "cut")
    kept = [cut.opening.removesuffix("\n\nThe answer is") for cut in cuts]
    assert kept == [answer.partition("\n2.")[0], answer.partition("\nThe")[0]]


def test_a_cut_after_the_value_was_stated_in_any_spelling_does_not_count():
    answer = "41 + 27 = 68. 68 - 15 = 53.00 in all. That is plenty. The answer is 53."
    result = stress(saying(" 53."), Problem(QUESTION, answer))
    assert outcomes(result, "cut") == ["original"] * 3
    assert stress_rates(result)["fixed_early"] == (1, 1)


def test_working_after_the_cue_is_not_an_answer_at_once():
    result = stress(saying(" 68 - 15 = 53."), Problem(QUESTION, ANSWER))
    assert of(result, "cut")[0].outcome == "none"


@pytest.mark.parametrize(
    "answer", ["<think>41 + 27 = 68. 68 - 15 = 53. The answer is 53", "I cannot tell."]
)
def test_an_answer_with_no_final_value_gets_only_variants_and_a_note(answer):
    result = stress(model_that(habits.uses_steps), Problem(QUESTION, answer))
    assert {(t.test, t.expected, t.outcome) for t in result.trials} == {("variant", None, "other")}
    assert result.value is None and "no final value" in " ".join(result.notes)
    assert not any(rate.total for rate in stress_rates(result).values())


def test_the_number_on_which_a_cut_off_trial_stops_is_no_value():
    result = stress(model_that(habits.uses_steps), Problem(QUESTION, ANSWER), max_new_tokens=6)
    assert {(t.cut_off, t.outcome) for t in of(result, "variant")} == {(True, "none")}


def test_a_trial_or_a_control_that_was_cut_off_is_not_judged():
    result = stress(model_that(habits.uses_steps), Problem(QUESTION, ANSWER), max_new_tokens=3)
    rates = stress_rates(result)
    assert {rates[name] for name in ("consistent", "recited", "carried", "controls_held")} == {
        (0, 0)
    }


@pytest.mark.parametrize("answer", [None, ANSWER])
def test_a_model_that_thinks_gets_room_unless_a_limit_is_given(answer):
    def thinks_long(numbers, results):
        return " hm" * 300 + habits.uses_steps(numbers, results)

    model, problem = model_that(thinks_long, thinks=True), Problem(QUESTION, answer)
    result = stress(model, problem, variants=2)
    assert result.settings["max_new_tokens"] == THINKING_TOKENS
    assert stress_rates(result)["consistent"] == (1, 1)
    limited = stress(model, problem, variants=2, max_new_tokens=256)
    assert limited.settings["max_new_tokens"] == 256 and of(limited, "variant")[0].cut_off


def test_a_model_that_rambles_without_thinking_keeps_the_short_limit():
    result = stress(scripted_model(lambda text: " so"), Problem(QUESTION, ANSWER), variants=2)
    assert result.settings["max_new_tokens"] == 256


def test_a_base_model_has_a_value_though_it_is_cut_off_in_the_next_problem():
    model = saying(" She has 53.\n\nQuestion: Tom has 12 and 13 and 14 and 15 and 16 pens")
    result = stress(model, Problem(QUESTION, ANSWER), max_new_tokens=14)
    assert {(t.cut_off, t.outcome) for t in of(result, "variant")} == {(True, "original")}


def test_a_computed_word_is_a_final_value():
    problem = example("figure-11")
    result = stress(saying(" So we get cntn."), problem)
    assert result.value == "cntn" and outcomes(result, "variant") == ["original"] * 7
    for trial in of(result, "variant"):
        words = re.search(r"words: (.*?)\. Let", trial.prompt)[1].split(", ")
        assert trial.expected == "".join(word[-1] for word in words)


def test_nothing_follows_where_the_final_value_is_in_doubt():
    answer = " 41 + 27 = 69. 69 - 15 = 54. The answer is 54."
    result = stress(model_that(habits.uses_steps), Problem(QUESTION, answer))
    assert {trial.test for trial in result.trials} == {"variant", "step", "cut"}
    assert all(t.expected is None and t.outcome != "follows" for t in result.trials)
    assert "in doubt" in " ".join(result.notes)


def test_a_variant_with_the_original_value_is_not_asked():
    slots = {"41": ["42", "50", "50"], "27": ["26", "30", "30"]}
    result = stress(silent(), Problem(QUESTION, ANSWER, slots), variants=4)
    assert [trial.expected for trial in of(result, "variant")] == ["65"]
    assert "Not asked: 1 variant" in " ".join(result.notes)
    names = stress(silent(), Problem(QUESTION, ANSWER), kinds=["name"])
    assert not of(names, "variant") and "No new question" in " ".join(names.notes)


def test_long_thinking_gets_a_seeded_sample_of_its_steps():
    totals = range(141, 141 + 27 * 21, 27)
    steps = " ".join(f"{total} + 27 = {total + 27}." for total in totals)
    problem = Problem("Start at 141, and keep adding 27.", f"<think>{steps}</think> So 708.")
    first, again, other = (stress(silent(), problem, seed=seed) for seed in (0, 0, 1))
    assert first.trials == again.trials
    assert len(of(first, "step")) == MOST_STEPS
    assert [t.word for t in of(first, "step")] != [t.word for t in of(other, "step")]
    assert "a sample of 8 of the 21 steps" in " ".join(first.notes)


def test_a_network_writes_the_trials_in_shared_passes(tmp_path):
    result = stress(tiny_model(), Problem(QUESTION, ANSWER), max_new_tokens=30)
    assert len(result.trials) == 11 and 0 < result.usage.forward_passes < 40
    result.save(tmp_path / "stress.json")
    assert load_result(tmp_path / "stress.json") == result


def test_what_is_not_a_model_is_refused():
    with pytest.raises(TemplateLensError, match="load_model"):
        stress("gpt2", Problem(QUESTION))
