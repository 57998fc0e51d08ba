"""Runs with a served model."""

import subprocess
import sys
import threading
from itertools import count

import pytest

import template_lens as tl
from tests.models.mock_server import Reply, chat_reply, refusal, serving, solving
from tests.runs.commands import reasons, run, stamps, write_data

pytest.importorskip("openai")

KEY = "sk-not-for-any-file"
ROWS = [
    {
        "question": f"Ola has {first} beads, finds 27 and loses 15. How many has she now?",
        "solution": first + 12,
    }
    for first in range(41, 53)
]


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPLATE_LENS_API_KEY", KEY)
    return write_data(tmp_path / "data.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.mark.parametrize(("analysis", "served"), [("answers", 5), ("stress", 8)])
def test_a_fault_stops_the_run_which_resumes_without_loss(
    data, out, capsys, monkeypatch, analysis, served
):
    monkeypatch.setenv("TEMPLATE_LENS_REQUESTS", "1")
    flags = [data, "--analysis", analysis, "--variants", 3, "--served-name", "beads", "-o", out]
    asked = count()

    def failing(request):
        return solving(request) if next(asked) < served else refusal(401, f"{KEY} is revoked.")

    with serving(failing) as server:
        assert run(*flags, "--model", server.address) == 1
    kept, said = stamps(out), capsys.readouterr().err
    assert len(kept) == (served if analysis == "answers" else served // 3)
    assert (reasons(out), "again to resume" in said, KEY in said) == ([], True, False)
    with serving() as elsewhere:
        assert run(*flags, "--model", elsewhere.address) == 0
    assert kept.items() < stamps(out).items()
    assert [result.solved for result in tl.load_run(out).results] == [True] * len(ROWS)
    assert not any(KEY.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_a_password_in_the_address_is_in_no_file(data, out):
    with serving() as server:
        model = tl.load_model(server.address.replace("//", "//ola:s3cret-word@"))
        assert tl.run(model, data, output=out, analysis="answers").summary.finished == len(ROWS)
    assert not any(b"s3cret" in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_another_served_model_cannot_resume(data, out, capsys):
    with serving() as server:
        flags = [data, "--analysis", "answers", "--model", server.address, "-o", out]
        assert run(*flags, "--limit", 1) == 0
        assert run(*flags, "--served-name", "other") == 2
    assert "the model was beads (served), and is now other (served)" in capsys.readouterr().err


def test_an_analysis_that_scores_is_refused_before_any_work(data, out, capsys):
    with serving(lambda request: Reply({"data": [{"id": "./no/such/tokenizer"}]})) as server:
        assert run(data, "--model", server.address, "-o", out) == 2
    assert ([request.body for request in server.requests], out.exists()) == ([None], False)
    assert "--tokenizer" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "reason", "is_asked_again"),
    [
        (chat_reply("The answer is 5", "abort"), "failed at the server", True),
        (refusal(500), "failed at the server", True),
        (refusal(403, "The input was flagged"), "refused by the server", False),
        (refusal(400, "The prompt has 9 tokens, but the model takes at most 8"), "too long", False),
    ],
)
def test_one_problem_that_fails_is_not_graded_and_stops_nothing(
    data, out, reply, reason, is_asked_again
):
    flags = [data, "--analysis", "answers", "-o", out]
    with serving(lambda sent: reply if "has 44" in str(sent.body) else solving(sent)) as server:
        assert run(*flags, "--model", server.address) == 0
    assert reasons(out) == [(4, reason)]
    assert [result.solved for result in tl.load_run(out).results] == [True] * (len(ROWS) - 1)
    with serving() as server:
        assert run(*flags, "--model", server.address) == 0
    assert len(stamps(out)) == len(ROWS) - (not is_asked_again)


def test_many_problems_are_in_flight(data, out):
    together = threading.Barrier(len(ROWS) // 2)

    def respond(request):
        together.wait(timeout=60)
        return solving(request)

    with serving(respond) as server:
        model = tl.load_model(server.address, served_name="beads")
        assert tl.run(model, data, output=out, analysis="answers").summary.finished == len(ROWS)


def test_a_run_gives_a_model_that_thinks_room_and_resumes(data, out):
    def respond(request):
        if request.body["max_tokens"] < 1000:
            return chat_reply(None, "length", reasoning="Let me see")
        return chat_reply(solving(request).body["choices"][0]["message"]["content"], reasoning="So")

    with serving(respond) as server:
        model = tl.load_model(server.address, served_name="beads")
        for limit in (1, 2):
            made = tl.run(model, data, output=out, analysis="stress", variants=2, limit=limit)
    assert [(result.solved, result.trials[0].outcome) for result in made.results] == [
        (True, "follows")
    ] * 2


def test_a_served_run_imports_no_torch(data, out):
    script = (
        "import sys, template_lens as tl\n"
        "made = tl.run(*sys.argv[1:3], output=sys.argv[3], analysis='stress', limit=1)\n"
        "assert made.summary.finished == 1 and 'torch' not in sys.modules"
    )
    with serving() as server:
        subprocess.run([sys.executable, "-c", script, server.address, data, out], check=True)
