import pytest

from template_lens.analysis.check.definitions import (
    check_combination,
    check_consistency,
    check_independence,
    check_label,
)
from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import resample_above
from tests.analysis.rules import Rules, labelled

PLUS = labelled("add gain/2 3/3 | so +/2 3/3")
MINUS = labelled("add lose/2 8/3 | so -/2 8/3")
SAMPLES = [labelled("try gain/2 5/3 | thus +/2 5/3"), MINUS, PLUS]


def opening(seen):
    return "so" if seen[0] == "add" else "thus"


def sign(seen):
    return "+/2" if seen[1] == "gain" else "-/2"


def copy(seen):
    return f"{seen[2]}/3"


IDEAL = Rules(opening, sign, copy)


def independence(model, level):
    return check_independence(model, [(PLUS, resample_above(PLUS, MINUS, level))], level)


@pytest.mark.parametrize(("level", "statement"), [(1, "Definition 5"), (2, "Definition 7")])
def test_an_ideal_model_keeps_each_level(level, statement):
    check = independence(IDEAL, level)
    assert (check.statement, check.holds, check.compared) == (statement, True, 3)
    assert check.counter_example is None


def test_a_level_that_reads_a_higher_one_is_refuted_at_that_level_only():
    model = Rules(opening, lambda w: "+/2" if w[2] == "3" else "*/2", copy)
    assert independence(model, 1).holds
    check = independence(model, 2)
    example = check.counter_example
    assert (check.holds, check.failed, example.differs) == (False, 1, "word")
    assert (example.expected.prompt, example.expected.word) == (" add gain 3", " +")
    assert (example.found.prompt, example.found.answer) == (" add gain 8", " so")
    assert example.found.word == " *"
    assert "' *' (level 2)" in str(check)


def test_content_that_decides_the_next_class_is_refuted():
    model = Rules(lambda w: "so" if w[2] == "3" else "so/3", sign, copy)
    assert independence(model, 1).counter_example.differs == "class"


def test_classes_above_the_level_may_differ():
    model = Rules(opening, sign, lambda w: "3/3" if w[2] == "3" else "8/2")
    assert independence(model, 1).holds
    assert not independence(model, 2).holds


def test_equal_sequences_prove_nothing():
    check = check_independence(IDEAL, [(PLUS, PLUS)], 1)
    assert (check.holds, check.verdict) == (None, "not measured")


def test_a_pair_that_is_not_aligned_is_refused():
    with pytest.raises(TemplateLensError, match=r"'gain'.*'lose'"):
        check_independence(IDEAL, [(PLUS, MINUS)], 2)


def test_an_ideal_model_combines_consistent_samples():
    checks = [*check_consistency(IDEAL, SAMPLES), *check_combination(IDEAL, SAMPLES)]
    assert [(check.statement, check.level, check.holds) for check in checks] == [
        ("Definition 8", 2, True),
        ("Definition 8", 3, True),
        ("Definition 9", None, True),
        ("Definition 4", 1, True),
        ("Definition 4", 2, True),
        ("Definition 4", 3, True),
        ("Proposition 4", None, True),
    ]


@pytest.mark.parametrize(("written", "differs"), [("0/3", "word"), ("none", "class")])
def test_a_memorised_sample_is_not_consistent_and_does_not_combine(written, differs):
    model = Rules(opening, sign, lambda w: written if w[:2] == ["try", "lose"] else copy(w))
    second, third, consistency = check_consistency(model, SAMPLES)
    assert (second.holds, third.holds, consistency.holds) == (True, False, False)
    assert consistency.counter_example.differs == differs
    assert consistency.counter_example.found.prompt == " try lose 3"
    *trained, proposition = check_combination(model, SAMPLES)
    assert all(check.holds for check in trained)
    assert proposition.counter_example.expected.word == " 3"
    assert proposition.counter_example.found.answer == " thus -"


def test_a_splice_that_adds_a_dependency_is_refuted_by_the_matrix_row():
    # The copy always reads the template. Under "try" alone, it also reads level 2.
    def rule(seen):
        return "0/3" if seen[0] == "skip" or seen[:2] == ["try", "lose"] else copy(seen)

    donors = [MINUS, *(labelled(f"skip gain/2 3/3 | {w} +/2 0/3") for w in ("a", "b"))]
    check = check_label(Rules(opening, sign, rule), PLUS, SAMPLES[0], 3, donors)
    example = check.counter_example
    assert (check.failed, example.differs) == (1, "matrix row")
    assert (example.expected.prompt, example.expected.word) == (" try gain 3", " 3")
    assert (example.found.prompt, example.found.word) == (" try lose 3", " 0")
