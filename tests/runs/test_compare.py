import json
import re
import subprocess
import sys

import pytest

from template_lens.runs.reporting.compare import compare_runs
from template_lens.runs.storing.records import ReferenceInfo
from tests.runs.made_up_runs import added, command, labelled, model, run_folder, written


def slips(role, variant):
    return role == "copied" or variant != 1


@pytest.fixture
def runs(tmp_path):
    """The second model misses one computed fill in two, on every problem but the first."""
    first = [(added(n), {}) for n in (11, 12, 13, 14)]
    second = [(added(n, right=slips, markup="<user>{}"), {}) for n in (15, 13, 12)]
    second.append((added(11, markup="<user>{}"), {}))
    reference = ReferenceInfo(folder="a", model=model(), weights="0")
    run_folder(tmp_path / "a", first)
    run_folder(tmp_path / "b #1", second, model=model("org/$large_$"), reference=reference)
    return tmp_path / "a", tmp_path / "b #1"


def test_differences_are_paired_on_the_shared_problems(runs):
    comparison = compare_runs(runs)
    assert (comparison.shared, comparison.identical) == (3, 3)
    computed = comparison.measures["computed"]
    assert [value.value for value in computed.values] == pytest.approx([1, 4 / 6])
    assert computed.differences[0].value == pytest.approx(-1 / 3)
    assert computed.differences[0].interval == (-0.5, 0)
    assert comparison.measures["copied"].differences[0].interval == (0, 0)
    assert [p.names for p in comparison.differ_most["computed"]] == [("p2", "p3"), ("p3", "p2")]
    assert comparison.differences == {
        "model": ("org/small", "org/$large_$"),
        "chat markup": ("{prompt}", "<user>{prompt}"),
    }


def test_word_accuracy_needs_identical_words_and_fills(tmp_path):
    slots = [["14", "52", "32"], ["23", "17", "40"]]
    other = labelled("Add {} and {}.", slots, "The sum is [s0] + [s1] = [@0 + @1].")
    run_folder(tmp_path / "a", [(added(14), {})])
    run_folder(tmp_path / "b", [(other, {})], answers="generate")
    comparison = compare_runs([tmp_path / "a", tmp_path / "b"])
    assert list(comparison.measures) == ["vouched", "vouched_answers", "template_share", "words"]
    assert comparison.differences["answers written by"] == ("the data", "org/small")
    assert any("--reference" in note for note in comparison.notes)
    assert [run.label for run in comparison.runs] == ["a", "b"]


def test_three_runs_of_final_answers(tmp_path):
    for name, finals in (("a", "12"), ("b", "11"), ("c", "22")):
        problems = [(written(f"Q{n}", final), {"solution": "1"}) for n, final in enumerate(finals)]
        run_folder(tmp_path / name, problems, analysis="answers")
    comparison = compare_runs([tmp_path / name for name in "abc"])
    assert [d.value for d in comparison.measures["final_answer"].differences] == [0.5, -0.5]


def test_the_command_writes_every_format(runs, tmp_path, capsys):
    outputs = [tmp_path / f"c.{extension}" for extension in ("html", "json", "csv", "svg")]
    assert command("compare", *runs, *(f"--output={path}" for path in outputs)) == 0
    assert "-33.3 pts (-50.0 to +0.0)" in capsys.readouterr().out
    assert json.loads(outputs[1].read_text())["kind"] == "comparison"
    assert "difference_low" in outputs[2].read_text()
    page = outputs[0].read_text()
    assert "data:image/svg" in page and "<user>" not in page
    assert "./b%20%231/pages/p3.html" in re.findall(r'href="(.*?)"', page)


def test_runs_that_cannot_be_compared(runs, tmp_path, capsys):
    run_folder(tmp_path / "c", [(added(99), {})])
    for arguments, message in (
        (runs[:1], "two runs or more"),
        ((runs[0], runs[0]), "given twice"),
        ((runs[0], tmp_path), "not a run folder"),
        ((runs[0], tmp_path / "c"), "no finished problem in common"),
    ):
        assert command("compare", *arguments) == 2
        assert message in capsys.readouterr().err


def test_summaries_need_no_torch():
    modules = ", ".join(
        f"template_lens.runs.reporting.{name}" for name in ("compare", "export", "summary")
    )
    modules += ", template_lens.views.runs.comparison"
    code = f"import sys, {modules}; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_damaged_result_is_named_once_and_only_damaged_ones_are_nothing_in_common(
    runs, tmp_path, capsys
):
    (runs[0] / "results" / "p1.json").write_text("")
    assert command("compare", *runs, "-o", tmp_path / "c.html") == 0
    assert capsys.readouterr().err.count("p1.json") == 1
    assert {path.name for path in (tmp_path / "c-problems").iterdir()} == {"p2.html", "p3.html"}
    for name in ("p2", "p3"):
        (runs[0] / "results" / f"{name}.json").write_text("")
    assert command("compare", *runs) == 2
    assert "no finished problem in common" in capsys.readouterr().err
