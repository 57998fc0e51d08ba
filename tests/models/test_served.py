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
from template_lens.models.served.address import Address
from tests.analysis import habits
from tests.analysis.habits import ANSWER, QUESTION
from tests.models.mock_server import Reply, chat_reply, refusal, serving, solving
from tests.support import tiny_tokenizer

KEY = "sk-made-up-0123456789"
PROBLEM = tl.Problem(QUESTION)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("TEMPLATE_LENS_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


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


@pytest.mark.parametrize(("setting", "bound"), [("", 8), ("2", 2)])
def test_requests_go_side_by_side_up_to_a_bound(server, monkeypatch, setting, bound):
    monkeypatch.setenv("TEMPLATE_LENS_REQUESTS", setting)
    together, lock, under_way, seen = threading.Barrier(bound), threading.Lock(), [], []

    def respond(request):
        with lock:
            under_way.append(request)
            seen.append(len(under_way))
        together.wait(timeout=30)
        with lock:
            under_way.pop()
        return solving(request)

    server.respond = respond
    result = stressed(server, tl.Problem(QUESTION, ANSWER), variants=16)
    assert max(seen) == bound
    assert {trial.outcome for trial in result.trials} == {"follows"}


@pytest.mark.parametrize("variable", ["TEMPLATE_LENS_REQUESTS", "TEMPLATE_LENS_TIMEOUT"])
@pytest.mark.parametrize("value", ["0", "-1", "many", "nan", "1e9"])
def test_a_setting_out_of_range_is_named(server, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert f"{variable} is {value!r}" in str(error_of(tl.load_model, server.address))


def test_a_rate_limit_is_waited_out(server):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return solving(request) if times[1:] else refusal(429, headers=[("Retry-After", "0.3")])

    server.respond = respond
    assert stressed(server).value == "53"
    assert times[1] - times[0] >= 0.3


def test_a_server_that_takes_one_request_at_a_time_answers_them_all(server):
    turn = threading.Lock()

    def respond(request):
        if not turn.acquire(blocking=False):
            return refusal(429, headers=[("Retry-After", "0.1")])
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
    ("name", "reply", "note"),
    [
        ("temperature", refusal(400, "`temperature` is deprecated for this model."), "sampled"),
        (
            "seed",
            Reply([refusal(400, 'Unknown name "seed": Cannot find field.').body], 400),
            "seed",
        ),
        ("seed", Reply({"detail": "Unexpected fields in the request: {'seed'}"}, 422), "seed"),
    ],
)
def test_a_parameter_that_is_refused_in_words_alone_is_left_out(server, name, reply, note):
    server.respond = lambda request: reply if name in request.body else solving(request)
    result = stressed(server, temperature=0.5)
    assert result.value == "53" and note in result.notes[0] + result.notes[1]


@pytest.mark.parametrize(
    "reply",
    [
        refusal(400, "temperature: range: 0..1"),
        refusal(400, "Invalid 'temperature': Expected a value <= 2.", param="temperature"),
        refusal(400, "temperature must be in [0, 2], got 5.0."),
    ],
)
def test_a_value_out_of_range_is_an_error(server, reply):
    server.respond = lambda request: reply if "temperature" in request.body else solving(request)
    error = error_of(stressed, server, temperature=5)
    assert error.reason == "server" and "does not take 5.0 as temperature" in str(error)


def test_a_refusal_that_only_quotes_the_text_changes_no_later_request(server):
    reply = refusal(400, "Cannot read the text: The temperature is 41 degrees")
    server.respond = lambda request: reply if "degrees" in str(request.body) else solving(request)
    model = tl.load_model(server.address)
    error = error_of(tl.stress, model, tl.Problem("The temperature is 41 degrees. Add 3."))
    assert error.reason == "failed at the server"
    assert "sampled" not in " ".join(tl.stress(model, PROBLEM).notes)
    assert server.requests[-1].body["temperature"] == 0


@pytest.mark.parametrize("obeys", [False, True])
def test_a_setting_that_the_server_ignores_is_said(server, obeys):
    def respond(request):
        reply = chat_reply(f"The answer is 53. {request.body.get('seed') if obeys else ''}")
        reply.body["usage"]["prompt_tokens"] = 9 + obeys * ("chat_template_kwargs" in request.body)
        return reply

    server.respond = respond
    notes = " ".join(stressed(server, temperature=0.7, chat_options={"brief": True}).notes)
    assert ("ignored the temperature" in notes) == (not obeys)
    assert ("ignored the chat options (brief)" in notes) == (not obeys)


@pytest.mark.parametrize(
    ("added", "where", "continues"), [(1, "", True), (9, "Ola", True), (9, "", False)]
)
def test_a_server_that_adds_chat_markup_again_is_noticed(server, added, where, continues):
    source = tiny_tokenizer("byte")

    def respond(request):
        prompt = request.body["prompt"]
        count = len(source(prompt).input_ids) + added * (where in prompt)
        return Reply(solving(request).body | {"usage": {"prompt_tokens": count}})

    server.respond = respond
    if continues:
        assert stressed(server, tokenizer=source).value == "53"
    else:
        assert "Leave the tokenizer out" in str(error_of(stressed, server, tokenizer=source))


@pytest.mark.parametrize(
    ("reply", "message", "tries"),
    [
        (
            refusal(401, f"Bad key {KEY[:12]}***"),
            "the key (HTTP 401). Set TEMPLATE_LENS_API_KEY",
            1,
        ),
        (refusal(404, f"No such model for {KEY}"), '"No such model for [hidden]". Check the', 1),
        (refusal(400, f"Not {KEY[:12]}***89 here"), '"Not [hidden] here"', 1),
        (refusal(500, "x" * 190 + KEY), "failed every time (HTTP 500)", 5),
        (refusal(429), "limiting the rate", 5),
        (Reply(b"<html>\x1b[2J Bad gateway", 502), "\\x1b[2J Bad gateway", 5),
        (Reply(b'{"choices": [{"mess'), "malformed", 1),
        (Reply(b"\xff\xfe\x00"), "malformed", 1),
        (Reply({"choices": []}), "malformed", 1),
        (Reply({"choices": [{"message": {"content": 7}}], "echo": KEY}), "malformed", 1),
        (Reply([KEY]), "malformed", 1),
    ],
)
def test_a_fault_of_the_server_is_one_clear_error(server, reply, message, tries):
    server.respond = lambda request: reply
    error = error_of(stressed, server)
    assert message in str(error) and server.address in str(error) and KEY[:10] not in str(error)
    assert (error.reason, sum(map(asks_the_question, server.requests))) == ("server", tries)


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_of_hours_is_an_error(server, monkeypatch, wait):
    monkeypatch.setattr(connection, "RETRIES", 1)
    server.respond = lambda request: refusal(429, headers=[("Retry-After", wait)])
    assert "limiting the rate" in str(error_of(stressed, server))


def asks_the_question(request):
    return QUESTION in str(request.body)


BROKEN_OFF = [
    chat_reply("The answer is 5", "abort"),
    chat_reply("The answer is 5", "error"),
    Reply({"error": {"code": 502, "message": "The provider is down"}}),
]
PROMPT_TOO_LONG = "The prompt has 9000 tokens, but the model takes at most 8192, prompt and answer"


@pytest.mark.parametrize("reply", BROKEN_OFF)
def test_a_reply_that_broke_off_is_asked_again(server, reply):
    server.respond = lambda request: solving(request) if server.requests[2:] else reply
    assert stressed(server).value == "53"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *((reply, "failed at the server") for reply in BROKEN_OFF),
        (refusal(500), "failed at the server"),
        (refusal(400), "failed at the server"),
        (refusal(403), "failed at the server"),
        (Reply({"choices": []}), "failed at the server"),
        (chat_reply("The answer is 5", "content_filter"), "refused by the server"),
        (chat_reply(None, refusal="I cannot help."), "refused by the server"),
        (refusal(400, code="content_filter"), "refused by the server"),
        (refusal(403, "This model requires moderation: input flagged"), "refused by the server"),
        (refusal(400, "The maximum context length is 8.", param="messages"), "too long"),
        (Reply({"detail": PROMPT_TOO_LONG}, 400), "too long"),
        (refusal(413), "too long"),
    ],
)
def test_a_fault_that_meets_one_text_is_not_the_servers(server, reply, reason):
    server.respond = lambda request: reply if asks_the_question(request) else solving(request)
    error = error_of(stressed, server)
    assert error.reason == reason and "key" not in str(error).lower()


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("41 + 27 = 68", "model_length"),
        refusal(400, "Could not finish: max_tokens or model output limit was reached."),
    ],
)
def test_any_way_to_reach_the_limit_is_a_cut_off(server, reply):
    server.respond = lambda request: reply
    result = stressed(server, tl.Problem(QUESTION, ANSWER))
    assert {(trial.cut_off, trial.value) for trial in result.trials} == {(True, None)}


def test_the_end_of_the_context_is_the_limit_where_it_comes_first(server):
    too_long = refusal(400, "'max_tokens' is too large: this model's maximum context length is 99")
    server.respond = lambda request: too_long if request.body["max_tokens"] else solving(request)
    assert stressed(server).value == "53"


def test_a_server_that_is_down(monkeypatch):
    monkeypatch.setattr(connection, "RETRIES", 1)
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
    assert "timed out" in str(error) and sum(map(asks_the_question, server.requests)) <= 1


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


OPENAI_VARIABLES = {
    "OPENAI_API_KEY": "made-up-key",
    "OPENAI_ORG_ID": "made-up-organisation",
    "OPENAI_PROJECT_ID": "made-up-project",
    "OPENAI_CUSTOM_HEADERS": "X-Team: made-up-header\nUser-Agent: made-up-agent",
}


@pytest.mark.parametrize(
    ("base_url", "gets_them"), [("", False), ("{}/", True), ("{}/other", False), ("{}0", False)]
)
def test_openais_variables_go_only_where_they_are_meant_to(
    server, monkeypatch, base_url, gets_them
):
    monkeypatch.delenv("TEMPLATE_LENS_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", base_url.format(server.address))
    for name, value in (OPENAI_VARIABLES | {"OPENAI_ADMIN_KEY": "made-up-admin"}).items():
        monkeypatch.setenv(name, value)
    tl.stress(tl.load_model(server.address), PROBLEM)
    for mark in ("made-up", "made-up-key", "made-up-organisation", "made-up-project"):
        assert {mark in str(sent.headers) for sent in server.requests} == {gets_them}


@pytest.mark.parametrize(
    ("address", "is_openai"),
    [
        ("https://api.openai.com", True),
        ("https://EU.api.openai.com:443/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@example.test/v1", False),
        ("https://example.test/api.openai.com/v1", False),
    ],
)
def test_openais_own_address_is_told_from_its_likenesses(address, is_openai):
    assert Address.parse(address).is_openai == is_openai  # it is only parsed


def test_a_given_key_comes_before_the_environments(server):
    tl.load_model(server.address, api_key="given")
    assert server.requests[0].headers["Authorization"] == "Bearer given"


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
    assert command("probe", QUESTION, *flags) == 2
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
    monkeypatch.setenv("TEMPLATE_LENS_API_KEY", f"{KEY}\nmore")
    assert "line break" in str(error_of(tl.load_model, server.address))


def test_a_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("TEMPLATE_LENS_API_KEY")
    assert stressed(server).value == "53"
    assert "Authorization" not in server.requests[0].headers


def test_among_several_models_one_must_be_named(server):
    server.respond = lambda request: Reply({"data": [{"id": "small"}, {"id": "large"}]})
    assert "small, large. Name the one" in str(error_of(tl.load_model, server.address))


def test_options_for_the_other_kind_of_model_are_refused(server, tmp_path):
    assert "chooses" in str(error_of(tl.load_model, server.address, dtype="float32"))
    assert "address" in str(error_of(tl.load_model, tmp_path, served_name="beads"))
    assert "--tokenizer" in str(error_of(stressed, server, chat=False))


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
