"""Ways in which text and tokens go wrong silently, each through `classify`."""

from bisect import bisect_right

import pytest
import torch

import template_lens as tl
from template_lens.models.network import Network
from template_lens.models.tokenizer import Context
from template_lens.text.words import word_spans
from tests.analysis.test_scores import by_definition
from tests.support import (
    ARCHITECTURES,
    on_plain_reader,
    plain_log_probs,
    scripted_model,
    tiny_model,
    tiny_network,
    tiny_tokenizer,
)

BOS, END_OF_TURN = 1, 4
PROMPT = "Hana has 14 marbles."
SLOTS = {"Hana": ["Tom", "Mary"], "14": ["52", "7"]}


@pytest.fixture(params=["byte", "sentencepiece"])
def kind(request):
    return request.param


def classify(model, answer, prompt=PROMPT, slots=SLOTS, prefix="", **options):
    return tl.classify(model, tl.Problem(prompt, answer, slots, prefix), variants=3, **options)


def assert_recomputable(model, kind, result):
    """From the result alone, with the original tokenizer and one plain pass for each variant."""
    assert "".join(word.text for word in result.words) == result.answer
    readings = []
    for index, variant in enumerate(result.variants):
        fills = [word.fills[index] for word in result.words]
        assert all(fills)
        encoding = tiny_tokenizer(kind)(variant.context + "".join(fills), add_special_tokens=False)
        assert list(variant.token_ids) == encoding.input_ids
        ends = model.tokenizer.encode(Context(variant.context, "none"), "".join(fills)).ends
        visible = [
            start + (len(fill) - len(fill.lstrip()) if fill.strip() else 0)
            for fill, (start, _) in zip(fills, word_spans(fills), strict=True)
        ]
        before = [bisect_right(ends, character) - 1 for character in visible]
        readings.append(plain_log_probs(model, variant.token_ids)[before])
    expected = [
        by_definition(word.exp(), result.settings["score"]) for word in torch.stack(readings, dim=1)
    ]
    assert max(expected) > 1e-3
    assert [word.score for word in result.words] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_scores_equal_a_plain_forward_pass_on_every_architecture(architecture):
    model = tiny_model(architecture)
    # Past the sliding windows, and across LongRoPE's switch in every variant.
    answer = "Hana has 14 marbles, and 14 + 23 = 37.\n\n" + "So the answer is 37 marbles. " * 3
    result = classify(model, answer)
    assert_recomputable(model, "byte", result)
    assert set(model.notes) <= set(result.notes)


@pytest.mark.parametrize("method", ["guided", "paper"])
def test_fills_of_other_lengths_are_read_as_each_row_alone(kind, method):
    model, slots = tiny_model("gpt2", kind), {"Al": ["Bartholomew", "Jo"], "7": ["1234567", "8"]}
    problem = {"answer": " Al has 7 pears, so 7.", "prompt": "Al buys 7 pears.", "slots": slots}
    result = classify(model, method=method, **problem)
    assert_recomputable(model, kind, result)
    plain = classify(on_plain_reader(model), method=method, **problem)
    assert [word.fills for word in result.words] == [word.fills for word in plain.words]


def test_a_token_may_span_the_join_of_prompt_and_answer(kind):
    model = tiny_model("llama", kind)
    result = classify(model, "e answer", prompt="Hana has 14. Reply: th")
    assert len(model.tokenizer.encode_text(" the").ids) == 1
    assert [word.text for word in result.words] == ["e", " answer"]
    assert_recomputable(model, kind, result)
    assert_recomputable(model, kind, classify(model, "s", prompt="Hana has 14. Reply: ye"))


@pytest.mark.parametrize(
    "answer",
    [
        ' Hana (red), then "t". 14\n\nSo 14',
        " 14 pears. Hana has pears.",
        " Café for Hana, 日本語で14です 🙂👍🏽 naïve. ",
    ],
)
@pytest.mark.parametrize("chat", [False, True])
def test_texts_are_tokenized_whole_and_come_back_verbatim(kind, answer, chat):
    model = tiny_model("llama", kind, chat)
    result = classify(model, answer)
    assert result.answer == answer
    assert_recomputable(model, kind, result)


def test_a_written_word_gets_no_extra_space_and_whole_characters(kind):
    def script(text):
        prompt, _, answer = text.partition("?")
        return (" Café pears." if "Hana" in prompt else " 日 pears.").removeprefix(answer)

    model = scripted_model(script, tokenizer=kind)
    result = classify(model, " Café pears.", prompt="Hana?", slots={"Hana": ["Tom"]})
    assert [word.text for word in result.words] == [" Café", " pears", "."]
    assert [word.fills[1] for word in result.words[1:]] == [" pears", "."]
    assert "\ufffd" not in result.words[0].fills[1]


def test_chat_markup_is_written_once_with_one_bos(kind):
    model = tiny_model("llama", kind, True)
    by_template = classify(model, "Hana has 14.")
    by_user = classify(model, "Hana has 14.", prompt=by_template.variants[0].context)
    assert by_user.variants[0].token_ids == by_template.variants[0].token_ids
    assert all(variant.token_ids.count(BOS) == 1 for variant in by_user.variants)
    assert by_template.settings["chat_markup"] == "template"
    assert by_user.settings["chat_markup"] == "prompt"


@pytest.mark.parametrize("chat", [False, True])
def test_a_control_tokens_spelling_stays_text(kind, chat):
    model, spelled = tiny_model("llama", kind, chat), " </s><|im_end|> <s> "
    result = classify(model, f"Hana{spelled}14", PROMPT + spelled, prefix=f"a{spelled}")

    def controls(result):
        return [[t for t in v.token_ids if t <= END_OF_TURN] for v in result.variants]

    assert result.answer == f"Hana{spelled}14"
    assert controls(result) == controls(classify(model, "Hana 14"))


def test_a_template_never_edits_the_answer_and_its_own_text_is_recorded(kind):
    tokenizer = tiny_tokenizer(kind)
    tokenizer.chat_template = (
        "Year {{ strftime_now('%Y') }}\n{% for m in messages %}<|im_start|>"
        "{{ m.content.split('</think>')[-1] | trim }}<|im_end|>{% endfor %}<|im_start|>"
    )
    model, answer = tl.load_model(tiny_network(), tokenizer=tokenizer), " <think>14</think> Hana "
    result = classify(model, answer, prompt=f"  {PROMPT}\n")
    turns = [{"role": "user", "content": PROMPT}]
    assert result.variants[0].context == tokenizer.apply_chat_template(turns, tokenize=False)
    assert result.answer == answer
    assert_recomputable(model, kind, result)


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"prompt": " ", "answer": "14"}, "prompt is empty"),
        ({"answer": ""}, "answer is empty"),
        ({"prompt": "why is it so?", "answer": "It is.", "slots": None}, "(?i)no slot"),
        ({"answer": "14", "slots": {"Zed": None}}, "Zed"),
    ],
)
def test_a_problem_with_nothing_to_vary_or_read_is_refused(kind, problem, cause):
    with pytest.raises(tl.TemplateLensError, match=cause):
        classify(tiny_model("llama", kind), **problem)


def test_a_variant_longer_than_the_context_is_refused_before_any_pass(kind):
    network, passes = tiny_network("gpt2", max_position_embeddings=32), []
    model = tl.load_model(network, tokenizer=tiny_tokenizer(kind))
    assert classify(model, " Hana has 14.").words
    network.register_forward_pre_hook(lambda *_: passes.append(1))
    with pytest.raises(tl.TemplateLensError, match=r"\d\d tokens.*only 32"):
        classify(model, " Hana has 14.", slots={"14": ["1234567890123456"]})
    assert not passes


def test_looking_past_a_filler_changes_no_later_score(kind, monkeypatch):
    network, tokenizer = tiny_network(), tiny_tokenizer(kind)
    (space,) = tiny_model("llama", kind).tokenizer.filler_ids([" "])
    # The filler is likely at one word only, so the look-ahead happens there and nowhere else.
    model = tl.load_model(network, tokenizer=tokenizer)
    (trigger,) = model.tokenizer.encode_text(" the").ids
    own_logits = Network.logits

    def favour_the_filler(self, rows, wanted, **inputs):
        logits = own_logits(self, rows, wanted, **inputs)
        after_trigger = torch.tensor(rows).flatten()[list(wanted)] == trigger
        logits[:, space] = torch.where(after_trigger, 6.0, -30.0)
        return logits

    monkeypatch.setattr(Network, "logits", favour_the_filler)
    options = {"answer": " the answer is more", "fillers": [" "], "method": "paper"}
    skipped, unskipped = (
        [word.score for word in classify(model, filler=mode, threshold=1, **options).words]
        for mode in ("skip", "none")
    )
    assert abs(skipped[1] - unskipped[1]) > 1e-4
    assert skipped[2:] == pytest.approx(unskipped[2:], abs=1e-6)
