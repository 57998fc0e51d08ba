"""The manual's examples run as written, and print what their comments show."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.cli.main import main
from tests.models.mock_server import serving
from tests.models.mock_server_engine import Engine

ROOT = Path(__file__).parents[1]
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SERVER = "http://127.0.0.1:8000/v1"
PROBLEM = {
    "question": "Ola has 14 pens and finds 23. How many has she? Reply with one short sum.",
    "answer": "14 + 23 = 37\n#### 37",
}


@pytest.fixture(autouse=True)
def _in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run_python(code, names, capsys):
    capsys.readouterr()
    exec(code, names)
    printed = capsys.readouterr().out.splitlines()
    for shown in re.findall(r"(?m)^print\(.*\)  # (.+)", code):
        assert shown in printed


def run_commands(script, server):
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("template-lens "):
            assert server or SERVER not in line
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(line.replace(SERVER, server))[1:])
            assert stop.value.code == 0, line


def follow(page, capsys, server=""):
    names = {}
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", text)
    assert blocks
    for language, code in blocks:
        if language == "python":
            run_python(code, names, capsys)
        else:
            run_commands(code, server)
    return names


@pytest.mark.real_model
def test_the_readme(smollm, capsys):
    Path("problems.jsonl").write_text(json.dumps(PROBLEM))
    with serving(Engine(smollm, "vllm", name=SMOLLM)) as server:
        follow("README.md", capsys, server.address)
    assert "follows 5 of 5 content words" in Path("page.html").read_text(encoding="utf-8")
    assert "gap" in tl.load_run("runs/graded").summary.measures
    assert "9.9" in Path("where.html").read_text(encoding="utf-8")


@pytest.mark.real_model
def test_the_tutorial(capsys):
    names = follow("docs/tutorial.md", capsys)
    assert any(names["left"].misses)
    left_out = Path("variants.left-out.jsonl").read_text(encoding="utf-8")
    assert "does not reach the data's solution" in left_out
    assert Path("runs/small/report.html").exists()


def test_the_page_on_vary(capsys):
    follow("docs/vary.md", capsys)
