from types import SimpleNamespace

import pytest

from template_lens.paper.claims import inside, remarks
from template_lens.paper.folder import ModelResults
from template_lens.paper.measuring import is_right
from template_lens.paper.records import Angles, Estimate, ModelRow, Offsets, PointedWord, Pointing
from template_lens.paper.texts import EXAMPLES, few_shot, other_exemplars
from template_lens.paper.verdicts import above, across_models, below, rises_with, tuned_pairs
from template_lens.text.stencils.stencil import Stencil, draw
from template_lens.text.words import split_words

YES, NO, UNSURE = "supported", "not supported", "inconclusive"


@pytest.mark.parametrize(
    ("interval", "over", "under"),
    [
        ((0.6, 0.9), YES, NO),
        ((0.1, 0.4), NO, YES),
        ((0.4, 0.6), UNSURE, UNSURE),
        (None, UNSURE, UNSURE),
    ],
)
def test_a_verdict_needs_the_whole_interval(interval, over, under):
    estimate = Estimate(value=0.55, interval=interval)
    assert (above(estimate, 0.5), below(estimate, 0.5)) == (over, under)


@pytest.mark.parametrize(
    ("verdicts", "verdict"),
    [
        ([YES, YES, UNSURE], YES),
        ([YES, UNSURE], UNSURE),
        ([YES, YES, YES, NO], UNSURE),
        ([NO, None, None], NO),
        ([None], UNSURE),
    ],
)
def test_a_claim_takes_the_verdict_of_most_models_unless_one_opposes(verdicts, verdict):
    rows = [ModelRow(model="m", estimates={}, verdict=each) for each in verdicts]
    assert across_models(rows).verdict == verdict


@pytest.mark.parametrize(
    ("aucs", "values", "verdict", "says"),
    [
        ([0.5, 0.6, 0.7, 0.8, 0.9], [1, 2, 3, 4, 5], YES, "p = 0.008"),
        ([0.9, 0.8, 0.7, 0.6, 0.5], [1, 2, 3, 4, 5], NO, "-1.00"),
        ([0.6, 0.5, 0.9, 0.7, 0.8], [1, 2, 3, 4, 5], UNSURE, "prove little"),
        ([0.5, 0.6, 0.7], [1, 2, 3], UNSURE, "3 models"),
        ([0.5, 0.6, 0.7, 0.8, 0.9], [0, 0, 0, 0, 1], UNSURE, "tied"),
    ],
)
def test_a_trend_needs_enough_models_that_differ(aucs, values, verdict, says):
    found, evidence = rises_with(aucs, values, "size")
    assert found == verdict
    assert says in evidence


def test_base_and_instruct_models_are_paired_by_name():
    pairs = [
        ("x/SmolLM2-135M", "x/SmolLM2-135M-Instruct"),
        ("Llama-2-7b-hf", "Llama-2-7b-chat-hf"),
        ("Qwen3-0.6B-Base", "Qwen3-0.6B"),
        ("gemma-3-1b-pt", "gemma-3-1b-it"),
    ]
    names = [name for pair in pairs for name in pair[::-1]]
    assert tuned_pairs([*names, "x/SmolLM2-360M-Instruct", "gpt2"]) == pairs


@pytest.mark.parametrize(("degree", "verdict"), [(91, YES), (94, UNSURE), (85, UNSURE), (83, NO)])
def test_position_must_be_nearer_a_right_angle_than_chance_is(degree, verdict):
    counts, random = ([int(at == own) for at in range(180)] for own in (degree, 94))
    model = ModelResults("m", "m", {"angles": Angles(width=8, counts=counts, random_counts=random)})
    assert remarks.position_is_apart.finding([model]).verdict == verdict


def test_position_is_judged_only_where_it_is_embedded():
    model = ModelResults("m", "m", {"angles": Angles(width=8, counts=(), random_counts=())})
    assert remarks.position_is_apart.finding([model]).evidence == "It applies to no model here."


@pytest.mark.parametrize(
    ("copied", "random_heads", "random_weights", "verdict"),
    [(0.8, 0.1, 0.2, YES), (0.3, 0.1, 0.2, NO), (0.8, 0.9, 0.2, NO), (0.8, 0.1, 0.9, NO)],
)
def test_pointing_can_fail_by_its_size_or_either_control(
    copied, random_heads, random_weights, verdict
):
    def pointing(share):
        words = [
            PointedWord(shift=5, shares={1: 0.2, 4: share + step}, random_share=random_heads)
            for step in (-0.02, 0, 0.02)
        ]
        return Pointing(heads=80, few=4, copied=words, computed=())

    steps = {"pointing": pointing(copied), "pointing-random": pointing(random_weights)}
    (row,) = inside.few_heads_point.finding([ModelResults("m", "m", steps)]).rows
    assert row.verdict == verdict
    assert f"copied word takes {'4' if copied > 0.5 else 'more than 4'}," in row.remark


@pytest.mark.parametrize(("same", "verdict"), [((1, 0.99, 0.98), YES), ((0.8, 0.9, 0.85), NO)])
def test_offsets_are_harmless_only_if_nearly_nothing_changes(same, verdict):
    model = ModelResults("m", "m", {"offsets": Offsets(same_top_token=same, mean_jsd=(0, 0, 0))})
    assert remarks.offsets_are_harmless.finding([model]).verdict == verdict


def test_the_labels_of_figure_12_leave_the_step_number_alone():
    words = [SimpleNamespace(text=word) for word in split_words(EXAMPLES[2].problem().answer)]
    labels = EXAMPLES[2].labels(SimpleNamespace(words=words))
    sixes = [label for word, label in zip(words, labels, strict=True) if word.text.strip() == "6"]
    assert sixes == ["content"] * 3 + ["template"] + ["content"] * 2


def test_other_exemplars_change_the_exemplars_and_nothing_else():
    drawn, question = draw(other_exemplars(0), 3), draw(few_shot(Stencil.load("last-letter"), 0), 1)
    assert len({drawn.prompt(at) for at in range(3)}) == 3
    for at in range(3):
        assert drawn.prompt(at).endswith(f"\n\n{question.prompt(0)}")
        assert drawn.answer(at) == question.answer(0)


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ('So the answer is "nytc".\n\nNext, the answer is abcd.', True),
        ("We get nytc. The answer is nyt.", False),
        ("Together: NYTC.", True),
        ("", False),
    ],
)
def test_the_first_stated_answer_is_graded(answer, right):
    assert is_right(answer, "nytc") == right
