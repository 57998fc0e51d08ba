import json
import re

import pytest

import template_lens as tl
from template_lens.runs.reporting import unchecked
from template_lens.runs.reporting.chains import last_shape
from template_lens.runs.reporting.solutions import solver_for
from template_lens.runs.reporting.unchecked import Unchecked
from tests.runs.made_up_runs import added, command, labelled, run_folder, written

THREE = [["4", "6"], ["3", "9"], ["20", "70"]]


def test_a_chain_runs_through_earlier_results():
    answer = "[s0] * [s1] = [@0 * @1], so [s2] - [@2] = [@3 - @4]. Check: [@5] + 12 = [@6 + 12]."
    solved = solver_for(labelled("{} pens at ${}, from ${}?", THREE, answer), "$8").of(1)
    assert (solved.solution, solved.chain) == ("16", "70 - 6 * 9")


def test_a_constant_that_the_wording_implies_is_allowed():
    result = labelled("Eggs in {} dozen?", [["five", "nine"]], "[s0] * 12 = [@0 * 12]")
    assert solver_for(result, "60").of(1).solution == "108"


@pytest.mark.parametrize(
    ("prompt", "slots", "answer", "solution", "reason"),
    [
        ("{} and {}", THREE[:2], "[s0 + s1]", None, unchecked.NO_SOLUTION),
        ("{} and {}", THREE[:2], "[s0 + s1]", "12", unchecked.NO_CHAIN),
        ("{} and {}", THREE[:2], "[!4] + [s1] = [@0 + @1]", "7", unchecked.NO_CHAIN),
        ("{} and {} and {}", THREE, "[s0 + s1]", "7", unchecked.UNUSED_NUMBER),
        ("{} and {}", THREE[:2], "[?s0] + [s1] = [@0 + @1]", "7", unchecked.TWO_ORIGINS),
        # Both 2s were taken for the slot, though one is "twice".
        ("{} friends twice a week", [["2", "5"]], "[s0 * s0]", "4", unchecked.TWO_ORIGINS),
        ("{} days, then the 5th: {}", THREE[:2], "[s0 * s1]", "12", unchecked.TWO_ORIGINS),
        ("{}% off {}", [["50", "20"], ["8", "5"]], "[s0 * s1 / 100]", "4", unchecked.TWO_ORIGINS),
        # The model did not follow the second 4, or the 7, so they pass for constants.
        ("{} and {}", THREE[:2], "[s0 + s1 + 4]", "11", unchecked.TWO_ORIGINS),
        ("{} and {}", THREE[:2], "[s0 + s1], [s0 * s1 + 7]", "19", unchecked.TWO_ORIGINS),
        ("{}, then half", [["48", "60"]], "[s0] + 24 = [@0 + 24]", "72", unchecked.UNEXPLAINED),
    ],
)
def test_unchecked_problems(prompt, slots, answer, solution, reason):
    with pytest.raises(Unchecked, match=reason):
        solver_for(labelled(prompt, slots, answer), solution)


@pytest.mark.parametrize(
    ("formula", "slots", "solution"),
    [
        ("s0 / s1", [["12", "13"], ["4", "2"]], "3"),
        ("s0 - s1", [["12", "3"], ["4", "5"]], "8"),
        ("s0 / s1 * s1", [["12", "13"], ["4", "2"]], "12"),
        ("s0 / s1", [["1.5", "2.5"], ["5", "3"]], "0.3"),
    ],
)
def test_a_variant_whose_steps_stop_making_sense_is_left_out(formula, slots, solution):
    solver = solver_for(labelled("{} and {}", slots, f"[{formula}]"), solution)
    assert solver.of(0).solution == solution
    with pytest.raises(Unchecked, match=unchecked.NOT_SENSIBLE):
        solver.of(1)


def test_shares_may_not_add_up_to_more_than_the_whole():
    slots = [["0.6", "0.3", "0.9"], ["0.2", "0.4", "0.7"]]
    solver = solver_for(labelled("{} and {}: what fraction of it?", slots, "[s0 + s1]"), "0.8")
    assert solver.of(1).solution == "0.7"
    with pytest.raises(Unchecked, match=unchecked.OVER_THE_WHOLE):
        solver.of(2)


def test_chains_are_grouped_whatever_the_order_of_a_sum_or_product():
    answers = ("[(s0 + s1) * s2]", "[s2 + s1], [s0 * @0]", "[s0 + s1 * s2]")
    shapes = [last_shape(labelled("{} {} {}", THREE, answer)) for answer in answers]
    assert shapes == ["(a + b) * c", "(a + b) * c", "a * b + c"]


def test_export_writes_originals_and_variants_and_counts_the_rest(tmp_path, capsys):
    problems = [
        (added(14), {"id": "first", "solution": "37"}),
        (added(15), {"solution": "99"}),
        (added(16, cut_off=True), {"solution": "39"}),
        ("no slot", {}),
    ]
    run_folder(tmp_path / "run", problems)
    assert command("export", tmp_path / "run", "--output", tmp_path / "v.jsonl") == 0
    rows = [json.loads(line) for line in (tmp_path / "v.jsonl").read_text().splitlines()]
    assert [(r["id"], r["parent"], r["question"], r["chain"], r["solution"]) for r in rows] == [
        ("first", None, "Add 14 and 23.", "14 + 23", "37"),
        ("first-v1", "first", "Add 52 and 17.", "52 + 17", "69"),
        ("first-v2", "first", "Add 31 and 40.", "31 + 40", "71"),
    ]
    assert rows[1]["substitutions"][0] == {"slot": "14", "from": "14", "to": "52"}
    report = capsys.readouterr().out
    assert "Exported 2 of 8 variants" in report and report.count("2 left out") == 3

    assert command("export", tmp_path / "run") == 0
    assert capsys.readouterr().out == (tmp_path / "v.jsonl").read_text()


def test_export_refuses_what_it_cannot_do(tmp_path, capsys):
    run_folder(tmp_path / "a", [(added(14), {})])
    run_folder(tmp_path / "b", [(written("Why?", "So."), {})], analysis="answers")
    assert command("export", tmp_path / "a", "-o", tmp_path / "v.jsonl") == 1
    assert unchecked.NO_SOLUTION in capsys.readouterr().err
    assert not (tmp_path / "v.jsonl").exists()
    assert command("export", tmp_path / "a", "-o", tmp_path / "a" / "problems.jsonl") == 2
    assert command("export", tmp_path / "b") == 2
    assert command("export", tmp_path) == 2


def test_an_exported_file_runs_as_originals_with_their_variants(tmp_path, model_folder):
    run_folder(tmp_path / "a", [(added(n), {"solution": str(n + 23)}) for n in (14, 15)])
    assert command("export", tmp_path / "a", "-o", tmp_path / "v.jsonl") == 0
    options = ("--analysis", "answers", "--model", model_folder, "--max-new-tokens", 3)
    assert command("run", tmp_path / "v.jsonl", *options, "--output", tmp_path / "b") == 0
    measures = json.loads((tmp_path / "b" / "summary.json").read_text())["measures"]
    assert (measures["gap"]["problems"], measures["final_answer"]["count"]) == (2, 6)


def varied(prompt, answer, slots=None, **options):
    return tl.vary(tl.Problem(prompt, answer, slots), **options)


def test_a_word_in_doubt_keeps_its_problem_out():
    result = varied("Add 14 and 23.", "14 + 23 = 37. So 37.", {"14": ["52"], "23": ["17"]})
    assert solver_for(result, "37").of(1).solution == "69"
    for index, word in enumerate(result.words):
        if word.label == "content":
            words = [*result.words]
            words[index] = word.model_copy(update={"doubt": "a reason"})
            with pytest.raises(Unchecked, match=unchecked.IN_DOUBT):
                solver_for(result.model_copy(update={"words": words}), "37")


@pytest.mark.parametrize(
    ("prompt", "answer", "slots"),
    [
        ("He works 8 hours a day for 5 days.", "8 * 5 = 40", {"8": ["9", "30"], "5": ["6"]}),
        ("He won 7 of 9 games.", "7 * 9 = 63", {"7": ["5", "12"], "9": ["8"]}),
        ("Today he ran 3 hours, then 5.", "3 + 5 = 8 hours", {"3": ["4", "12"], "5": ["7"]}),
    ],
)
def test_an_impossible_question_is_left_out(prompt, answer, slots):
    solver = solver_for(
        varied(prompt, answer, slots, variants=3), answer.split(" = ")[1].split()[0]
    )
    assert solver.of(1).solution
    with pytest.raises(Unchecked, match=unchecked.IMPLAUSIBLE):
        solver.of(2)


@pytest.mark.parametrize(
    ("formula", "slots", "solutions"),
    [
        ("s0 * s1", [["0.0003", "0.0007"], ["0.004", "0.009"]], ["0.0000012", "0.0000063"]),
        ("s0 / s1", [["10", "20"], ["3", "7"]], ["3.333333", "2.857143"]),
        ("s0 / s1", [["2", "5"], ["3000000", "7000000"]], ["0.000000666667", "0.000000714286"]),
        ("s0 * s1", [["40", "50"], ["30", "20"]], ["1200", "1000"]),
    ],
)
def test_a_solution_is_exact_where_it_can_be(formula, slots, solutions):
    solver = solver_for(labelled("{} and {}", slots, f"[{formula}]"), solutions[0])
    assert [solver.of(variant).solution for variant in (0, 1)] == solutions


def test_a_decimal_comma_is_exported_with_a_point():
    slots = {"4": ["3"], "2,50": ["1,25"]}
    result = varied("Sie kauft 4 Hefte für je 2,50 €.", "4 · 2,50 = 10 €.", slots)
    solved = solver_for(result, "10").of(1)
    assert (solved.solution, solved.chain) == ("3.75", "3 * 1.25")


def test_other_names_alone_keep_the_solution_unless_their_letters_count():
    result = varied("Hana has 14 pens and buys 23.", "Hana has 14 + 23 = 37.", kinds=["name"])
    assert solver_for(result, "37").of(3).solution == "37"
    result = varied("Hana writes her name 3 times. How many letters?", "It is 12.", kinds=["name"])
    with pytest.raises(Unchecked):
        solver_for(result, "12")


def test_a_run_without_a_model_exports_past_a_damaged_file(tmp_path, capsys):
    problems = [
        tl.Problem(f"Hana has {n} pens and buys 23.", f"{n} + 23 = {n + 23}", solution=str(n + 23))
        for n in (14, 15)
    ]
    tl.run(None, problems, output=tmp_path / "run", analysis="vary", quiet=True)
    damaged = min((tmp_path / "run" / "results").iterdir())
    damaged.write_text("")
    assert command("export", tmp_path / "run") == 0
    out, err = capsys.readouterr()
    rows = [json.loads(line) for line in out.splitlines()]
    assert len(rows) == 8
    for row in rows:
        assert sum(map(int, re.findall(r"\d+", row["question"]))) == int(row["solution"])
    assert damaged.name in err and f"7 left out: {unchecked.DAMAGED}" in err
    assert "Doubts were not checked" not in err


def test_results_without_doubts_export_with_a_note(tmp_path, capsys):
    run_folder(tmp_path / "run", [(added(14), {"solution": "37"})])
    assert command("export", tmp_path / "run") == 0
    assert "Doubts were not checked for 1 problem" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("prompt", "count"),
    [
        ("He sold {} in {} years, then twice that.", 2),
        ("Mum, dad and gran get {}; {} are lost.", 3),
    ],
)
def test_a_slot_may_not_stand_in_for_what_the_wording_implies(prompt, count):
    result = labelled(prompt, [["86", "76"], [str(count), "7"]], "[s0 * s1]")
    words = [word.model_validate(word.present() | {"doubt": None}) for word in result.words]
    with pytest.raises(Unchecked, match=unchecked.BY_CHANCE):
        solver_for(result.model_copy(update={"words": words}), str(86 * count))
