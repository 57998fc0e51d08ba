import csv
import json

import pytest

from template_lens.runs.reporting.summary import save_summary
from template_lens.runs.storing.records import ReferenceInfo
from template_lens.views.common.terminal import open_console
from template_lens.views.runs import problem
from template_lens.views.runs.summary import terminal
from tests.runs.made_up_runs import added, labelled, model, run_folder, written

HOSTILE = "=1+1 <script>document.title='run'</script> \x1b[31m [bold] {} and {}"


def summarise(path, problems, **manifest):
    open_console().print(terminal(save_summary(run_folder(path, problems, **manifest))))
    return json.loads((path / "summary.json").read_text())


def values(summary):
    return {key: estimate["value"] for key, estimate in summary["measures"].items()}


def mixed_problems():
    short = labelled(HOSTILE, [["5", "7", "9"], ["3", "4", "2"]], "Just [s0 * s1]", cut_off=True)
    return [
        (added(14, right=lambda role, variant: role == "copied" or variant == 0), {}),
        (added(15), {"id": "<b>"}),
        (short, {}),
        ("no slot", {}),
        (None, {}),
    ]


def test_measures_counts_and_groups(tmp_path, capsys):
    summary = summarise(tmp_path, mixed_problems())
    assert (summary["kind"], summary["problems"], summary["finished"]) == ("summary", 5, 3)
    assert (summary["excluded"], summary["cut_off"]) == ({"no slot": 1, "not run yet": 1}, 1)
    assert summary["not_graded"] == {"the answer was given": 3}
    assert values(summary) == pytest.approx(
        {
            "template_share": (6 / 9 + 6 / 9 + 1 / 2) / 3,
            "words": 20 / 3,
            "vouched": 1,
            "vouched_answers": 1,
            "right": 12 / 14,
            "copied": 1,
            "computed": 4 / 6,
            "copied_original": 1,
            "computed_original": 1,
        }
    )
    computed = summary["measures"]["computed"]
    assert (computed["count"], computed["problems"]) == (6, 3)
    assert computed["interval"][0] < 4 / 6 < computed["interval"][1]
    assert summary["templates"]["groups"] == [
        {"text": "The sum is {1} + {2} = {3}.", "problems": ["p1", "p2"]}
    ]
    assert (summary["chains"]["distinct"], summary["chains"]["groups"][0]["text"]) == (2, "a + b")
    assert "3 of 5 problems labelled, 2 excluded, 1 answer cut off" in capsys.readouterr().out

    table = list(csv.DictReader((tmp_path / "summary.csv").read_text().splitlines()))
    assert float({row["measure"]: row["value"] for row in table}["computed"]) == 4 / 6
    problems = list(csv.DictReader((tmp_path / "problems.csv").read_text().splitlines()))
    assert problems[2]["question"].startswith("'=1+1") and problems[3]["reason"] == "no slot"


def test_thinking_and_reply_stand_apart_and_only_the_reply_is_graded(tmp_path):
    def thought(answer):
        # Problems with one question would count as one.
        prompt = "Double {}" + "!" * len(answer)
        return labelled(prompt, [["4", "6"]], answer, answer_by="model"), {"solution": "8"}

    problems = [thought("<think>[s0 * 2]</think> [s0]"), thought("<think>[s0 * 2]")]
    measures = summarise(tmp_path, problems)["measures"]
    assert (measures["think_words"]["value"], measures["think_words"]["problems"]) == (1, 2)
    assert (measures["reply_template_share"]["value"], measures["reply_words"]["problems"]) == (
        0,
        1,
    )
    assert "think_computed" in measures and "reply_computed" not in measures
    assert measures["final_answer"]["value"] == 0


def test_a_reference_run_is_not_credited_with_the_other_models_answers(tmp_path):
    reference = ReferenceInfo(folder="a", model=model("other"), weights="1")
    problems = [(added(14, answer_by="model"), {"solution": "37"})]
    assert values(summarise(tmp_path / "a", problems))["final_answer"] == 1
    assert "final_answer" not in values(summarise(tmp_path / "b", problems, reference=reference))


def test_the_gap_pairs_each_original_with_its_own_variants(tmp_path):
    rows = [("a", None, 1), ("a1", "a", 1), ("a2", "a", 0), ("b1", "b", 0), ("b", None, 1)]
    rows += [("c", None, 0), ("d1", "d", 1)]
    problems = [
        (written(f"{name}?", f"It is {right}."), {"id": name, "parent": parent, "solution": "1"})
        for name, parent, right in rows
    ]
    summary = summarise(tmp_path, problems, analysis="answers", answers="generate")
    assert values(summary) == pytest.approx(
        {"words": 4, "final_answer": 4 / 7, "originals": 1, "variants": 0.25, "gap": 0.75}
    )
    assert summary["measures"]["gap"]["interval"] == [0.5, 1]
    assert summary["measures"]["final_answer"]["problems"] == 4
    assert (tmp_path / "pages" / "p1.html").is_file()


def test_a_run_with_no_result_still_has_a_report(tmp_path):
    summary = summarise(tmp_path, [("too long", {})])
    assert (summary["measures"], summary["templates"]) == ({}, None)
    assert "too long" in (tmp_path / "report.html").read_text()


def test_a_page_that_cannot_be_drawn_costs_no_other(tmp_path, monkeypatch, capsys):
    draw = problem.html
    monkeypatch.setattr(
        problem,
        "html",
        lambda result, *rest: 1 / 0 if "14" in result.prompt else draw(result, *rest),
    )
    assert summarise(tmp_path, [(added(14), {}), (added(15), {})])["finished"] == 2
    assert [page.name for page in (tmp_path / "pages").iterdir()] == ["p2.html"]
    assert "Line 1 has no page" in capsys.readouterr().err
