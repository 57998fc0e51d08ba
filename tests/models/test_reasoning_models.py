"""Under each kind of thinking template: what is written, how it is read back, and its grade."""

import pytest

import template_lens as tl
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.thinking import answer_in, thinking_and_reply
from template_lens.text.answer import Answer
from template_lens.text.grading.grade import grade
from template_lens.text.thinking import with_thinking
from tests.support import tiny_tokenizer
from tests.support.reasoning import (
    ANALYSIS,
    FAMILIES,
    FINAL,
    QUESTION,
    REPLY,
    THOUGHT,
    reasoning_tokenizer,
    taught,
)

LOGGED = with_thinking(THOUGHT, REPLY)
each_family = pytest.mark.parametrize("family", FAMILIES)


def text_read(model, result):
    return model.tokenizer.continuation(result.variants[0].token_ids)


@each_family
@pytest.mark.parametrize("method", ["guided", "paper"])
def test_an_answer_is_what_generate_writes_and_is_read_back_as_those_tokens(family, method):
    model, context, written = taught(family)
    result = tl.classify(model, tl.Problem(QUESTION), variants=3, method=method)
    assert (result.answer, result.cut_off) == (FAMILIES[family].answer, False)
    assert list(result.variants[0].token_ids) == context + written


@each_family
def test_control_tokens_are_no_words(family):
    result = tl.classify(taught(family).model, tl.Problem(QUESTION), variants=3)
    thinking, reply = thinking_and_reply(result, result.words)
    assert [word.text.strip() for word in thinking] == ["The", "answer", "is", "12", "."]
    assert "".join(word.text for word in reply).strip() == REPLY
    assert "".join(word.text for word in result.words) == result.answer
    content = sum(word.label == "content" for word in reply + thinking)
    assert result.template_share == pytest.approx(1 - content / len(thinking + reply))


@each_family
@pytest.mark.parametrize("is_cut", [False, True])
def test_every_analysis_gives_the_same_grade(family, is_cut, tmp_path):
    model, _, written = taught(family)
    # Cut just after the thinking has named its answer, which is then the solution.
    length = next(n for n in range(99) if THOUGHT in model.tokenizer.continuation(written[:n]))
    options = {"max_new_tokens": length if is_cut else len(written) + 1, "quiet": True}
    problems = [tl.Problem(QUESTION, solution="12" if is_cut else "37")]

    runs = {
        name: tl.run(model, problems, output=tmp_path / name, analysis=name, variants=2, **options)
        for name in ("answers", "classify", "trace", "stress")
    }
    for other in ("opened", "block", "channels"):
        scorer, output = taught(other).model, tmp_path / f"by {other}"
        runs[other] = tl.run(scorer, output=output, reference=runs["classify"], quiet=True)

    for name, run in runs.items():
        (result,) = run.results
        answer = answer_in(result)
        regraded = grade(answer.text, result.solution, result.prompt, answer.context)
        assert (result.solved, result.cut_off) == (not is_cut, is_cut), name
        assert regraded == ((None, False) if is_cut else ("37", True)), name
    for name in ("answers", "classify", "trace"):
        assert runs[name].summary.measures["final_answer"].value == (not is_cut)
    (rescored,) = runs.get(family, runs["classify"]).results
    assert rescored.variants == next(iter(runs["classify"].results)).variants
    if family != "opened" or not is_cut:
        # Without the context, nothing shows that a template had opened thinking.
        given = tl.Problem(QUESTION, answer=answer.text, solution=result.solution)
        assert tl.vary(given).solved is not is_cut


@pytest.mark.parametrize("options", [None, {"enable_thinking": False}])
@pytest.mark.parametrize("family", ["block", "opened"])
def test_logged_reasoning_is_opened_once(family, options):
    model = taught(family).model
    problem = tl.Problem(QUESTION, answer=LOGGED, solution="37")
    result = tl.classify(model, problem, variants=2, chat_options=options)
    assert result.solved and result.answer == LOGGED
    assert text_read(model, result).endswith(f"<|im_start|>assistant\n{LOGGED}")
    opening = reasoning_tokenizer(family).convert_tokens_to_ids("<think>")
    assert result.variants[1].token_ids.count(opening) == 1


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        (LOGGED, f"{ANALYSIS}\n{THOUGHT}\n{FINAL}\n\n{REPLY}"),
        (FAMILIES["channels"].answer, FAMILIES["channels"].answer),
        (REPLY, f"<|channel|>final<|message|>{REPLY}"),
    ],
)
def test_a_given_answer_is_read_in_its_channels(answer, read):
    model, context, _ = taught("channels")
    result = tl.classify(model, tl.Problem(QUESTION, answer=answer, solution="37"), variants=3)
    own = reasoning_tokenizer("channels").encode(read, add_special_tokens=False)
    assert list(result.variants[0].token_ids) == context + own
    assert result.solved and result.answer == answer


@pytest.mark.parametrize("kind", ["byte", "sentencepiece"])
@pytest.mark.parametrize(
    ("prompt", "answer", "by", "tokens"),
    [
        ("Say it.", "It is <|end|> here.", "user", 0),
        ("Say it.", "It is <|end|> here.", "model", 1),
        ("Say <|end|>.", "It is <|end|> here.", "model", 0),
        ("Say <|end|>.", f"{ANALYSIS}<|end|> it is.{FINAL}Done.", "model", 1),
        ("Say it.", f"{ANALYSIS}<|end|> it is.{FINAL}Done.", "user", 1),
    ],
)
def test_a_users_spelling_of_a_control_token_stays_text(prompt, answer, by, tokens, kind):
    source = reasoning_tokenizer("channels", kind)
    tokenizer = Tokenizer(source)
    context = tokenizer.context(prompt, answer=Answer(answer, by))
    ids, ends = tokenizer.encode(context, answer)
    # The template closes the user's turn with one.
    assert ids.count(source.convert_tokens_to_ids("<|end|>")) == 1 + tokens
    assert tokenizer.continuation(ids).endswith(answer) and ends[-1] == len(answer)


def test_chat_options_reach_the_template():
    model, options = taught("opened").model, {"enable_thinking": False}
    problem = tl.Problem(QUESTION, answer=REPLY, solution="37")
    result = tl.classify(model, problem, variants=2, chat_options=options)
    assert all(own.context.endswith("<think>\n\n</think>\n\n") for own in result.variants)
    assert result.solved and result.settings["chat_options"] == options


@pytest.mark.parametrize(
    ("prompt", "options", "cause"),
    [
        ("Hi", {"chat_options": {"enable_thinkng": False}}, "Did you mean enable_thinking"),
        ("Hi", {"chat_options": {"tokenize": True}}, "tokenize cannot be set"),
        ("Hi", {"chat_options": {"enable_thinking": False}, "chat": False}, "Chat is off"),
        ("<|im_start|>user\nHi", {"chat_options": {"enable_thinking": False}}, "own chat markup"),
    ],
)
def test_a_chat_option_that_would_change_nothing_is_refused(prompt, options, cause):
    with pytest.raises(tl.TemplateLensError, match=cause):
        Tokenizer(reasoning_tokenizer("block")).context(prompt, **options)


def with_content(content):
    source = tiny_tokenizer()
    source.chat_template = f"{{% for m in messages %}}<|im_start|>{content}<|im_end|>{{% endfor %}}"
    return Tokenizer(source)


@pytest.mark.parametrize(
    "content",
    [
        # As SmolVLM, and as LLaVA-NeXT.
        "{% for part in m.content %}{% if part.type == 'text' %}{{ part.text }}{% endif %}"
        "{% endfor %}",
        "{% for part in m.content | selectattr('type', 'equalto', 'text') %}{{ part.text }}"
        "{% endfor %}",
        "{{ m.content[0].text + '' }}",
    ],
)
def test_a_template_that_wants_a_list_of_parts_gets_one(content):
    tokenizer = with_content(content)
    context = tokenizer.context("Why?", system="Be brief.")
    assert context.text == "<|im_start|>Be brief.<|im_end|><|im_start|>Why?<|im_end|>"
    assert len(tokenizer.stop_ids) == 2


def test_named_templates_with_no_default_still_allow_plain_text():
    source = tiny_tokenizer()
    source.chat_template = {"tools": "{{ messages }}"}
    assert Tokenizer(source).context("Why?", chat=False).text == "Why?"
    with pytest.raises(tl.TemplateLensError, match="Turn chat off"):
        Tokenizer(source).context("Why?")


def test_a_template_that_leaves_the_question_out_is_refused():
    with pytest.raises(tl.TemplateLensError, match="leaves the question out"):
        with_content("{{ m.value }}").context("Why?")
