"""Reading ahead and the sizes of passes change the speed, and never the result."""

from dataclasses import replace

import pytest

import template_lens as tl
from template_lens.analysis.reading.measurements import Measurements
from template_lens.models.schedule import CPU, GPU
from tests.analysis.algorithm_1 import algorithm_1
from tests.analysis.solvers import ANSWER, PROMPT, SLOTS, adder, assert_same_words, content, writer
from tests.analysis.test_classify import CAPITALS, STORY, TIES
from tests.support import on_plain_reader, on_schedule, tiny_model

PROBLEM = tl.Problem(PROMPT, ANSWER, SLOTS)
SCHEDULES = [CPU, GPU, replace(GPU, held_values=5000, chunk_values=2000, pass_tokens=64)]


@pytest.mark.parametrize("tokenizer", ["byte", "sentencepiece"])
@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (STORY, {"variants": 3, "method": "paper", "threshold": 0.001}),
        (STORY, {"variants": 3, "threshold": 0.0, "filler": "skip"}),
        (TIES, {"variants": 6, "threshold": 0.0}),
    ],
)
def test_every_schedule_equals_the_plain_reader_asked_one_need_at_a_time(
    tokenizer, problem, options, monkeypatch
):
    model = tiny_model(tokenizer=tokenizer)
    fast = [tl.classify(on_schedule(model, own), problem, **options) for own in SCHEDULES]
    fetch = Measurements.fetch
    monkeypatch.setattr(Measurements, "fetch", lambda own, *all: [fetch(own, one) for one in all])
    slow = tl.classify(on_plain_reader(model), problem, **options)
    assert content(slow)
    for result in fast:
        assert_same_words(result, slow)


def assert_equals_algorithm_1(model, problem, threshold):
    options = {"method": "paper", "word_rule": "paper", "filler": "none", "chat": False}
    result = tl.classify(model, problem, variants=3, threshold=threshold, **options)
    assert 0 < result.template_share < 1
    contexts = [model.tokenizer.context(variant.prompt, chat=False) for variant in result.variants]
    literal = algorithm_1(model, contexts, [word.text for word in result.words], threshold)
    for word, (variance, fills) in zip(result.words, literal, strict=True):
        assert word.label == ("content" if variance > threshold else "template")
        assert list(word.fills) == fills
        assert word.score == pytest.approx(variance, abs=1e-4)


def test_the_papers_method_is_algorithm_1():
    problem = tl.Problem("Ann has 14 pens and wins 23.", " So Ann has 14 + 23 = 37 pens now")
    scores = [word.score for word in tl.classify(tiny_model(), problem, score="variance").words]
    assert_equals_algorithm_1(tiny_model(), problem, sorted(scores)[-3])


@pytest.mark.real_model
def test_the_papers_method_is_algorithm_1_on_a_real_model(smollm):
    problem = tl.Problem("Ann, Ann, Ann, Ann,", " Ann, Ann", {"Ann": ["Sofia", "Hannah"]})
    assert_equals_algorithm_1(smollm, problem, 0.2)


def test_an_answer_with_no_miss_takes_one_pass():
    assert tl.classify(adder(), PROBLEM).usage.forward_passes == 1


def test_missed_words_share_their_passes():
    def passes(count):
        model = writer(r"Say (\d+)\.", [" 1", " and"] * count)
        result = tl.classify(model, tl.Problem("Say 125.", " 125 and" * count))
        assert sum(word.misses == ("wrong",) * 8 for word in result.words) == count
        return result.usage.forward_passes

    assert passes(1) == passes(20) == 2


def test_each_recalled_word_is_read_after_the_earlier_ones():
    words = [lambda q, w: CAPITALS[q[1]], " and", lambda q, w: f"{w[0]}ns".lower(), " or"]
    model = writer(r"Visit (\w+)\.", words * 6)
    problem = tl.Problem("Visit France.", " Paris and parisns or" * 6, {"France": [*CAPITALS][1:]})
    result = tl.classify(model, problem, variants=4)
    assert content(result) == ["Paris", "parisns"] * 6
    assert result.variants[1].answer == " Tokyo and tokyons or" * 6
