from dataclasses import replace

import pytest

from template_lens import Stencil, TemplateLensError, theory
from template_lens.analysis.check.matrix import measure_matrix
from template_lens.analysis.check.predictor import Prefix
from template_lens.text.levels.labelled import Labelled, aligned
from template_lens.text.stencils.stencil import built_in_names, draw
from template_lens.theory.experiments.composition import split
from template_lens.theory.experiments.tasks import FACT_LEVELS, FACTS, POINTING, SPARSE
from template_lens.theory.experiments.trials import one_thread
from template_lens.theory.networks.definitions import reproduced
from template_lens.theory.networks.samples import template_of

SWAP = POINTING[0]


def trained(model, samples, steps=60):
    with one_thread():
        theory.train(model, samples, steps=steps)
    return model


@pytest.fixture(scope="module")
def swaps():
    return theory.draw_samples(SWAP, 12)


@pytest.fixture(scope="module")
def one_shot(swaps):
    return trained(theory.TCTransformer(theory.vocabulary_of(swaps), width=16), swaps[:1])


@pytest.mark.parametrize("name", built_in_names())
def test_any_stencil_gives_aligned_samples_that_spell_its_variants(name):
    stencil = Stencil.load(name)
    samples, drawn = theory.draw_samples(name, 5), draw(stencil, 5)
    for index, sample in enumerate(samples):
        assert sample.prompt == f"{stencil.prefix}{drawn.prompt(index)}<answer>"
        assert sample.answer() == f"{drawn.answer(index)}<end>"
        assert aligned(sample, samples[0], level=1)


def test_content_is_spelled_and_padded_and_a_hole_takes_its_highest_level():
    stencil = Stencil("Add {a} {b}", "{a + b}!", {"a": [1, 10], "b": [2]})
    samples = theory.draw_samples(stencil, 2, levels={"b": 3})
    assert {sample.words for sample in samples} == {
        ("Add ", "1", "", " ", "2", "<answer>", "3", "", "!", "<end>"),
        ("Add ", "1", "0", " ", "2", "<answer>", "1", "2", "!", "<end>"),
    }
    assert samples[0].levels == (1, 2, 2, 1, 3, 1, 3, 3, 1, 1)


def test_one_pass_decides_definition_4_as_generation_does(one_shot, swaps):
    by_generation = [new == old for new, old in zip(one_shot.generate(swaps), swaps, strict=True)]
    assert by_generation[0] and not all(by_generation)
    assert [reproduced(one_shot, [sample]) for sample in swaps] == by_generation


def test_proposition_1_holds_even_for_content_outside_the_vocabulary(one_shot, swaps):
    foreign = theory.draw_samples(replace(SWAP, slots={"a": ["é!"], "b": ["水火"]}), 1)
    for written in one_shot.generate([*swaps[1:], *foreign]):
        assert template_of(written) == template_of(swaps[0])


def test_the_merged_form_writes_what_the_streams_write(one_shot, swaps):
    assert one_shot.merged().generate(swaps) == one_shot.generate(swaps)


def token_by_token(model, sample):
    start = sample.prompt_length
    text = Labelled(sample.words[:start], sample.levels[:start], start)
    while len(text.words) < model.length and (text.words[-1], text.levels[-1]) != ("<end>", 1):
        [(word, level)] = model.predict([Prefix(text, len(text.words))])
        text = Labelled((*text.words, word), (*text.levels, level), start)
    return text


@pytest.mark.parametrize("steps", [1, 8, 25])
def test_drafting_gives_what_decoding_token_by_token_gives(steps, swaps):
    tc = theory.TCTransformer(theory.vocabulary_of(swaps), length=24, width=8)
    questions = [*swaps[:3], theory.draw_samples(POINTING[2], 1)[0]]
    start = swaps[3].prompt_length
    questions.append(Labelled(swaps[3].words[:start], swaps[3].levels[:start], start))
    for model in (tc, theory.OrdinaryTransformer.like(tc)):
        trained(model, swaps, steps)
        assert model.generate(questions) == [token_by_token(model, q) for q in questions]


def test_generation_stops_at_the_models_length(swaps):
    untrained = theory.TCTransformer(["x"], length=10, width=4)
    assert [len(sample.words) for sample in untrained.generate(swaps[:2])] == [10, 10]


def test_definition_5_holds_untrained_but_not_for_the_ordinary_transformer(swaps):
    model = theory.TCTransformer(theory.vocabulary_of(swaps), width=16)
    [kept], [broken] = (
        theory.check(m, swaps) for m in (model, theory.OrdinaryTransformer.like(model))
    )
    assert (kept.statement, kept.holds, broken.holds) == ("Definition 5", True, False)


def test_a_sparse_model_meets_definitions_4_to_9_and_combines_its_samples():
    data = split(diagonals=1, seed=0)
    (training,), (new,) = data.training, data.new
    model = trained(data.model(SPARSE), training)
    checks = theory.check(model, training)
    assert {check.statement for check in checks} == {
        *(f"Definition {number}" for number in (4, 5, 7, 8, 9)),
        "Proposition 4",
    }
    assert all(check.holds for check in checks)
    assert model.generate(new) == new
    depends = measure_matrix(model, training[0], training).depends
    assert depends == ((None,), (None, 1), (None, 0, 1))


def test_bad_samples_are_named(swaps):
    words = theory.vocabulary_of(swaps)
    facts = theory.draw_samples(FACTS, 2, levels=FACT_LEVELS)
    for message, call in {
        "at least one sample": lambda: theory.train(theory.TCTransformer(words), []),
        "0 steps": lambda: theory.train(theory.TCTransformer(words), swaps, steps=0),
        "not in the model's vocabulary": lambda: theory.train(theory.TCTransformer([]), swaps),
        "19 tokens.*reads 9": lambda: theory.train(theory.TCTransformer(words, length=9), swaps),
        "a row for each level": lambda: theory.TCTransformer(words).generate(facts),
        "at least two": lambda: theory.check(theory.TCTransformer(words), swaps[:1]),
        "not aligned": lambda: theory.check(theory.TCTransformer(words), [swaps[0], facts[0]]),
        "no slot 'c'": lambda: theory.draw_samples(SWAP, 1, levels={"c": 2}),
        "cannot be at level 1": lambda: theory.draw_samples(SWAP, 1, levels={"a": 1}),
        "Cannot draw 0": lambda: theory.draw_samples(SWAP, 0),
    }.items():
        with pytest.raises(TemplateLensError, match=message):
            call()
