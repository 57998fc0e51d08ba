"""Runs with a served model."""

import subprocess
import sys
from itertools import count

import pytest

import template_lens as tl
from tests.models.mock_server import refusal, serving, solving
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
def test_a_fault_stops_the_run_which_resumes_without_loss(data, out, capsys, analysis, served):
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


def test_an_analysis_that_scores_is_refused_before_any_request(data, out, capsys):
    with serving() as server:
        assert run(data, "--model", server.address, "-o", out) == 2
    assert (server.requests, out.exists()) == ([], False)
    assert "--analysis stress or answers" in capsys.readouterr().err


def test_a_served_run_imports_no_torch(data, out):
    script = (
        "import sys, template_lens as tl\n"
        "made = tl.run(*sys.argv[1:3], output=sys.argv[3], analysis='stress', limit=1)\n"
        "assert made.summary.finished == 1 and 'torch' not in sys.modules"
    )
    with serving() as server:
        subprocess.run([sys.executable, "-c", script, server.address, data, out], check=True)
