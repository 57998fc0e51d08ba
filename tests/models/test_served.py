import json
import socket
import subprocess
import sys
import threading
import time
import traceback
from base64 import b64encode

import pytest

import template_lens as tl
from template_lens.cli.main import main
from template_lens.models.served import connection
from template_lens.models.served.model import REQUESTS_AT_ONCE
from tests.analysis import habits
from tests.analysis.habits import ANSWER, QUESTION
from tests.models.mock_server import Reply, chat_reply, refusal, serving, solving
from tests.support import tiny_tokenizer

KEY = "sk-made-up-0123456789"
PROBLEM = tl.Problem(QUESTION)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    with serving() as own:
        yield own


def stressed(server, problem=PROBLEM, tokenizer=None, **options):
    model = tl.load_model(server.address, served_name="beads", tokenizer=tokenizer)
    return tl.stress(model, problem, **options)


def error_of(call, *arguments, **options):
    """The error, once it is seen that nothing in its chain of causes holds the key."""
    with pytest.raises(tl.TemplateLensError) as caught:
        call(*arguments, **options)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return caught.value


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


def test_chat_runs_the_variants_and_says_what_was_skipped(server):
    model = tl.load_model(server.address)
    result = tl.stress(model, PROBLEM, system="Be brief.", chat_options={"enable_thinking": False})
    assert [(t.test, t.outcome) for t in result.trials] == [("variant", "follows")] * 7
    assert "step and cut tests were skipped" in " ".join(result.notes)
    assert (result.model.name, result.model.device) == ("beads", server.address)
    first = server.requests[1]
    assert (first.path, first.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert first.body == {
        "model": "beads",
        "max_tokens": 256,
        "temperature": 0,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": QUESTION},
        ],
        "chat_template_kwargs": {"enable_thinking": False},
    }


@pytest.mark.parametrize("habit", [habits.uses_steps, habits.recites])
def test_with_a_tokenizer_a_served_model_has_the_trials_of_a_local_one(server, habit):
    server.respond = lambda request: solving(request, habit)
    served = stressed(server, tokenizer=tiny_tokenizer("byte"))
    assert served.trials == tl.stress(habits.model_that(habit), PROBLEM).trials
    assert {request.path for request in server.requests} == {"/v1/completions"}


def test_the_start_token_is_left_for_the_server_to_add(server):
    source = tiny_tokenizer("sentencepiece")
    model = tl.load_model(server.address, served_name="beads", tokenizer=source)
    assert model.tokenizer.context(QUESTION).text == source.bos_token + QUESTION
    tl.stress(model, PROBLEM)
    assert server.requests[0].body["prompt"] == QUESTION


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("It is 53.", reasoning_content="41 + 27 = 68"),
        chat_reply("It is 53.", reasoning="41 + 27 = 68"),
        chat_reply([{"thinking": [{"text": "41 + 27 = 68"}]}, {"text": "It is 53."}]),
    ],
)
def test_reasoning_becomes_a_thinking_block(server, reply):
    server.respond = lambda request: reply
    result = stressed(server)
    assert (result.answer, result.value) == ("<think>\n41 + 27 = 68\n</think>\n\nIt is 53.", "53")


def test_reasoning_that_was_cut_off_has_no_value(server):
    server.respond = lambda request: chat_reply(None, "length", reasoning="The answer is 53. But")
    result = stressed(server)
    assert (result.cut_off, result.value) == (True, None)


def test_requests_go_side_by_side_up_to_a_bound(server):
    together, lock, under_way, seen = threading.Barrier(REQUESTS_AT_ONCE), threading.Lock(), [], []

    def respond(request):
        with lock:
            under_way.append(request)
            seen.append(len(under_way))
        together.wait(timeout=30)
        with lock:
            under_way.pop()
        return solving(request)

    server.respond = respond
    result = stressed(server, tl.Problem(QUESTION, ANSWER), variants=2 * REQUESTS_AT_ONCE)
    assert max(seen) == REQUESTS_AT_ONCE
    assert {trial.outcome for trial in result.trials} == {"follows"}


def test_a_rate_limit_is_waited_out(server):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return solving(request) if times[1:] else refusal(429, headers=[("Retry-After", "0.3")])

    server.respond = respond
    assert stressed(server).value == "53"
    assert times[1] - times[0] >= 0.3


def test_a_server_that_takes_one_request_at_a_time_answers_them_all(server, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.05)
    turn = threading.Lock()

    def respond(request):
        if not turn.acquire(blocking=False):
            return refusal(429)
        time.sleep(0.02)
        turn.release()
        return solving(request)

    server.respond = respond
    assert len(stressed(server, variants=12).trials) == 11


def test_a_hosted_reasoning_model_gets_the_parameters_that_it_takes(server):
    def respond(request):
        refused = sorted({"max_tokens", "temperature"} & set(request.body))
        return refusal(400, param=refused[0]) if refused else solving(request)

    server.respond = respond
    assert "sampled" in " ".join(stressed(server).notes)
    assert server.requests[-1].body["max_completion_tokens"] == 256


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (refusal(401, f"Bad key {KEY[:12]}***"), "refused the key (HTTP 401). Set OPENAI_API", 1),
        (refusal(404, f"No such model for {KEY}"), '"No such model for [hidden]". Check the', 1),
        (refusal(400, f"Not {KEY[:12]}***89 here"), '"Not [hidden] here"', 1),
        (refusal(500, "x" * 190 + KEY), "failed 5 times (HTTP 500)", 5),
        (refusal(429), "limiting the rate", 5),
        (refusal(429, headers=[("Retry-After", "3600")]), "limiting the rate", 1),
        (refusal(429, headers=[("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")]), "limiting", 1),
        (Reply(b"<html>\x1b[2J Bad gateway", 502), "\\x1b[2J Bad gateway", 5),
        (Reply(b'{"choices": [{"mess'), "malformed", 1),
        (Reply(b"\xff\xfe\x00"), "malformed", 1),
        (Reply({"choices": []}), "malformed", 1),
        (Reply({"choices": [{"message": {"content": 7}}], "echo": KEY}), "malformed", 1),
        (Reply([KEY]), "malformed", 1),
    ],
)
def test_a_fault_of_the_server_is_one_clear_error(server, reply, message, requests):
    server.respond = lambda request: reply
    error = error_of(stressed, server)
    assert message in str(error) and server.address in str(error) and KEY[:10] not in str(error)
    assert (error.reason, len(server.requests)) == ("server", requests)


def test_a_text_that_is_too_long_or_filtered_is_the_fault_of_its_problem(server):
    server.respond = lambda request: refusal(400, code="content_filter")
    assert error_of(stressed, server).reason == "refused by the server"
    server.respond = lambda request: refusal(
        400, "The maximum context length is 8.", param="messages"
    )
    assert error_of(stressed, server).reason == "too long"


def test_a_server_that_is_down():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"
        assert "could not be reached" in str(error_of(tl.load_model, address))


def test_a_server_that_hangs(server, monkeypatch):
    monkeypatch.setenv("TEMPLATE_LENS_TIMEOUT", "0.2")
    over = threading.Event()
    server.respond = lambda request: over.wait(30) and solving(request)
    error = error_of(stressed, server)
    over.set()
    assert "timed out" in str(error)


def test_nothing_goes_to_a_redirect_a_proxy_or_the_environments_address(server, monkeypatch):
    with serving() as elsewhere:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, elsewhere.address)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert stressed(server).value == "53"
        moved = [("Location", f"{elsewhere.address}/chat/completions")]
        server.respond = lambda request: Reply({}, 307, moved)
        assert "redirects" in str(error_of(stressed, server))
    assert elsewhere.requests == []


def test_no_secret_is_saved_or_shown(server, tmp_path, capsys):
    secrets = [KEY, "pass-word-42", "query-token-42"]
    server.respond = lambda request: chat_reply(f"{secrets} {request.headers} The answer is 53.")
    address = server.address.replace("//", "//ola:pass-word-42@") + "?token=query-token-42"
    flags = ["--model", address, "--served-name", "beads"]
    data = tmp_path / "data.jsonl"
    data.write_text(json.dumps({"question": QUESTION, "solution": "53"}))
    outputs = [flag for kind in ("json", "html", "csv") for flag in ("-o", tmp_path / f"a.{kind}")]
    assert command("stress", QUESTION, *flags, *outputs) == 0
    assert command("run", data, "--analysis", "stress", *flags, "-o", tmp_path / "run") == 0
    assert command("classify", QUESTION, *flags) == 2
    sent = server.requests[0]
    secrets.append(b64encode(b"ola:pass-word-42").decode())
    assert sent.headers["Authorization"] == f"Basic {secrets[-1]}"
    assert sent.path == "/v1/chat/completions?token=query-token-42"
    files = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    seen = "".join([*files, *capsys.readouterr(), repr(tl.load_model(address, served_name="b"))])
    assert "[hidden]" in seen and not any(secret in seen for secret in secrets)


@pytest.mark.parametrize("start", ["ftp://", "", "http://ola:pass/word@", "http://["])
def test_an_unreadable_address_is_not_repeated(server, start):
    address = server.address.replace("http://", start) + f"?key={KEY}"
    assert "address cannot be read" in str(error_of(tl.load_model, address))
    assert server.requests == []


def test_a_key_that_cannot_be_sent_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    assert "line break" in str(error_of(tl.load_model, server.address))


def test_a_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert stressed(server).value == "53"


def test_among_several_models_one_must_be_named(server):
    server.respond = lambda request: Reply({"data": [{"id": "small"}, {"id": "large"}]})
    assert "small, large. Name the one" in str(error_of(tl.load_model, server.address))


def test_options_for_the_other_kind_of_model_are_refused(server, tmp_path):
    assert "chooses" in str(error_of(tl.load_model, server.address, dtype="float32"))
    assert "address" in str(error_of(tl.load_model, tmp_path, served_name="beads"))
    assert "--tokenizer" in str(error_of(stressed, server, chat=False))


@pytest.mark.parametrize("analysis", ["classify", "trace", "probe", "check"])
def test_what_needs_probabilities_names_the_alternative(server, analysis):
    model = tl.load_model(server.address, served_name="beads")
    message = str(error_of(getattr(tl, analysis), model, PROBLEM))
    assert message.startswith(f"{analysis} needs the model's probabilities") and "stress" in message


@pytest.mark.parametrize("analysis", ["stress", "answers"])
def test_a_run_stops_with_its_server_and_resumes_without_loss(server, tmp_path, analysis):
    problems = [tl.Problem(QUESTION.replace("41", str(first))) for first in range(30, 70)]
    options = {"output": tmp_path / "run", "analysis": analysis, "variants": 2}
    server.respond = lambda request: refusal(503) if server.requests[36:] else solving(request)
    model = tl.load_model(server.address, served_name="beads")
    assert "HTTP 503" in str(error_of(tl.run, model, problems, **options))
    kept = len(list(tl.load_run(tmp_path / "run").results))
    assert 0 < kept < len(problems)
    with serving() as restarted:
        run = tl.run(tl.load_model(restarted.address, served_name="beads"), problems, **options)
    assert len(list(run.results)) == len(problems)
    assert len(restarted.requests) == (len(problems) - kept) * (1 + (analysis == "stress"))


def test_chat_imports_no_torch(server):
    program = (
        "import sys, template_lens as tl; "
        "tl.stress(tl.load_model(sys.argv[1]), tl.Problem(sys.argv[2])).show(); "
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, server.address, QUESTION], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout[:20]) == (0, "Consistent on 7 of 7"), done.stderr
