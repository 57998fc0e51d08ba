import errno
import json
import os
import shutil
from dataclasses import replace

import pytest

from template_lens import classify, load_model, load_result
from template_lens.models import schedule
from template_lens.runs.executing import work
from template_lens.runs.storing.folder import open_run
from template_lens.runs.storing.writer import claim
from template_lens.text.problem import Problem
from tests.runs.commands import labels, reasons, run, stamps, sums, write_data
from tests.support import save_tiny_model


@pytest.fixture
def out(tmp_path):
    return tmp_path / "runs" / "a"


@pytest.fixture
def go(tmp_path, model_folder, out):
    def go(rows, *flags, output=out):
        data = write_data(tmp_path / "data.jsonl", rows)
        return run(data, "--model", model_folder, "--variants", 2, "--output", output, *flags)

    return go


@pytest.fixture
def analysed(monkeypatch):
    """The ids that reach the model. An exception put in `raises` under an id is raised there."""

    class Analysed(list):
        raises = None

    seen, real = Analysed(), work.analyse
    seen.raises = {}

    def spy(model, job, task):
        if error := seen.raises.pop(task.entry.id, None):
            raise error
        seen.append(task.entry.id)
        return real(model, job, task)

    monkeypatch.setattr(work, "analyse", spy)
    return seen


@pytest.fixture(scope="module")
def finished(tmp_path_factory, model_folder):
    folder = tmp_path_factory.mktemp("finished")
    data = write_data(folder / "data.jsonl", sums(3))
    assert run(data, "--model", model_folder, "--variants", 2, "--output", folder / "run") == 0
    return folder / "run"


def test_a_result_is_what_classify_gives_with_its_seed(finished, model_folder):
    outcomes = list(open_run(finished).outcomes())
    assert len({outcome.result.settings["seed"] for outcome in outcomes}) == 3
    entry, saved = outcomes[1].entry, outcomes[1].result
    problem = Problem(entry.prompt, entry.answer)
    alone = classify(load_model(model_folder), problem, variants=2, seed=saved.settings["seed"])
    assert (saved.words, saved.variants) == (alone.words, alone.variants)


def test_the_folder_is_whole(finished):
    for name in ("manifest.json", "summary.json", "summary.csv", "report.html"):
        assert (finished / name).stat().st_size > 0
    for path in finished.rglob("*.json"):
        assert {"format", "kind"} <= json.loads(path.read_bytes()).keys()
    assert [load_result(path).kind for path in finished.glob("results/*")] == ["classification"] * 3


def test_order_and_neighbours_change_no_label(go, out, finished):
    assert go(sums(3)[:0:-1]) == 0
    assert len(labels(out)) == 2
    assert labels(out).items() <= labels(finished).items()


def test_bad_problems_are_recorded_and_the_run_goes_on(go, out, capsys):
    rows = [
        '{"question": "cut',
        {"question": "why is it so?", "answer": "it is so because it is."},
        {"question": "Hana has 3 pens. " + "So it goes. " * 900, "answer": "Hana has 3 pens."},
        {"question": "Hana has 3 pens."},
        *sums(1),
    ]
    assert go(rows) == 0
    assert reasons(out) == [(1, "broken line"), (2, "no slot"), (3, "too long"), (4, "no answer")]
    assert len(stamps(out)) == 1
    said = capsys.readouterr().err
    assert "Line 1: The line is not valid JSON" in said
    assert 'in a "slots" column' in said


def test_nothing_succeeds_exits_1_and_the_folder_can_be_used_again(go, out):
    assert go([{"question": "why is it so?", "answer": "it is so because it is."}]) == 1
    assert go(sums(1), "--seed", 5) == 0
    assert not list(out.glob("failures/*"))


def test_written_answers_are_the_same_alone_and_in_a_batch(go, out, tmp_path, monkeypatch):
    rows = [*sums(3), {"question": "Hana has 3 pens. " + "So it goes. " * 900}]
    flags = ["--analysis", "answers", "--max-new-tokens", 6, "--temperature", 1]
    assert go(rows, *flags) == 0
    monkeypatch.setattr(schedule, "CPU", replace(schedule.CPU, rows=1))
    assert go(rows, *flags, output=tmp_path / "alone") == 0
    batched, alone = (
        [outcome.result for outcome in open_run(folder).outcomes()][:3]
        for folder in (out, tmp_path / "alone")
    )
    assert [result.answer for result in batched] == [result.answer for result in alone]
    assert {(r.kind, r.answer_by, r.cut_off) for r in batched} == {("answers", "model", True)}
    assert reasons(out) == [(4, "too long")]


def test_a_traced_answer_is_marked_as_the_models_and_as_cut_off(go, out):
    assert go(sums(1), "--analysis", "trace", "--answers", "generate", "--max-new-tokens", 2) == 0
    [outcome] = open_run(out).outcomes()
    result = outcome.result
    assert (result.kind, result.answer_by, result.cut_off) == ("trace", "model", True)


def test_a_logged_system_message_is_used(go, out):
    turns = [("system", "Be brief."), ("user", "Hana has 3 pens."), ("assistant", "So 3 pens.")]
    assert go([{"messages": [{"role": role, "content": text} for role, text in turns]}]) == 0
    [outcome] = open_run(out).outcomes()
    assert "Be brief." in outcome.result.variants[0].context


def test_a_reference_run_scores_another_model_on_the_same_words(finished, out, tmp_path, capsys):
    other = ["--model", save_tiny_model(tmp_path / "other", tokenizer="sentencepiece", seed=1)]
    assert run("--reference", finished, *other, "--output", out, "--limit", 2) == 0
    assert len(labels(out)) == 2
    assert run("--reference", finished, *other, "--output", out) == 0
    assert labels(out) == labels(finished)
    ours, theirs = (next(open_run(folder).outcomes()).result for folder in (out, finished))
    assert [word.score for word in ours.words] != [word.score for word in theirs.words]
    assert open_run(out).manifest.reference.weights == open_run(finished).manifest.weights
    assert run("--reference", finished, *other, "--output", out, "--variants", 3) == 2
    assert "Leave out --variants" in capsys.readouterr().err
    assert run("--reference", finished, *other, "--output", finished) == 2


def test_ctrl_c_says_how_to_resume_and_nothing_is_redone(go, out, analysed, finished, capsys):
    analysed.raises["p2"] = KeyboardInterrupt()
    assert go(sums(3)) == 130
    assert "keeps 2 finished results. Run the same command again" in capsys.readouterr().err
    before = stamps(out)
    assert go(sums(3)) == 0
    assert analysed == ["p0", "p1", "p2"]
    assert before.items() < stamps(out).items()
    assert labels(out) == labels(finished)


def test_a_crash_is_tried_again_and_a_bad_problem_is_not(go, out, analysed):
    rows = [*sums(2), {"id": "bad", "question": "why is it so?", "answer": "it is so, and so on."}]
    analysed.raises["p0"] = ZeroDivisionError()
    assert go(rows) == 0
    assert reasons(out) == [(1, "internal error"), (3, "no slot")]
    assert go(rows) == 0
    assert analysed == ["p1", "bad", "p0"]
    assert len(list(out.glob("failures/*"))) == 1


def test_a_larger_limit_or_a_mended_line_extends_a_run(go, out, analysed):
    assert go([*sums(1), "{broken", *sums(1, start=2)], "--limit", 2) == 0
    assert go(sums(3)) == 0
    assert analysed == ["p0", "p1", "p2"]
    assert not list(out.glob("failures/*"))
    assert open_run(out).manifest.data.problems == 3


def test_a_full_disk_loses_nothing(go, out, finished, monkeypatch, capsys):
    def fsync(descriptor):
        if stamps(out):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert go(sums(3)) == 1
    assert "no space left on device. Free some space" in capsys.readouterr().err
    assert len(list(out.glob("results/*"))) == len(labels(out)) == 1
    assert go(sums(3)) == 0
    assert labels(out) == labels(finished)


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (sums(3), ["--seed", 1], "--seed was 0, and is now 1"),
        (sums(3), ["--model", "someone/other"], "the model was"),
        (sums(3), ["--dtype", "bfloat16"], "--dtype was float32, and is now bfloat16"),
        (sums(3), ["--analysis", "trace"], "--analysis was classify"),
        (sums(3), ["--answers", "generate"], "--answers was given"),
        (sums(3), ["--limit", 2], "it holds 3 problems, and --limit leaves 2"),
        (sums(4), [], "the data had 3 problems, and now has more"),
        (sums(3, start=1), [], "line 1 of data.jsonl has another question"),
        ([*sums(2), sums(3)[2] | {"solution": 1}], [], "line 3 of data.jsonl has another solution"),
    ],
)
def test_a_different_run_is_refused(go, finished, capsys, rows, flags, message):
    before = {path: path.read_bytes() for path in finished.rglob("*.json*")}
    assert go(rows, *flags, output=finished) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in finished.rglob("*.json*")} == before


def test_other_weights_under_the_same_name_are_refused(go, tmp_path, capsys):
    assert go(sums(1), "--model", save_tiny_model(tmp_path / "latest")) == 0
    assert go(sums(1), "--model", save_tiny_model(tmp_path / "latest", seed=1)) == 2
    assert "the weights of the model" in capsys.readouterr().err


def test_two_runs_cannot_write_one_folder(go, out, capsys):
    with claim(out):
        assert go(sums(1)) == 2
    assert "Another run is writing" in capsys.readouterr().err


def test_the_users_own_files_are_never_overwritten(tmp_path, model_folder, capsys):
    data = write_data(tmp_path / "problems.jsonl", sums(1))
    assert run(data, "--model", model_folder, "--output", tmp_path) == 2
    assert "would overwrite its problems.jsonl" in capsys.readouterr().err
    assert run(data, "--model", model_folder, "--output", data) == 2
    assert json.loads(data.read_text()) == sums(1)[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--variants", 1], "at least two"),
        (["--answers", "given"], "has no reasoning"),
        (["--workers", 2, "--scheduler", "tcp://127.0.0.1:1"], "only one of them"),
        (["--reference", "elsewhere"], "Leave out the data"),
        (["--model", "./absent"], "neither a folder"),
    ],
)
def test_bad_flags_leave_no_folder(go, out, capsys, flags, message):
    assert go([{"question": "Hana has 3 pens."}], *flags) == 2
    assert message in capsys.readouterr().err
    assert not out.exists()


def test_a_folder_of_a_newer_format_is_refused(go, out, finished, capsys):
    shutil.copytree(finished, out)
    (out / "manifest.json").write_text('{"format": 99, "kind": "run"}')
    assert go(sums(3)) == 2
    assert "Upgrade template-lens" in capsys.readouterr().err
