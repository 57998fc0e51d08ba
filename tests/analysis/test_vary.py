import json
import subprocess
import sys
from dataclasses import replace

import pytest

import template_lens as tl
from template_lens.cli.main import main

PROBLEM = tl.Problem("Hana has 14 marbles and wins 23 more.", "Hana has 14 + 23 = 37 marbles.")


def test_changed_slots_are_carried_through_the_answer():
    slots = {"Hana": ["Mary"], "14": ["50"], "23": ["8"]}
    result = tl.vary(replace(PROBLEM, slots=slots), variants=2)
    assert result.template == "{1} has {2} + {3} = {4} marbles."
    assert [(variant.prompt, variant.answer) for variant in result.variants] == [
        (PROBLEM.prompt, PROBLEM.answer),
        ("Mary has 50 marbles and wins 8 more.", "Mary has 50 + 8 = 58 marbles."),
    ]


def test_the_file_holds_nothing_that_needs_a_model(tmp_path):
    tl.vary(PROBLEM).save(tmp_path / "v.json")
    saved = json.loads((tmp_path / "v.json").read_text())
    assert (saved["kind"], saved["solution"], saved["solved"]) == ("variation", None, None)
    assert "model" not in saved
    assert set(saved["variants"][1]) == {"prompt", "answer"}
    assert not {"score", "right", "verdict", "p", "written"} & set(saved["words"][0])
    assert saved["words"][0]["doubt"] is None
    assert tl.load_result(tmp_path / "v.json").to_dict() == saved


@pytest.mark.parametrize(("solution", "solved"), [(37, True), ("38", False)])
def test_the_whole_answer_is_graded_however_much_is_analysed(solution, solved):
    result = tl.vary(replace(PROBLEM, solution=solution), max_words=3)
    assert (result.solution, result.solved) == (str(solution), solved)


def test_an_answer_with_no_content_word_is_a_result():
    assert tl.vary(replace(PROBLEM, answer="I cannot tell.")).template_share == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "vary needs an answer"),
        (["--answer", "37", "--kinds", "colour"], "'colour' is not a kind of slot"),
        (["--answer", "37", "--kinds", "word"], "No slot of the kind word"),
        (["--answer", "37", "--solution", " "], "The solution is empty"),
    ],
)
def test_bad_input_names_its_cause(flags, cause, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["vary", PROBLEM.prompt, *flags])
    assert stop.value.code == 2
    assert cause in " ".join(capsys.readouterr().err.split())


def test_the_command_prints_the_variants_and_imports_no_torch(tmp_path):
    flags = ["vary", PROBLEM.prompt, "--answer", PROBLEM.answer, "--solution", "37"]
    flags += ["--slot", "14=50", "-o", "v.json", "-o", "v.html", "-o", "v.csv"]
    code = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None;"
        f"from template_lens.cli.main import main; main({flags})"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Hana has 50 marbles" in done.stdout
    assert "73" in done.stdout
