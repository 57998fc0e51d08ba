import re

import pytest

import template_lens as tl
from template_lens.analysis.check.sequences import groups_of, label_variants
from tests.support import scripted_model, tiny_model


def writing(answer_to):
    """A model that writes `answer_to(the prompt's words, the answer's so far)`, word by word."""

    def script(seen):
        prompt, mark, answer = seen.partition("?")
        asked, said = (re.findall(r"\w+|\S", text) for text in (prompt, answer))
        words = answer_to(asked, [*said, *["0"] * 20]) if mark else []
        return f" {words[len(said)]}" if len(said) < len(words) else ""

    return scripted_model(script)


def pens(asked, said):
    sign = "+" if "gets" in asked else "-"
    first, second = (word for word in asked if word.isdigit())
    left, right = (int(word) if word.isdigit() else 0 for word in (said[2], said[4]))
    result = left + right if said[3] == "+" else abs(left - right)
    return [asked[0], "has", first, sign, second, "=", str(result), "."]


PENS = tl.Problem(
    "Al has 14 pens and gets 23 . How many?",
    answer=" Al has 14 + 23 = 37 .",
    slots={"Al": ["Bo", "Cy"], "14": None, "23": None},
)
WORDED = [{"gets": ["gives away"], "+": ["-"]}, ["Al"], ["14", "23"]]


def test_automatic_levels_and_their_matrix():
    result = tl.trace(writing(pens), PENS, variants=3)
    assert [level.slots for level in result.levels] == [(), ("Al",), ("14",), ("23",), ("14", "23")]
    assert [word.level for word in result.words] == [2, 1, 3, 1, 4, 1, 5, 1]
    assert result.matrix.depends == (
        (None,),
        (None, 1),
        (None, 0, 1),
        (None, 0, 0, 1),
        (None, 0, 1, 1, 0),
    )
    assert [(check.statement, check.holds) for check in result.checks] == [("Definition 5", True)]


def test_wordings_are_a_level_that_can_be_resampled():
    result = tl.trace(writing(pens), PENS, levels=WORDED, variants=3)
    assert [word.level for word in result.words] == [3, 1, 4, 2, 4, 1, 4, 1]
    assert result.matrix.depends == ((None,), (None, 1), (None, 0, 1), (None, 1, 0, 1))


def test_a_saved_trace_can_be_checked_on_every_level(tmp_path):
    model = writing(pens)
    result = tl.trace(model, PENS, levels=WORDED, variants=3)
    result.save(tmp_path / "pens.json")
    report = tl.check(model, tl.load_result(tmp_path / "pens.json"))
    assert [(c.level, c.holds) for c in report.checks] == [(1, True), (2, True), (3, True)]
    assert report.matrix.depends == result.matrix.depends
    with pytest.raises(tl.TemplateLensError, match="its own prefix"):
        tl.check(model, result, chat=False)


def test_levels_in_the_wrong_order_are_refuted():
    model = writing(pens)
    result = tl.trace(model, PENS, levels=[["14", "23"], WORDED[0]], variants=3)
    example = tl.check(model, result).checks[1].counter_example
    assert (example.expected.word, example.found.word) == (" 37", " 9")
    assert example.found.answer == " Bo has 14 - 23 ="


def test_a_redundant_pair_of_levels():
    def capital(asked, said):
        return [asked[0], "sees", "Paris" if {"France", "French"} & set(asked) else "Rome"]

    problem = tl.Problem(
        "Al is in France and speaks French?",
        answer=" Al sees Paris",
        slots={"Al": ["Bo"], "France": ["Italy"], "French": ["Italian"]},
    )
    result = tl.trace(writing(capital), problem, variants=3)
    assert result.levels[-1].slots == ("France", "French")
    assert result.matrix.depends[-1] == (None, 0, 1, 1, 0)


@pytest.mark.parametrize(
    "options", [{}, {"word_rule": "paper"}, {"method": "paper", "threshold": 0.01}]
)
def test_the_labelled_sequences_are_the_variants(options):
    problem = tl.Problem(
        "Apples: Tom buys 3 apples at $4, and one apple?", " Tom pays (3*$4) = $12 for Apples.\n"
    )
    result = tl.trace(tiny_model(), problem, variants=3, **options)
    levels = [word.level for word in result.words]
    sequences = label_variants(result, levels, result.levels, groups_of(result, None))
    assert [s.prompt for s in sequences] == [variant.prompt for variant in result.variants]
    fills = zip(*(word.fills for word in result.words), strict=True)
    assert [s.answer() for s in sequences] == list(map("".join, fills))


@pytest.mark.real_model
def test_the_matrix_of_figure_3(smollm):
    problem = tl.Problem(
        "There were 28 bales in the barn. Tim stacked more bales today. There are now 54 bales "
        "in the barn. How many bales did Tim store?",
        "The difference is 54 - 28 = 26. So Tim stored 26 bales.",
        slots={"28": None, "bales": ["sacks"], "Tim": ["Victor"], "54": None},
    )
    result = tl.trace(smollm, problem, variants=3)
    assert result.levels[-1].slots == ("28", "54")
    assert result.matrix.depends[-1] == (None, 1, 0, 0, 1, 1)
