"""The gap, from replies that another tool logged."""

import json
import subprocess
import sys

import pytest

import template_lens as tl
from template_lens.runs.reporting.compare import compare_runs
from tests.runs.commands import run, sums, write_data
from tests.runs.made_up_runs import command

GRADE = ["--analysis", "answers", "--answers", "given"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    tl.run(None, sums(4), output=folder / "run", analysis="vary", variants=4, quiet=True)
    assert command("export", folder / "run", "-o", folder / "x.jsonl") == 0
    rows = [json.loads(line) for line in (folder / "x.jsonl").read_text().splitlines()]
    assert len(rows) == 16
    return rows


def solver(row, rows):
    return row["worked"]


def reciter(row, rows):
    return next(own["worked"] for own in rows if own["id"] == (row["parent"] or row["id"]))


def as_rows(rows, model):
    return [row | {"response": model(row, rows)} for row in rows]


def as_a_harness_log(rows, model):
    return [
        {
            "doc_id": at,
            "doc": row,
            "target": row["solution"],
            "arguments": {"gen_args_0": {"arg_0": row["question"], "arg_1": {}}},
            "resps": [[model(row, rows)]],
            "filtered_resps": [model(row, rows)],
        }
        for at, row in enumerate(rows)
    ]


def summary_of(path, rows):
    return tl.run(None, rows, output=path, analysis="answers", answers="given", quiet=True).summary


def row(name, parent, solution, reply):
    fields = {"id": name, "parent": parent, "question": f"What is {name}?", "solution": solution}
    return fields | {"response": f"The answer is {reply}."}


def values(summary):
    keys = ("originals", "variants", "gap", "recited")
    return [summary.measures[key].value if key in summary.measures else None for key in keys]


@pytest.mark.parametrize("logged", [as_rows, as_a_harness_log])
@pytest.mark.parametrize(("model", "expected"), [(solver, [1, 1, 0, 0]), (reciter, [1, 0, 1, 1])])
def test_a_reciter_and_a_solver(exported, tmp_path, capsys, logged, model, expected):
    solutions = {own["id"]: own["solution"] for own in exported}
    rows = [own for own in exported if own["solution"] != solutions.get(own["parent"])]
    data = write_data(tmp_path / "replies.jsonl", logged(rows, model))
    assert run(data, *GRADE, "--output", tmp_path / "run") == 0
    summary = tl.load_run(tmp_path / "run").summary
    assert values(summary) == expected
    assert (summary.model, summary.pairing.originals, summary.not_graded) == (None, 4, {})
    files = [path.read_text() for path in (tmp_path / "run").rglob("*.*")]
    assert not any("SmolLM" in text for text in [*files, *capsys.readouterr()])


def test_no_model_is_loaded_even_if_one_is_named(tmp_path):
    script = (
        "import sys; from template_lens.cli.main import main\n"
        "try: main(sys.argv[1:])\n"
        "finally: assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    data = write_data(tmp_path / "replies.jsonl", sums(1))
    arguments = ["run", data, *GRADE, "--model", "./absent", "--output", tmp_path / "run"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)
    assert tl.load_run(tmp_path / "run").results[0].model is None


def test_what_is_not_paired_is_counted_and_left_out(tmp_path):
    rows = [
        *(row("a-v1", "a", 2, 2), row("a", None, 1, 1), row("a-v2", "a", 3, 1)),
        *(row("b", None, 1, 1), row("b-v1", "b", 2, 5)),
        row("c", None, 1, 0),
        *(row("d-v1", "d", 2, 2), row("d-v2", "d", 3, 3)),
        *(row("e", None, 1, 1) | {"response": None}, row("e-v1", "e", 2, 1)),
    ]
    summary = summary_of(tmp_path, rows)
    assert values(summary) == pytest.approx([1, 0.25, 0.75, 1 / 3])
    assert summary.pairing.model_dump() == {
        "originals": 2,
        "variants": 3,
        "originals_alone": 1,
        "variants_alone": 3,
        "sets": (0.5, 0),
    }


def test_an_empty_reply_is_wrong_and_an_aborted_one_is_not_graded(tmp_path):
    def replied(name, solution, text, reason="stop"):
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": reason}
        return row(name, name[1:] and "a", solution, "") | {"response": {"choices": [choice]}}

    rows = [replied("a", 1, "1"), replied("v1", 2, "2"), replied("v2", 3, "")]
    summary = summary_of(tmp_path, [*rows, replied("v3", 4, "It is", "abort")])
    assert (values(summary), summary.excluded) == ([1, 0.5, 0.5, 0], {"aborted reply": 1})


def test_with_nothing_paired_there_is_no_gap(tmp_path):
    summary = summary_of(tmp_path / "a", [row("a-v1", "a", 2, 2)])
    assert (values(summary), summary.pairing.variants_alone) == ([None] * 4, 1)
    assert summary_of(tmp_path / "b", [row("a", None, 2, 2)]).pairing is None


def test_an_id_that_two_questions_have_pairs_neither(tmp_path):
    rows = [row("a", None, 1, 1), row("a", None, 7, 0) | {"question": "Why?"}, row("v", "a", 2, 1)]
    pairing = summary_of(tmp_path, rows).pairing
    assert (pairing.originals, pairing.originals_alone, pairing.variants_alone) == (0, 2, 1)


def test_a_variant_with_the_originals_solution_cannot_show_reciting(tmp_path):
    rows = [row("a", None, "0.5", "0.5"), row("v1", "a", "1/2", "0.5"), row("v2", "a", "3", "1/2")]
    recited = summary_of(tmp_path, rows).measures["recited"]
    assert (recited.value, recited.count) == (1, 1)


def test_every_reply_to_a_problem_counts(tmp_path):
    rows = [row("a", None, 1, reply) for reply in (1, 1, 1, 0)]
    rows += [row("v", "a", 2, reply) for reply in (2, 1, 0, 0)]
    summary = summary_of(tmp_path, rows)
    assert values(summary) == [0.75, 0.25, 0.5, 0.25]
    assert (summary.pairing.originals, summary.pairing.variants) == (1, 1)


def test_an_original_is_resampled_with_its_variants(tmp_path):
    rows = [row(name, None, 1, 1) for name in "ab"]
    rows += [row(f"a{n}", "a", 2, 2) for n in range(9)] + [
        row(f"b{n}", "b", 2, 1) for n in range(9)
    ]
    measures = summary_of(tmp_path, rows).measures
    assert [measures[key].interval for key in ("variants", "gap", "recited")] == [(0, 1)] * 3
    assert (measures["solved"].interval, measures["solved"].problems) == ((0.1, 1), 2)


def test_the_gaps_of_two_logs_compare(tmp_path):
    for name, reply in (("solver", 2), ("reciter", 1)):
        rows = [[row(id, None, 1, 1), row(f"{id}-v1", id, 2, reply)] for id in "ab"]
        summary_of(tmp_path / name, [*rows[0], *rows[1]])
    measures = compare_runs([tmp_path / "solver", tmp_path / "reciter"]).measures
    assert [measures[key].differences[0].value for key in ("gap", "recited")] == [1, 1]
