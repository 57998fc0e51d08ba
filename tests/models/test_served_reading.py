"""Verdicts through a server, against those of the same model in this process."""

import json
import re
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.models.backend import TOP_TOKENS, Needs, Scoring, require
from template_lens.models.context import Context
from template_lens.models.served.replies import Completion
from tests.models.mock_server import Reply, refusal, serving
from tests.models.mock_server_engine import SHAPES, Engine
from tests.models.test_served import command
from tests.support import plain_log_probs, scripted_model, tiny_model, tiny_tokenizer

PROMPT = "Ola has 14 pens and finds 23. How many has she?"
ANSWER = " She has 14 + 23 = 37."
PROBLEM = tl.Problem(PROMPT, ANSWER, dict.fromkeys(["14", "23"]))


def copies_but_cannot_add(text):
    """It writes the question's numbers, and then always the sum 505."""
    asked = re.search(r"has (\d+) pens and finds (\d+)\. How many has she\?(.*)", text)
    if asked is None:
        return {"a": 0.5, "e": 0.3}
    return f" She has {asked[1]} + {asked[2]} = 505."[len(asked[3]) :]


@pytest.fixture(scope="module")
def local():
    return scripted_model(copies_but_cannot_add, tokenizer="byte")


@pytest.fixture(params=SHAPES)
def server(request, local):
    with serving(Engine(local, request.param)) as own:
        yield own


def served(server, tokenizer="byte"):
    return tl.load_model(server.address, tokenizer=tiny_tokenizer(tokenizer))


def refusal_of(call, *arguments, **options):
    with pytest.raises(tl.TemplateLensError) as caught:
        call(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(("name", "count"), [("vllm-echo", 14), ("llama-cpp-next", 1)])
def test_real_replies_give_the_same_numbers(name, count):
    saved = json.loads((Path(__file__).parent / "server_replies" / f"{name}.json").read_text())
    positions = Completion.model_validate(saved).choices[0].positions()
    three = positions[min(10, count - 1)]
    assert (len(positions), three.token) == (count, 35)
    assert three.likeliest == pytest.approx({35: -0.245, 36: -1.930, 37: -3.654}, abs=0.001)


@pytest.mark.parametrize("shape", ["vllm", "llama.cpp"])
def test_numbers_are_a_plain_passes_down_to_the_twentieth(shape):
    network = tiny_model()
    ids = network.tokenizer.encode(Context("", "none"), "Zoë has 14 東京").ids
    with serving(Engine(network, shape)) as server:
        reader = require(served(server), "read", "A test").open_reader()
        nodes = reader.root.walk(ids)
        steps = list(zip(nodes[1:-1], ids[1:], strict=True))
        found = reader.read(Needs(steps, finishing=nodes[1:]), Scoring())
    for (node, token), row in zip(steps, plain_log_probs(network, ids), strict=False):
        floor = row.topk(TOP_TOKENS).values[-1]
        assert found.steps[node, token] == pytest.approx(float(max(row[token], floor)), abs=1e-4)
        assert found.greedy[node] == row.argmax()


def test_content_gets_the_local_verdicts_and_the_rest_is_not_measured(server, local):
    result, expected = tl.classify(served(server), PROBLEM), tl.classify(local, PROBLEM)
    content = [word for word in result.words if word.label == "content"]
    assert [word.verdict for word in content] == ["followed", "followed", "ignored"]
    assert set(content[-1].written) == {" 505"}
    for word, own in zip(result.words, expected.words, strict=True):
        assert (word.fills, word.written, word.misses) == (own.fills, own.written, own.misses)
        assert word.p == pytest.approx(own.p) and word.score is None
        assert word.verdict == (own.verdict if word.label == "content" else "untested")
    assert result.model.top_logprobs == TOP_TOKENS


def test_an_echo_brings_all_the_verdicts_in_one_request(local):
    with serving(Engine(local, "vllm")) as server:
        result = tl.classify(served(server), PROBLEM)
    _, echoed = (own.body["prompt"] for own in server.requests[1:] if own.body["echo"])
    assert len(echoed) == 8
    assert sum(map(len, echoed)) <= sum(len(variant.token_ids) for variant in result.variants)


def test_trace_says_which_slots_are_followed(server, local):
    result, expected = tl.trace(served(server), PROBLEM), tl.trace(local, PROBLEM)
    assert any(word.slots_followed for word in result.words)
    for word, own in zip(result.words, expected.words, strict=True):
        assert (word.slots, word.slots_followed) == (own.slots, own.slots_followed)
        assert set(word.slot_strengths.values()) <= {None}


@pytest.mark.parametrize("analysis", [tl.classify, tl.trace])
def test_every_view_says_what_was_not_measured(local, analysis, tmp_path, capsys):
    with serving(Engine(local, "vllm")) as server:
        result = analysis(served(server), PROBLEM)
    for kind in ("json", "html", "csv", "svg"):
        result.save(tmp_path / f"a.{kind}")
    result.show()
    assert tl.load_result(tmp_path / "a.json") == result
    for text in (capsys.readouterr().out, (tmp_path / "a.html").read_text()):
        assert "not measured" in " ".join(text.split())


def test_the_tokenizer_defaults_to_the_served_name(local, tmp_path):
    tiny_tokenizer("byte").save_pretrained(tmp_path)
    with serving(Engine(local, "vllm", name=str(tmp_path))) as server:
        model = tl.load_model(server.address)
        assert tl.classify(model, tl.Problem(PROMPT, slots=PROBLEM.slots)).answer.endswith("505.")
        assert not model.can("continue")
        other = tl.load_model(server.address, served_name=str(tmp_path / "missing"))
        assert "--tokenizer" in refusal_of(tl.classify, other, PROBLEM)


def test_another_tokenizer_is_refused_before_any_work(server):
    with serving(Engine(tiny_model(), server.respond.shape)) as other:
        message = refusal_of(tl.classify, served(other, "sentencepiece"), tl.Problem(PROMPT))
    assert "not the tokenizer's" in message and len(other.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"choices": [{"text": " a", "logprobs": None}]}),
        Reply({"detail": "prompt must be a string."}, 400),
        refusal(404, "This is a chat model, and not supported in the v1/completions endpoint."),
    ],
)
def test_a_server_with_no_log_probabilities_is_refused_before_any_work(reply, tmp_path):
    with serving(lambda request: reply) as server:
        model = tl.load_model(server.address, served_name="m", tokenizer=tiny_tokenizer("byte"))
        message = refusal_of(tl.run, model, [tl.Problem(PROMPT)], output=tmp_path / "run")
    assert "log-probabilities" in message and "stress" in message
    assert len(server.requests) == 1 and not (tmp_path / "run").exists()


def test_a_word_is_finished_where_there_is_no_room_to_write_ahead(server):
    engine, too_long = server.respond, refusal(400, "The maximum context length is 99.")
    server.respond = lambda sent: too_long if sent.body["max_tokens"] > 1 else engine(sent)
    model = tl.load_model(server.address, served_name="m", tokenizer=tiny_tokenizer("byte"))
    assert set(tl.classify(model, PROBLEM).words[-2].written) == {" 505"}


def test_a_server_that_refuses_to_echo_is_read_token_by_token(local):
    engine = Engine(local, "sglang")

    def respond(request):
        unknown = {"echo", "return_tokens_as_token_ids"} & set(request.body or ())
        return refusal(400, f"Unknown parameter: {min(unknown)}") if unknown else engine(request)

    with serving(respond) as server:
        assert tl.classify(served(server), PROBLEM).words[2].verdict == "followed"


@pytest.mark.parametrize(
    ("analysis", "options", "needs"),
    [
        ("probe", {}, "whole distributions"),
        ("check", {}, "whole distributions"),
        ("classify", {"method": "paper"}, "whole distributions"),
        ("locate", {}, "the network itself"),
    ],
)
def test_what_a_server_cannot_give_is_refused_with_no_request(analysis, options, needs):
    with serving() as server:
        model = tl.load_model(server.address, served_name="beads")
        message = refusal_of(getattr(tl, analysis), model, PROBLEM, **options)
    assert needs in message and "by its name or its folder" in message and not server.requests


def test_a_run_on_a_reference_is_compared_with_the_local_one(local, tmp_path, capsys):
    questions = [PROMPT.replace("14", str(first)) for first in (14, 15, 16)]
    problems = [tl.Problem(question, slots=dict.fromkeys(["23"])) for question in questions]
    here = tl.run(local, problems, output=tmp_path / "here")
    with serving(Engine(local, "vllm")) as server:
        there = tl.run(served(server), output=tmp_path / "there", reference=tmp_path / "here")
    for one, other in zip(here.results, there.results, strict=True):
        assert [word.written for word in one.words] == [word.written for word in other.words]
    assert command("compare", tmp_path / "here", tmp_path / "there") == 0
    assert "read in different ways" in " ".join(capsys.readouterr().out.split())
