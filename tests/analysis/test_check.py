import re
from dataclasses import replace

import pytest

from template_lens.analysis.check.check import check
from template_lens.analysis.trace.trace import trace
from template_lens.errors import TemplateLensError
from template_lens.text.levels.sample import Sample
from template_lens.text.problem import Problem
from tests.support import scripted_model
from tests.support.reasoning import QUESTION, REPLY, taught


def sample(ask, opening, verb, sign, number):
    return Sample(
        prompt=[f"{ask} we ", (verb, 2), " ", (number, 3), ":"],
        answer=[f" {opening} ", (sign, 2), " ", (number, 3), "."],
    )


SAMPLES = [
    sample("Now say", "That is", "gain", "+", "5"),
    sample("Note", "So", "give away", "-", "8"),
    sample("Note", "So", "gain", "+", "3"),
]


def writer(slip=None):
    """Writes each sample's kind of answer. After the prompt `slip` it miscopies the number."""

    def script(seen):
        prompt, _, answer = seen.partition(":")
        opening = " That is" if "Now say" in prompt else " So"
        number = "0" if prompt == slip else re.search(r"\d+", prompt)[0]
        whole = f"{opening} {'+' if 'gain' in prompt else '-'} {number}."
        done = len(re.findall(r"\w+|\S", answer))
        return "".join(re.findall(r" ?(?:\w+|\S)", whole)[done:])

    return scripted_model(script)


def test_an_ideal_model_passes_every_check_and_writes_the_combined_sequence():
    report = check(writer(), SAMPLES)
    assert (report.prompt, report.answer) == ("Now say we give away 3:", " That is - 3.")
    assert [(c.statement[0] + c.statement[-1], c.level) for c in report.checks] == [
        ("D5", 1),
        ("D7", 2),
        ("D8", 2),
        ("D8", 3),
        ("D9", None),
        ("D4", 1),
        ("D4", 2),
        ("D4", 3),
        ("P4", None),
    ]
    assert all(c.holds for c in report.checks)
    assert report.matrix.depends == ((1,), (0, 1), (0, 0, 1))
    assert "level 3: 0 0 1" in str(report)


def test_a_model_that_fails_only_on_the_combination_is_refuted():
    checks = check(writer(slip="Now say we give away 3"), SAMPLES).checks
    failed = [c for c in checks if not c.holds]
    assert [c.statement for c in failed] == ["Definition 8", "Definition 9", "Proposition 4"]
    example = failed[-1].counter_example
    assert (example.found.answer, example.expected.word, example.found.word) == (
        " That is -",
        " 3",
        " 0",
    )


def test_the_prefix_reaches_the_model():
    report = check(writer(), SAMPLES, prefix="Each gain counts. ")
    assert report.checks[-1].counter_example.found.word == " +"


def test_chat_options_reach_every_text_that_is_read():
    model, options, readers = taught("opened").model, {"enable_thinking": False}, []

    def open_reader():
        readers.append(model.open_reader())
        return readers[-1]

    watched = replace(model, new_reader=open_reader)
    traced = trace(watched, Problem(QUESTION, REPLY), variants=2, chat_options=options)
    check(watched, traced)
    check(watched, SAMPLES, chat_options=options)
    assert len(readers) == 3
    for reader in readers:
        nodes = [reader.root]
        for node in nodes:
            nodes += node.children.values()
        texts = [model.tokenizer.continuation(n.tokens()) for n in nodes if not n.children]
        assert all("<think>\n\n</think>" in text for text in texts)
    with pytest.raises(TemplateLensError, match="brings its own"):
        check(model, traced, chat_options=options)


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        (SAMPLES[:1], "at least two"),
        (SAMPLES[:2], r"number of levels \(3\)"),
        ("Note we gain 3", "this str"),
        ([*SAMPLES[:2], Sample(["Note ", ("7", 3)], "So")], "sample 3 has '7'"),
    ],
)
def test_bad_samples(subject, message):
    with pytest.raises(TemplateLensError, match=message):
        check(writer(), subject)


def test_samples_longer_than_the_context_are_refused():
    with pytest.raises(TemplateLensError, match=r"\b5\b"):
        check(scripted_model(lambda seen: "", context_length=5), SAMPLES)
