import pytest

import template_lens as tl
from tests.analysis.solvers import ANSWER, PROMPT, SLOTS, adder, writer
from tests.support import blind_model, scripted_model, tiny_model

PROBLEM = tl.Problem(PROMPT, ANSWER, SLOTS)


def links(result):
    return {
        index: (word.role, list(word.slots), [source.word for source in word.sources])
        for index, word in enumerate(result.words)
        if word.label == "content" or word.slots or word.sources
    }


def test_returns_exactly_the_scripted_dependencies():
    result = tl.trace(adder(), PROBLEM)
    assert links(result) == {
        1: ("copied", ["Hana"], []),
        3: ("copied", ["14"], []),
        5: ("copied", ["23"], []),
        7: ("computed", ["14", "23"], [3, 5]),
        11: ("copied", ["14", "23"], [7]),
    }
    assert all(source.strength > 0.9 for word in result.words for source in word.sources)
    assert all(value > 0.9 for word in result.words for value in word.slot_strengths.values())
    assert all(word.slots_followed == word.slots for word in result.words)
    assert (result.unused_slots, result.false_arithmetic) == (("9",), ())


def test_the_papers_method_is_traced_too():
    found = links(tl.trace(adder(), PROBLEM, method="paper"))
    assert found[7][1:] == (["14", "23"], [3, 5])


def test_an_operand_that_the_model_ignores_stays_a_link_and_is_not_followed():
    result = tl.trace(adder(total=lambda q, w: int(w[3]) + 23), PROBLEM)
    assert links(result)[7] == ("computed", ["14", "23"], [3, 5])
    total = result.words[7]
    assert total.slots_followed == ("14",)
    assert total.slot_strengths["23"] == total.sources[1].strength == 0


def test_a_result_read_from_the_question_follows_its_slots_and_not_its_sources():
    total = tl.trace(adder(total=lambda q, w: int(q[3]) + int(q[4])), PROBLEM).words[7]
    assert total.slots_followed == ("14", "23")
    assert [(source.word, source.strength) for source in total.sources] == [(3, 0), (5, 0)]


def test_values_are_chosen_so_that_a_small_slots_large_result_can_be_tested():
    def script(text):
        question, _, written = text.partition("?")
        value = int(question.split()[-1]) if written or text.endswith("?") else 0
        whole = f" 170 + {value} = {170 + value}."
        return whole[len(written) :] if whole.startswith(written) else None

    values = [str(value) for value in (12, 13, 14, 15, 16, 17, 48, 55, 69, 73)]
    problem = tl.Problem("Add 170 to 21?", " 170 + 21 = 191.", {"21": values})
    total = tl.trace(scripted_model(script, tokenizer="sentencepiece"), problem).words[4]
    assert total.slots_followed == ("21",)


def test_a_slot_with_too_few_values_leaves_its_words_untested():
    problem = tl.Problem(PROMPT, ANSWER, SLOTS | {"14": ["52", "31"]})
    words = tl.trace(adder(), problem).words
    assert [words[index].slots_followed for index in (3, 5, 7)] == [None, ("23",), None]


def test_redundant_slots_are_both_found():
    def verdict(question, written):
        return "open" if "red" in question.groups()[:2] or question[2] == "gold" else "shut"

    model = writer(r"Keys (\w+) (\w+) for (\w+)\.", [" It", " is", verdict, "."])
    slots = {"red": ["blue", "pink"], "gold": ["grey", "teal"], "Ann": ["Eve", "Mia"]}
    result = tl.trace(model, tl.Problem("Keys red gold for Ann.", " It is open.", slots))
    assert links(result) == {2: ("recalled", ["red", "gold"], [])}


def test_false_arithmetic_is_flagged_and_counted_wrong():
    model = adder(total=lambda q, w: int(w[3]) + int(w[5]) + 1)
    result = tl.trace(model, tl.Problem(PROMPT, slots=SLOTS))
    assert result.false_arithmetic == (7,)
    assert not any(result.words[7].right[1:])
    assert all(result.words[3].right)


def test_a_model_that_ignores_its_input_has_the_texts_links_and_follows_none():
    result = tl.trace(blind_model(), PROBLEM)
    assert links(result) == links(tl.trace(adder(), PROBLEM))
    assert [word.slots_followed for word in result.words] == [()] * len(result.words)
    assert result.unused_slots == ("9",)


def test_a_trace_is_saved_whole(tmp_path):
    result = tl.trace(adder(), PROBLEM, word_rule="paper")
    result.save(tmp_path / "trace.json")
    assert tl.load_result(tmp_path / "trace.json") == result


def test_too_many_slots_are_refused():
    problem = tl.Problem(" ".join(f"add {n}" for n in range(100, 170)), "Done.")
    with pytest.raises(tl.TemplateLensError, match="at most 64"):
        tl.trace(adder(), problem)


@pytest.mark.real_model
def test_figure_3_on_a_real_model(smollm):
    prompt = "There were 28 bales. Tim stacked more. There are now 54 bales. How many did Tim add?"
    answer = "Tim added 54 - 28 = 26 bales."
    slots = dict.fromkeys(["28", "bales", "Tim", "54"])
    result = tl.trace(smollm, tl.Problem(prompt, answer, slots), variants=3)
    assert links(result)[6] == ("computed", ["28", "54"], [2, 4])


def test_a_result_depends_on_no_name_or_noun_that_stands_before_it():
    prompt = "Mira buys 6 boxes of 14 pens and gives away 19. How many pens are left?"
    answer = "Mira has boxes of pens: 6 * 14 = 84 pens. Then 84 - 19 = 65."
    result = tl.trace(tiny_model(), tl.Problem(prompt, answer))
    found = {word.text.strip(): word for word in reversed(result.words)}
    assert (found["84"].slots, found["65"].slots) == (("6", "14"), ("6", "14", "19"))
    for word in result.words:
        assert all(set(result.words[own.word].slots) <= set(word.slots) for own in word.sources)


def test_a_root_is_tested_only_on_variants_in_which_it_is_one():
    answer = "We factor: $x^2 - 7x + 12 = (x - 3)(x - 4)$, so $x = 3$."
    problem = tl.Problem("Solve $x^2 - 7x + 12 = 0$.", answer, {"7": None, "12": None})
    result = tl.trace(blind_model(), problem)
    copy, root = (next(w for w in result.words if w.text == text) for text in (" 7", " 3"))
    assert (copy.slots, copy.slots_followed) == (("7",), ())
    # Beside 12, only 8 and 13 give whole roots, which are too few to test.
    assert (root.doubt, root.slots, root.slots_followed) == (None, ("7", "12"), None)
