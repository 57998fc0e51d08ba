"""`classify`, `trace` and `show`, from their flags to their files."""

import inspect
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from template_lens import Problem, TemplateLensError, load_result
from template_lens.cli import options
from template_lens.cli.classify import classify
from template_lens.cli.main import main
from template_lens.cli.options import spread_groups
from template_lens.cli.output import deliver
from template_lens.cli.problem_file import read_problem
from template_lens.cli.problem_flags import parse_slots
from template_lens.cli.trace import trace
from template_lens.results.files import result_from_dict
from template_lens.results.settings import Settings
from tests.support import save_tiny_model, scripted_model
from tests.views import made_up

PROMPT = "Hana has 14 marbles and wins 23 more."
SUM = [PROMPT, "--answer", "She has 14 + 23 = 37.", "--slot", "14", "--slot", "23=51|62"]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("TEMPLATE_LENS_DEBUG", raising=False)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return (stop.value.code, *capsys.readouterr())

    return command


def adds(text):
    """A model that copies the question's two numbers into a sum."""
    first, second = (int(word) for word in text.split()[2:7:4])
    answer = f"She has {first} + {second} = {first + second}."
    written = len(text.partition("more.")[2].split())
    return (["She", *(f" {word}" for word in answer[:-1].split()[1:]), "."] + [""] * 9)[written]


@pytest.fixture
def adder(monkeypatch):
    model = scripted_model(lambda text: adds(text) if "more." in text else None)
    monkeypatch.setattr(options, "open_model", lambda *flags: model)


@pytest.fixture
def no_model(monkeypatch):
    def load(*flags):
        pytest.fail("the model was loaded")

    monkeypatch.setattr(options, "open_model", load)


@pytest.mark.parametrize("command", [classify, trace])
def test_every_setting_has_a_flag(command):
    assert set(Settings.model_fields) <= set(inspect.signature(spread_groups(command)).parameters)


def test_classify_prints_and_saves_what_show_redraws(run, adder):
    code, out, err = run("classify", *SUM, "--variants", "3", "--seed", "4", "-o", "r.json")
    assert (code, err) == (0, "Wrote r.json\n")
    assert "She has [14] + [23] = [37]." in out
    result = load_result("r.json")
    assert (result.settings["seed"], result.slots[1].values) == (4, ("23", "51", "62"))
    assert run("show", "r.json", "-o", "r.html", "-o", "r.csv", "--quiet") == (0, out, "")
    assert sorted(path.name for path in Path().iterdir()) == ["r.csv", "r.html", "r.json"]


def test_trace_takes_levels(run, adder):
    code, out, _ = run("trace", *SUM, "--variants", "3", "--level", "14; 23", "-o", "r.json")
    result = load_result("r.json")
    assert code == 0 and "teacher-forced" in out
    assert [level.slots for level in result.levels] == [(), ("14", "23")]
    assert result.words[6].slots == ("14", "23")


@pytest.mark.parametrize("command", ["classify", "trace"])
def test_a_model_from_a_folder_writes_an_answer_that_is_cut_off(command, run, tmp_path):
    folder = save_tiny_model(tmp_path / "tiny")
    flags = ["--model", folder, "--variants", "2", "--max-new-tokens", "4", "--slot", "14"]
    code, out, _ = run(command, PROMPT, *flags, "-o", "r.json")
    assert code == 0 and "cut off at 4 tokens" in out
    assert load_result("r.json").answer_by == "model"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no problem to analyse"),
        ([" "], "prompt is empty"),
        ([PROMPT, "--answer", ""], "answer is empty"),
        (["What is it?"], "slot"),
        ([PROMPT, "--slot", "15"], "'15'"),
        ([PROMPT, "--slot", "14="], "is empty"),
        ([PROMPT, "--slot", "14", "--slot", "14=3"], "given twice"),
        ([PROMPT, "--variants", "1"], "at least two"),
        ([PROMPT, "--threshold", "nan"], "threshold"),
        ([PROMPT, "--system", "\udcff"], "not valid Unicode"),
        ([PROMPT, "--example", "marbles"], "Both a prompt and --example"),
        (["--example", "\x1b[2J"], "no example called"),
        (["--file", "absent.json"], "Cannot read absent.json"),
        ([PROMPT, "-o", "r.txt"], "extension"),
        ([PROMPT, "-o", "absent/r.json"], "does not exist"),
        (["--file", "p.json", "-o", "./p.json"], "also the input"),
        ([PROMPT, "--level", "15"], "not a slot"),
        ([PROMPT, "--level", "14", "--level", "14"], "levels 2 and 3"),
    ],
)
def test_bad_input_gets_one_message_before_the_model_loads(
    arguments, message, run, no_model, tmp_path
):
    (tmp_path / "p.json").write_text(json.dumps({"prompt": PROMPT}))
    code, out, err = run("trace" if "--level" in arguments else "classify", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("Error: ") and message in err and "\x1b" not in err


def test_an_unexpected_failure_is_one_message_and_code_1(run, monkeypatch):
    def load(*flags):
        raise MemoryError("too large")

    monkeypatch.setattr(options, "open_model", load)
    code, _, err = run("classify", *SUM)
    assert code == 1 and "MemoryError: too large" in err and "Traceback" not in err


def test_an_interruption_ends_with_130_and_no_file(run, monkeypatch):
    # A shell's background job ignores the signal itself, so call Python's handler for it.
    def interrupt(*flags):
        signal.default_int_handler(signal.SIGINT, None)

    monkeypatch.setattr(options, "open_model", interrupt)
    assert run("classify", *SUM, "-o", "r.json") == (130, "", "")
    assert not list(Path().iterdir())


def test_a_failed_output_loses_neither_the_others_nor_the_result(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = made_up.classification()
    with pytest.raises(TemplateLensError, match="gone"):
        deliver(result.show, result.save, [tmp_path / "gone" / "r.json", tmp_path / "r.csv"])
    out, err = capsys.readouterr()
    assert "[54]" in out and (tmp_path / "r.csv").exists()
    assert load_result(err.split("kept in ")[1].strip()) == result_from_dict(result.to_dict(), "")


def test_slot_flags():
    assert parse_slots(["Mary = Susan | Priya", "4#2", r"a\=b=c\|d|e=f", r"\frac"]) == {
        "Mary": ["Susan", "Priya"],
        "4#2": None,
        "a=b": ["c|d", "e=f"],
        r"\frac": None,
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", '{"prompt": "Zoë", "answer": null, "slots": {"14": null, "2": [2.50, 7]}}'),
        ("p.toml", 'prompt = "Zoë"\r\n[slots]\r\n14 = []\r\n2 = [2.50, 7]\r\n'),
        ("p.txt", 'prompt = "Zoë"\nslots = { 14 = true, 2 = ["2.50", "7"] }'),
    ],
)
def test_a_problem_is_read_from_a_file_or_a_pipe(name, content, tmp_path, monkeypatch):
    (tmp_path / name).write_bytes(content.encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-8-sig"))))
    wanted = Problem("Zoë", slots={"14": None, "2": ["2.50", "7"]})
    assert read_problem(tmp_path / name) == read_problem(Path("-")) == wanted


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ('{"prompt": "a",}', "not valid JSON.*line 1"),
        ('{"prompt": "a"}\n{"prompt": "b"}', "template-lens run"),
        ('{"prompt": "a", "prompt": "b"}', "given 2 times"),
        ('{"prompt": "a", "anwser": "b"}', "Did you mean 'answer'"),
        ('{"question": "a"}', "no 'prompt'"),
        ('{"prompt": null}', "no 'prompt'"),
        ('{"prompt": "a 5", "slots": {"5": [NaN]}}', "NaN is not a number"),
        ('{"prompt": 5}', "must be text"),
        ('{"format": 1, "kind": "trace", "prompt": "a"}', "template-lens show"),
        ("prompt = a", "not valid TOML"),
        ('prompt = "a"\n[slots]\n6.5 = []', "in quotes"),
    ],
)
def test_a_malformed_problem_file_is_refused(content, message, tmp_path):
    (tmp_path / "problem").write_text(content)
    with pytest.raises(TemplateLensError, match=f"problem: .*{message}"):
        read_problem(tmp_path / "problem")


def test_flags_override_the_file_and_other_keys_are_reported(run, adder, tmp_path):
    problem = {"id": 1, "prompt": PROMPT, "answer": "No.", "slots": ["Hana"]}
    (tmp_path / "p.json").write_text(json.dumps(problem))
    code, out, err = run("classify", "--file", "p.json", *SUM[1:], "--variants", "3")
    assert code == 0 and "[37]" in out and "ignored: id" in err


def test_help_show_and_bad_input_never_import_torch(tmp_path):
    made_up.trace().save(tmp_path / "r.json")
    script = f"""
import sys
from template_lens.cli.main import main
from template_lens.results.files import result_from_dict
for code, arguments in [
    (0, ["--help"]), (0, ["--version"]), (0, ["trace", "--help"]),
    (0, ["show", "r.json", "-o", "r.html"]),
    (2, ["trace", {PROMPT!r}, "--level", "15"]), (2, ["classify", {PROMPT!r}, "--dtype", "x"]),
]:
    try:
        main(arguments)
    except SystemExit as stop:
        assert stop.code == code, arguments
heavy = {{"torch", "transformers", "matplotlib", "sklearn", "scipy", "dask"}} & set(sys.modules)
assert not heavy, heavy
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_an_ascii_terminal_and_a_closed_pipe_end_cleanly(tmp_path):
    made_up.trace(" é 数").save(tmp_path / "r.json")
    command = [sys.executable, "-m", "template_lens", "show", "r.json", "-q"]
    shared = {"cwd": tmp_path, "stderr": subprocess.PIPE}
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, stdout=subprocess.PIPE, env=ascii_only, **shared)
    assert (done.returncode, done.stderr) == (0, b"") and rb"\xe9 \u6570" in done.stdout

    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, "-o", "r.csv"], stdout=writer, **shared)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"") and (tmp_path / "r.csv").exists()


def test_show_prints_a_traces_matrix_only_when_asked(capsys):
    saved = Path(__file__).parents[1] / "samples" / "release-13f2ff5" / "trace.json"
    for flags in ([], ["--matrix"]):
        with pytest.raises(SystemExit):
            main(["show", str(saved), *flags])
        assert ("Levels" in capsys.readouterr().out) == bool(flags)
