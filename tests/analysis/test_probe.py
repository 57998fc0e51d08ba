import math
import re
from dataclasses import replace

import pytest
import torch

import template_lens as tl
from template_lens.analysis.probe import reading as probe_reading
from tests.support import blind_model, plain_log_probs, scripted_model, tiny_model

SUM = tl.Stencil(
    "{name} has {a} and gets {b}.\n",
    "So {name} has {a + b}.",
    {"name": ["Al", "Bartholomew", "Zoë"], "a": {"min": 2, "max": 900}, "b": {"min": 2, "max": 9}},
)


def reading_positions(model, result, variant):
    """The position before the token that holds each word's first visible character."""
    context = result.variants[variant].context
    fills = [word.fills[variant] for word in result.words]
    ends = model.tokenizer.encode_text(context + "".join(fills)).ends
    starts = [
        len(context + "".join(fills[: at + 1])) - len(fill.lstrip())
        for at, fill in enumerate(fills)
    ]
    return [sum(end <= start for end in ends) - 1 for start in starts]


def plain_probs(model, result):
    rows = [
        plain_log_probs(model, variant.token_ids)[reading_positions(model, result, at)]
        for at, variant in enumerate(result.variants)
    ]
    return torch.stack(rows).double().exp()


def by_definition(probs, score):
    mean, variance = probs.mean(0), probs.var(0).sum(-1)
    entropy = torch.special.entr
    return {
        "jsd": (entropy(mean).sum(-1) - entropy(probs).sum(-1).mean(0)) / math.log(len(probs)),
        "variance": variance,
        "cv": variance.sqrt() / mean.norm(dim=-1),
    }[score].tolist()


@pytest.mark.parametrize("score", ["jsd", "variance", "cv"])
@pytest.mark.parametrize("architecture", ["gpt2", "llama"])
def test_scores_equal_a_plain_forward_pass_over_several_batches(architecture, score, monkeypatch):
    monkeypatch.setattr(probe_reading, "_POSITIONS_AT_ONCE", 15)
    model = tiny_model(architecture)
    result = tl.probe(model, replace(SUM, prefix="Add. "), variants=8, score=score)
    probs = plain_probs(model, result)
    assert max(word.score for word in result.words) > 1e-3
    assert [w.score for w in result.words] == pytest.approx(by_definition(probs, score), abs=1e-5)
    entropy = torch.special.entr(probs).sum(-1).mean(0).tolist()
    assert result.controls["entropy"].scores == pytest.approx(entropy, abs=1e-4)


def test_surprisal_covers_every_token_of_the_answer():
    model = tiny_model()
    result = tl.probe(model, SUM, variants=3)
    total = 0
    for variant in result.variants:
        ids, log_probs = variant.token_ids, plain_log_probs(model, variant.token_ids)
        first = len(model.tokenizer.encode_text(variant.context).ids)
        total -= sum(log_probs[at - 1, ids[at]].item() for at in range(first, len(ids)))
    assert sum(result.controls["surprisal"].scores) == pytest.approx(total / 3, rel=1e-4)


def adder(text):
    name, a, b, written = re.match(r"(\w+) has (\d+) and gets (\d+)\.(.*)", text, re.S).groups()
    return f"\nSo {name} has {int(a) + int(b)}."[len(written) :]


def test_a_model_that_keeps_template_and_content_apart_separates_them_fully():
    result = tl.probe(scripted_model(adder), SUM, variants=6)
    assert [(word.label, word.origin) for word in result.words] == [
        ("template", None), ("content", "slot"), ("template", None),
        ("content", "arithmetic"), ("template", None),
    ]  # fmt: skip
    assert result.auc == 1
    assert [word.score > result.best_threshold for word in result.words] == [0, 1, 0, 1, 0]
    assert max(result.controls["entropy"].scores) < 0.01
    assert result.controls["frequency"].auc == 1
    for slot in result.slots:
        assert [result.prompt[start:end] for start, end in slot.spans] == [slot.text]


def test_a_model_that_ignores_its_input_is_at_chance():
    assert tl.probe(blind_model(), SUM, variants=4).auc == 0.5


def test_layers_are_the_variance_of_the_networks_own_states():
    model = tiny_model()
    result = tl.probe(model, SUM, variants=4, layers=True)
    states = []
    for at, variant in enumerate(result.variants):
        output = model.network(torch.tensor([variant.token_ids]), output_hidden_states=True)
        states.append(torch.cat(output.hidden_states)[:, reading_positions(model, result, at)])
    expected = torch.nn.functional.normalize(torch.stack(states), dim=-1).var(0).sum(-1)
    assert torch.allclose(
        torch.tensor([each.scores for each in result.layers]), expected, atol=1e-5
    )


def test_the_random_weights_control_is_seeded_and_leaves_the_scores_alone():
    model = tiny_model(seed=1)
    first, again = (tl.probe(model, SUM, variants=3, random_weights=True) for _ in range(2))
    assert first.words == tl.probe(model, SUM, variants=3).words
    assert first.controls == again.controls
    assert first.controls["random_weights"].scores != tuple(word.score for word in first.words)


@pytest.mark.parametrize(("answer", "missing"), [("It is so.", "content"), ("{a}", "template")])
def test_with_one_class_auc_is_undefined(answer, missing, tmp_path, capsys):
    result = tl.probe(tiny_model(), replace(SUM, answer=answer), variants=3, layers=True)
    assert result.to_dict()["auc"] is None
    result.show()
    result.save(tmp_path / "probe.svg")
    assert f"AUC is undefined: the answer has no {missing} words" in capsys.readouterr().out


def test_a_variant_that_is_too_long_is_refused_before_any_is_read():
    calls = []
    model = scripted_model(calls.append, context_length=9)
    with pytest.raises(tl.TemplateLensError, match="9"):
        tl.probe(model, SUM, variants=3)
    assert not calls


def test_a_stencil_that_cannot_vary_is_refused_and_a_narrow_one_is_noted():
    with pytest.raises(tl.TemplateLensError, match="same text"):
        tl.probe(tiny_model(), tl.Stencil("{a}?", "It is {a}.", {"a": [1]}))
    stencil = tl.Stencil("{a}?", "It is {b}.", {"a": [1, 2], "b": ["x"]})
    notes = " ".join(tl.probe(tiny_model(), stencil, variants=5).notes)
    assert "Only 2 of the 5" in notes
    assert "same in every variant: x" in notes
    assert "uses b, which the prompt does not show" in notes


@pytest.mark.real_model
def test_a_real_models_scores_equal_a_plain_forward_pass(distilgpt2):
    result = tl.probe(distilgpt2, "last-letter", variants=3)
    expected = by_definition(plain_probs(distilgpt2, result), "jsd")
    assert [word.score for word in result.words] == pytest.approx(expected, abs=1e-4)
