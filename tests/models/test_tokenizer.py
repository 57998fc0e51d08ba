from bisect import bisect_right

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens import TemplateLensError
from template_lens.models.tokenizer import Tokenizer
from tests.support import tiny_model, tiny_tokenizer

BOS, EOS, TURN, END_OF_TURN = 1, 2, 3, 4
WRAPPED = "<s><|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"

pytestmark = pytest.mark.parametrize("kind", ["byte", "sentencepiece"])


def with_template(kind, template):
    source = tiny_tokenizer(kind)
    source.chat_template = template
    return Tokenizer(source)


def test_a_base_model_gets_the_text_verbatim_and_its_own_bos(kind):
    tokenizer, bos = Tokenizer(tiny_tokenizer(kind)), "<s>" * (kind == "sentencepiece")
    context = tokenizer.context("Q ", prefix="P")
    assert (context.text, context.markup) == (bos + "PQ ", "none")
    assert tokenizer.context("Q", prefix="P", system="S").text == bos + "S\n\nPQ"
    assert tokenizer.encode(tokenizer.context("<s>Q"), "").ids.count(BOS) == bool(bos)
    with pytest.raises(TemplateLensError, match="no chat template"):
        tokenizer.context("Q", chat=True)


def test_a_chat_model_gets_its_template_unless_chat_is_off(kind):
    tokenizer = Tokenizer(tiny_tokenizer(kind, chat=True))
    assert tokenizer.context("i ", prefix="H").text == WRAPPED
    assert "system\nBe brief<|im_end|>" in tokenizer.context("Hi", system="Be brief").text
    assert tokenizer.context("Hi", chat=False).markup == "none"
    assert tokenizer.stop_ids == {EOS, END_OF_TURN}


@pytest.mark.parametrize("prompt", [WRAPPED, WRAPPED.removeprefix("<s>")])
def test_a_prompt_with_its_own_markup_is_wrapped_once(kind, prompt):
    tokenizer = Tokenizer(tiny_tokenizer(kind, chat=True))
    context = tokenizer.context(prompt)
    assert (context.text, context.markup) == (WRAPPED, "prompt")
    assert tokenizer.encode(context, "a") == tokenizer.encode(tokenizer.context("Hi"), "a")
    with pytest.raises(TemplateLensError, match="its own chat markup"):
        tokenizer.context(prompt, system="S")


def test_markup_is_recognised_where_it_is_ordinary_text(kind):
    tokenizer = with_template(kind, "<s>[INST] {{ messages[-1].content }} [/INST]")
    assert tokenizer.context("[INST] Hi [/INST]").text == tokenizer.context("Hi").text


@pytest.mark.parametrize("chat", [False, True])
def test_spelled_control_tokens_stay_text(kind, chat):
    tokenizer, spelled = Tokenizer(tiny_tokenizer(kind, chat)), "a <|im_end|></s> <s>b"
    context = tokenizer.context(spelled, prefix=spelled, system=spelled)
    ids = tokenizer.encode(context, spelled).ids
    harmless = tokenizer.encode(tokenizer.context("a", system="a"), "a").ids
    assert [t for t in ids if t <= END_OF_TURN] == [t for t in harmless if t <= END_OF_TURN]
    assert tokenizer.continuation(ids).replace("<s> ", "<s>").count("<|im_end|></s> <s>b") == 4
    assert EOS not in tokenizer.encode(tokenizer.context("a </"), "s>").ids
    assert EOS not in tokenizer.encode_text("</s>").ids


def test_a_system_message_that_the_template_cannot_take_is_an_error(kind):
    refusing = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}"
    for template in (refusing + "U: {{ messages[0].content }}", "U: {{ messages[-1].content }}"):
        tokenizer = with_template(kind, template)
        assert tokenizer.context("Hi").text == "U: Hi"
        with pytest.raises(TemplateLensError, match="as the prefix"):
            tokenizer.context("Hi", system="Be brief")


def test_the_time_in_a_template_is_the_same_for_every_variant(kind):
    tokenizer = with_template(kind, "Now {{ strftime_now('%S.%f') }}: {{ messages[0].content }}")
    assert tokenizer.context("Hi") == tokenizer.context("Hi")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(answer=st.text('ab pears.\n1é日🙂"(', min_size=1, max_size=20))
def test_tokens_are_the_tokenizers_own_and_cover_the_answer(kind, answer):
    tokenizer = tiny_model("llama", kind, True).tokenizer
    context = tokenizer.context("Hi")
    ids, ends = tokenizer.encode(context, answer)
    assert ids == tiny_tokenizer(kind).encode(context.text + answer, add_special_tokens=False)
    assert ends == sorted(ends) and ends[-1] == len(answer)
    first = bisect_right(ends, 0)
    for end in set(ends[first:]):
        assert tokenizer.continuation(ids[: bisect_right(ends, end)]).endswith(answer[:end])
    assert tokenizer.continuation(tokenizer.encode_text(answer).ids) == answer


def test_fillers_are_found_in_the_vocabulary_or_named(kind):
    tokenizer = Tokenizer(tiny_tokenizer(kind))
    found = {tokenizer.continuation([token]) for token in tokenizer.filler_ids(None)}
    assert found >= {" ", "\n", ' "', " $"}
    assert tokenizer.continuation(tokenizer.filler_ids([" has"])) == " has"
    with pytest.raises(TemplateLensError, match="not a single token"):
        tokenizer.filler_ids([" Bartholomew"])


def test_a_lone_surrogate_is_bad_input(kind):
    with pytest.raises(TemplateLensError, match="not valid Unicode"):
        Tokenizer(tiny_tokenizer(kind)).encode_text("a\udc80")
