import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grading import odd_wordings
from template_lens.errors import TemplateLensError
from template_lens.text import bounded
from template_lens.text.grading import values
from template_lens.text.grading.grade import either, final_value, grade, is_solved, same_value

NOOR = "Noor has 14 shells and finds 23 more. How many shells does she have?"
# Model-written and model-labelled.
CASES = Path(__file__).with_name("grading_cases.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(
    ("reply", "solution", "final", "right"),
    [
        ("She has 14 + 23 = 37 marbles.", "37", "37", True),
        ("She has 37 marbles after winning 23.", "37", "37", True),
        ("It is 37. No, it is 38.", "37", "38", False),
        ("So 37.\n#### 1,250\nCheck with 3.", "1250", "1,250", True),
        ("#### Step 1\nAdd them.\n#### 2. Finish\nWe get 37.", "37", "37", True),
        (r"Thus \boxed{\frac{3}{4}}, from 8 steps.", "0.75", r"\frac{3}{4}", True),
        (r"$\boxed{1{,}000}$", "$1,000", "1{,}000", True),
        ("The answer (arabic number) is 10. I used 2 steps.", "10.0", "10", True),
        ("The answer is 30 + 7 = 37 for 2 people.", "37", "37", True),
        ("**Answer:**\n\n$4.50", "4.5", "4.50", True),
        ("It falls to -5 degrees.", "-5", "-5", True),
        ("It falls to -5 degrees.", "5", "-5", False),
        ("Read pages 3-5.", "5", None, False),
        ("She ran 2 1/2 miles.", "2.5", "2 1/2", True),
        ("About 0.67 cups.", "0.6666666666666666", "0.67", True),
        ("About 0.7 cups.", "0.6666666666666666", "0.7", False),
        ("It costs 10.23.", "10.22", "10.23", False),
        ("It is 1000001.", "1000000", "1000001", False),
        ("That is 25% of them.", "0.25", "25%", True),
        ("She has twelve. I hope this one helps!", "12 apples", "12", True),
        ("It is 37.\n\nQuestion: What is 2 + 2?\nAnswer: 4", "37", "37", True),
        ("100 / 7 = 14.2857, which is about 14.", "14", "14", True),
        ("So 2A = 40, and 20 = A.", "20", "20", True),
        ("Ella tiene 37 conchas en total.", "37", "37", True),
        ("I do not know.", "37", None, False),
        ("", "37", None, False),
        ('The answer is "nytc". Done.', "NYTC", '"nytc"', True),
        ("Answer: Take each last letter. We get nytc.", "nytc", "We get nytc", True),
        ("Answer: Hana has 14 marbles. She ends with 37.", "37", "37", True),
        ("The result is 5. Then 5 * 2 = 10.", "10", "10", True),
        ("The answer is 246 times 4, which equals 984.", "984", "984", True),
        ("It is 37. That is after the twenty-three that she won.", "37", "37", True),
        ("So we get ytge.", "nytc", "So we get ytge", False),
        ("Yes, Rex is a gorpus. All are.", "yes", "Yes, Rex is a gorpus", True),
        ("The answer is x + 1.", "x", "x + 1", False),
    ],
)
def test_grade(reply, solution, final, right):
    assert grade(reply, solution, "Hana has 14 marbles and wins 23.") == (final, right)


@pytest.mark.parametrize("right", [True, False])
def test_hard_cases(right):
    cases = [case for case in map(json.loads, CASES) if case["right"] is right]
    assert len(cases) > 300
    graded = [is_solved(own["reply"], own["solution"], own.get("prompt", NOOR)) for own in cases]
    assert [own for own, got in zip(cases, graded, strict=True) if got != right] == []


@pytest.mark.parametrize(
    ("answer", "spelled", "number", "marked"),
    [
        ("<think>\\boxed{5}</think> So **14 + 23 = 37** shells.", "37", 37, False),
        ("It is 37. **Answer:** $\\boxed{1\\,250}$", "1\\,250", 1250, True),
        ("She has thirty-seven shells after finding 23.", "thirty-seven", 37, False),
        ("So $x = \\boxed{6\\sqrt{3}}$.", "6\\sqrt{3}", None, True),
        ('There are 2 words. The answer is "kn".', "kn", None, True),
    ],
)
def test_the_final_value_has_its_span_in_the_whole_answer(answer, spelled, number, marked):
    final = final_value(answer, NOOR)
    assert (answer[final.start : final.end], final.number, final.marked) == (
        spelled,
        number,
        marked,
    )


def test_odd_denials_seldom_pass_and_bare_statements_mostly_do():
    for (_, right), grades in odd_wordings().items():
        share = sum(grades) / len(grades)
        assert share >= 0.9 if right else share <= 0.02


def test_unfinished_thinking_has_no_final_value():
    assert final_value("The answer is 37.", NOOR, "assistant\n<think>\n") is None
    assert grade("The answer is 37.", "37", NOOR, "assistant\n<think>\n") == (None, False)


def test_a_sentence_gives_what_it_comes_to():
    reply = "They each have 9 dozen cards, which means they have 108 cards in all."
    assert final_value(reply, "Each has 9 dozen cards. How many cards is that?").text == "108"


def test_any_alternative_is_right():
    solution = either(["3", "three halves", "1.5"])
    assert [same_value(value, solution) for value in ("3", "3/2", "2")] == [True, True, False]
    assert either(["Paris", "Paris"]) == "Paris"
    assert not same_value("3", "[3, 4]")


@pytest.mark.parametrize(
    ("reply", "solution", "right"),
    [
        ("The answer is (B).", "37", True),
        ("The answer is (C).", "37", False),
        ("The answer is 37.", "B", True),
        ("The answer is 40.", "B", False),
        ("The answer is (C) 37.", "B", False),
    ],
)
def test_a_choice_is_its_letter_or_its_text(reply, solution, right):
    assert grade(reply, solution, NOOR + "\nA. 9\nB. 37\nC. 40\nD. 12\nAnswer:").right is right


def test_the_question_shows_how_numbers_are_written():
    german = "Noor hat 1.000 Muscheln und findet 2,5 kg mehr. Wie viele hat sie jetzt?"
    assert grade("Sie hat 1.250 Muscheln.", "1250", german).right
    assert not grade("She has 1.250 shells.", "1250", NOOR).right


_PIECES = [
    *(
        "\\boxed{",
        "\\text{",
        "\\frac",
        "<answer>",
        "</answer>",
        "The answer is ",
        "Answer:",
        "####",
    ),
    *("Question:", "Check: ", " or ", "not ", "**", "37", "0", "one ", " million", "B", "Wait"),
    *"{}()[]$%=+-/*.,:! \n\\½²٣",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_any_text_has_a_grade_and_a_span_within_it(text):
    final = final_value(text, NOOR)
    assert final is None or 0 <= final.start < final.end <= len(text)
    assert not grade(text, "Paris", NOOR).right
    assert not grade("I cannot say.", text, NOOR).right


@pytest.mark.parametrize(
    "piece", ["\n", " ", "9", "(", "\\boxed{", "Check: 1 = 1. ", "Question: 5\n"]
)
def test_a_reply_that_repeats_itself_is_graded(piece):
    assert not grade(piece * 20_000, "37", NOOR).right


def test_plain_numbers_import_no_algebra():
    code = (
        "import sys; from template_lens.text import bounded;"
        "from template_lens.text.grading import grade;"
        r"assert grade.grade(r'\boxed{\frac{3}{4}}', '0.75').right;"
        "assert not bounded._workers and 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def _grade_a_tower_and_then_a_power(results=None):
    values._are_equal.cache_clear()
    grades = [same_value("9^{9^{9^{9}}}", "1"), same_value("3^{4}", "81")]
    return results.put(grades) if results else grades


def test_the_time_limit_works_in_a_thread(monkeypatch):
    monkeypatch.setattr(values, "bounded", partial(bounded.bounded, seconds=1))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(_grade_a_tower_and_then_a_power).result() == [False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_the_time_limit_works_in_a_daemon_process(monkeypatch):
    monkeypatch.setattr(values, "bounded", partial(bounded.bounded, seconds=1))
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    context.Process(target=_grade_a_tower_and_then_a_power, args=[results], daemon=True).start()
    assert results.get(timeout=120) == [False, True]
    assert same_value("2^{7}", "128")


def test_a_broken_library_is_an_error_and_no_wrong_grade(monkeypatch, tmp_path):
    (tmp_path / "latex2sympy2_extended.py").write_text("raise ImportError('no antlr')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(bounded, "_workers", {})
    with pytest.raises(TemplateLensError, match=r"no antlr.*Install template-lens again"):
        same_value("2^{9}", "512")
    bounded._stop()
