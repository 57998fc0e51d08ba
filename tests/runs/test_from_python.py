"""`run` and `load_run`, runs with no model, and folders that have been spoiled."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.runs.storing.folder import open_run
from tests.analysis.habits import ANSWER, QUESTION, model_that, uses_steps
from tests.runs.commands import labels, reasons, run, stamps, sums, write_data
from tests.runs.made_up_runs import command

FILES = Path(__file__).parent / "files"
LOG = Path(__file__).parent / "logs" / "inspect.eval"
PROBLEMS = [tl.Problem(row["question"], row["answer"], solution=row["solution"]) for row in sums(3)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def vary(out):
    def vary(data=PROBLEMS, output=out, **options):
        return tl.run(None, data, output=output, analysis="vary", **options)

    return vary


@pytest.fixture(scope="module")
def model(model_folder):
    return tl.load_model(model_folder)


def test_a_result_is_what_vary_gives_with_its_seed(vary):
    made = vary(variants=3, kinds=["number"])
    assert [(result.kind, result.solved) for result in made.results] == [("variation", True)] * 3
    saved = made.results[-1]
    alone = tl.vary(PROBLEMS[-1], variants=3, kinds=["number"], seed=saved.settings["seed"])
    assert (saved.words, saved.variants) == (alone.words, alone.variants)
    assert open_run(made.path).manifest.model is None


def test_vary_imports_no_torch(out):
    script = (
        "import sys; from template_lens.cli.main import main\n"
        "try: main(sys.argv[1:])\n"
        "finally: assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    arguments = ["run", LOG, "--analysis", "vary", "--output", out]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)
    results = tl.load_run(out).results
    assert [(result.solved, result.cut_off) for result in results] == [
        (True, False),
        (False, True),
    ] * 2


def test_workers_vary_as_one_process_does(vary, tmp_path):
    problems = [*PROBLEMS, tl.Problem("why is it so?", "it is so, and so on.")]
    alone, shared = vary(problems), vary(problems, tmp_path / "shared", workers=2)
    assert (labels(shared.path), reasons(shared.path)) == (labels(alone.path), [(4, "no slot")])


def test_workers_do_not_run_a_plain_script_again(tmp_path, out):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, template_lens as tl\n"
        "print('started')\n"
        "made = tl.run(None, sys.argv[1], output=sys.argv[2], analysis='vary', workers=2)\n"
        "print(made.summary.finished)"
    )
    data = write_data(tmp_path / "data.jsonl", sums(2))
    done = subprocess.run([sys.executable, script, data, out], capture_output=True, text=True)
    assert done.stdout.split() == ["started", "2"]


def test_every_form_of_data_gives_the_same_run(vary, tmp_path):
    pandas = pytest.importorskip("pandas")
    rows = [{key: row[key] for key in ("question", "answer", "solution")} for row in sums(3)]
    path = write_data(tmp_path / "data.jsonl", rows)
    forms = [PROBLEMS, iter(PROBLEMS), path, str(path), rows, pandas.DataFrame(rows)]
    made = [labels(vary(data, tmp_path / str(at)).path) for at, data in enumerate(forms)]
    assert len(made[0]) == 3
    assert made == [made[0]] * len(forms)


def test_a_loaded_model_a_name_and_the_command_make_one_run(model, model_folder, tmp_path, out):
    data = write_data(tmp_path / "data.jsonl", sums(3))
    assert len(tl.run(model, data, output=out, variants=2, limit=1).results) == 1
    first = stamps(out)
    assert len(tl.run(model_folder, data, output=out, variants=2, limit=2).results) == 2
    assert run(data, "--model", model_folder, "--variants", 2, "--output", out) == 0
    assert first.items() < stamps(out).items()


def test_results_are_read_one_at_a_time(vary, out):
    vary()
    results = iter(tl.load_run(out).results)
    next(results)
    shutil.rmtree(out / "results")
    assert list(results) == []


def test_the_summary_and_the_frame(vary, out):
    pytest.importorskip("pandas")
    made, opened = vary(), tl.load_run(out)
    saved = json.loads((out / "summary.json").read_bytes())
    assert made.summary.to_dict() == opened.summary.to_dict() == saved
    frame, first = opened.to_frame(), opened.results[0]
    assert len(frame) == sum(len(result.words) for result in opened.results)
    assert list(frame["problem"].unique()) == list(labels(out))
    own = first.to_frame()
    assert "".join(own["text"]) == first.answer
    assert list(own["fills"]) == [word.fills for word in first.words]
    assert "score" not in own
    assert list(frame.columns) == ["problem", "id", "epoch", "solved", *own.columns]


def test_a_frame_parts_thinking_from_the_reply(vary):
    pytest.importorskip("pandas")
    frame = vary(FILES / "chat-thinking.jsonl").to_frame()
    said = frame.groupby("part")["text"].sum().str.strip()
    assert (said["thinking"][:10], said["reply"]) == ("She starts", "37 shells.")
    assert said["mark"].split() == ["<think>", "</think>"]


def test_a_frame_without_pandas_names_the_extra(vary, monkeypatch):
    made = vary()
    monkeypatch.setitem(sys.modules, "pandas", None)
    for source in (made, made.results[0]):
        with pytest.raises(tl.TemplateLensError, match=r"template-lens\[frames\]"):
            source.to_frame()


def test_a_run_with_no_result_is_returned_with_a_warning(vary, capsys):
    made = vary([tl.Problem("why is it so?", "it is so, and so on.")], quiet=True)
    assert (list(made.results), made.summary.excluded) == ([], {"no slot": 1})
    assert "No problem succeeded" in capsys.readouterr().err


def test_where_no_row_can_be_read_the_cause_is_given(vary, capsys):
    made = vary([{"question": "Al has 3 pens?", "answer": "Al has 3 + 0 = 3 pens. " * 50_000}])
    assert made.summary.excluded == {"too long": 1}
    assert "Line 1: " in capsys.readouterr().err


def test_a_run_of_vary_is_a_reference(vary, model, out, tmp_path):
    scored = tl.run(model, reference=vary(variants=3), output=tmp_path / "b", score="variance")
    assert labels(scored.path) == labels(out)
    assert scored.results[0].settings["score"] == "variance"
    assert any(word.right for word in scored.results[0].words)
    with pytest.raises(tl.TemplateLensError, match="Leave out --seed"):
        tl.run(model, reference=out, output=tmp_path / "c", seed=1)


def test_stress_runs_on_data_and_on_a_reference(vary, out, tmp_path):
    model, problems = model_that(uses_steps), [tl.Problem(QUESTION, ANSWER, solution=53)]
    options = {"analysis": "stress", "max_new_tokens": 60}
    [direct] = tl.run(model, problems, output=tmp_path / "a", variants=3, **options).results
    reference = vary(problems, variants=3)
    [second] = tl.run(model, reference=reference, output=tmp_path / "b", **options).results
    assert (direct.kind, direct.solved) == ("stress", True)
    assert "follows" in {trial.outcome for trial in direct.trials}
    assert second.trials == direct.trials


def test_written_answers_are_graded_and_epochs_are_not_written_again(out):
    problems = [tl.Problem(QUESTION, solution=solution) for solution in (53, 54, None)]
    made = tl.run(model_that(uses_steps), problems, output=out, analysis="answers")
    graded = [(result.solution, result.solved) for result in made.results]
    assert graded == [("53", True), ("54", False), (None, None)]
    again = out.with_name("log")
    made = tl.run(model_that(uses_steps), LOG, output=again, analysis="answers", max_new_tokens=2)
    assert made.summary.problems == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"analysis": None}, "classify needs a model"),
        ({"analysis": "trace", "model": 5}, "not a int"),
        ({"analysis": "label"}, "analysis cannot be 'label'"),
        ({"answers": "generate"}, "no model to write answers"),
        ({"data": [tl.Problem("Al has 3?")]}, "no reasoning"),
        ({"data": []}, "is empty"),
        ({"data": 5}, "The data is a int"),
        ({"data": [PROBLEMS[0], "Al has 3?"]}, "Problem, str"),
        ({"id_column": "id"}, "no columns"),
        ({"limit": 0}, "limit cannot be 0"),
        ({"kinds": ["colour"]}, "colour"),
        ({"output": None}, "output cannot be None"),
    ],
)
def test_bad_arguments_leave_no_folder(out, arguments, message):
    usual = {"model": None, "data": PROBLEMS, "output": out, "analysis": "vary"}
    with pytest.raises(tl.TemplateLensError, match=message):
        tl.run(**usual | arguments)
    assert not out.exists()


def empty(path, other):
    path.write_text("")


def cut(path, other):
    path.write_bytes(path.read_bytes()[:200])


def miscopied(path, other):
    shutil.copy(other, path)


@pytest.mark.parametrize("spoil", [empty, cut, miscopied])
def test_a_spoiled_result_is_named_by_readers_and_redone(vary, out, tmp_path, capsys, spoil):
    whole = labels(vary().path)
    shutil.copytree(out, tmp_path / "sound")
    first, second, _ = (out / "results" / f"{name}.json" for name in whole)
    spoil(first, second)
    capsys.readouterr()
    assert tl.load_run(out).summary.excluded == {"damaged result": 1}
    assert first.name in capsys.readouterr().err
    for arguments in (
        ["export", out, "-o", tmp_path / "x.jsonl"],
        ["compare", out, tmp_path / "sound"],
    ):
        assert command(*arguments) == 0
        assert first.name in capsys.readouterr().err
    assert PROBLEMS[0].prompt not in (tmp_path / "x.jsonl").read_text()
    before = stamps(out)
    assert labels(vary().path) == whole
    assert [name for name, stamp in stamps(out).items() if stamp != before[name]] == [first.name]


def test_a_result_of_another_epoch_or_another_run_is_noticed(vary, out, tmp_path):
    data = FILES / "harness-repeats.jsonl"
    first, second, third = (f"results/{name}.json" for name in labels(vary(data).path))
    shutil.copy(out / second, out / first)
    shutil.copy(vary(data, tmp_path / "other", seed=1).path / third, out / third)
    assert reasons(out) == [(1, "damaged result")] * 2


def test_a_spoiled_failure_is_redone_and_a_newer_result_is_kept(vary, out):
    problems = [*PROBLEMS, tl.Problem("why is it so?", "it is so, and so on.")]
    vary(problems)
    next(out.glob("failures/*")).write_text("{")
    assert vary(problems).summary.excluded == {"no slot": 1}
    newer = next(out.glob("results/*"))
    newer.write_text('{"format": 99}')
    with pytest.raises(tl.TemplateLensError, match="Upgrade"):
        vary(problems)
    assert newer.exists()


def test_a_list_of_problems_that_is_cut_off_is_not_taken_for_a_smaller_run(vary, out):
    listed = vary().path / "problems.jsonl"
    listed.write_text(listed.read_text().splitlines()[0])
    with pytest.raises(tl.TemplateLensError, match=r"problems\.jsonl is damaged"):
        _ = tl.load_run(out).summary
