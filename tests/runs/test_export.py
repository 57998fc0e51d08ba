import json
import re

import pytest

import template_lens as tl
from template_lens.runs.reporting import export
from template_lens.runs.reporting.formulas import last_shape
from tests.runs.made_up_runs import command


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def exported(folder, *problems, **options):
    """The lines of the data set, and those of the problems that were left out."""
    tl.run(None, problems, output=folder / "run", analysis="vary", quiet=True, **options)
    status = command("export", folder / "run", "--output", folder / "v.jsonl")
    assert (folder / "v.jsonl").exists() == (status == 0)
    return [] if status else read(folder / "v.jsonl"), read(folder / "v.left-out.jsonl")


def added(first, solution=None):
    answer = f"{first} + 23 = {first + 23}"
    slots = {str(first): ["52", "11"], "23": ["17", "12"]}
    return tl.Problem(f"Add {first} and 23.", answer, slots, solution=solution)


def test_originals_and_variants_are_written_and_the_rest_is_listed(tmp_path, capsys):
    unread = tl.Problem("Add 5 and 9.", "5 + 9 + 317 = 331", solution="331")
    no_slot = tl.Problem("Why?", "So.")
    problems = added(14, "37"), added(15, "99"), added(16), unread, no_slot
    rows, left_out = exported(tmp_path, *problems, variants=3)
    name = rows[0]["id"]
    keys = ("id", "parent", "question", "worked", "chain", "solution")
    assert [tuple(map(row.get, keys)) for row in rows] == [
        (name, None, "Add 14 and 23.", "14 + 23 = 37", "14 + 23", "37"),
        (f"{name}-v1", name, "Add 52 and 17.", "52 + 17 = 69", "52 + 17", "69"),
        (f"{name}-v2", name, "Add 11 and 12.", "11 + 12 = 23", "11 + 12", "23"),
    ]
    assert rows[1]["substitutions"][0] == {"slot": "14", "from": "14", "to": "52"}
    assert [(own["question"], own["reason"].partition(":")[0]) for own in left_out] == [
        ("Add 15 and 23.", export.UNSOLVED),
        ("Add 16 and 23.", export.NO_SOLUTION),
        ("Add 5 and 9.", export.IN_DOUBT),
        ("Why?", export.NOT_RUN),
    ]
    assert left_out[2]["detail"].endswith("317")
    report = capsys.readouterr().out
    assert "Exported 2 of 10 variants" in report and report.count("2 left out") == 4
    assert "larger than the original's in 50.0%, and smaller in 50.0%" in report

    assert command("export", tmp_path / "run") == 0
    assert capsys.readouterr().out == (tmp_path / "v.jsonl").read_text()


def test_a_repeated_variant_and_a_cut_off_answer_are_left_out(tmp_path, capsys):
    long = tl.Problem("Add 5 and 9.", "5 + 9 = 14, so it is 14 in all.", solution="14")
    rows, left_out = exported(tmp_path, added(14, "37"), long, variants=5, max_words=6)
    assert len(rows) == 3 and left_out[0]["reason"] == export.CUT_OFF
    assert f"2 left out: {export.REPEATED}" in capsys.readouterr().out


def test_export_refuses_what_it_cannot_do(tmp_path, capsys):
    assert exported(tmp_path, added(14))[0] == []
    assert export.NO_SOLUTION in capsys.readouterr().err
    assert command("export", tmp_path / "run", "-o", tmp_path / "run" / "problems.jsonl") == 2
    assert command("export", tmp_path) == 2


@pytest.mark.parametrize(
    ("prompt", "answer", "slots", "solution", "expected"),
    [
        (
            "Buy 4 at $3, from $20.",
            "4 * 3 = 12, so 20 - 12 = 8 are left.\n#### 8",
            {"4": ["6"], "3": ["9"], "20": ["70"]},
            "$8",
            ("16", "70 - 6 * 9"),
        ),
        ("Eggs in five dozen?", "5 * 12 = 60", {"five": ["nine"]}, "60", ("108", "9 * 12")),
        ("Take 40 of 30 each.", "40 * 30 = 1,200", {"40": ["50"]}, "1200", ("1500", "50 * 30")),
        (
            "Scale 0.0003 by 0.004.",
            "0.0003 * 0.004 = 0.0000012",
            {"0.0003": ["0.0007"]},
            "0.0000012",
            ("0.0000028", "0.0007 * 0.004"),
        ),
        (
            "Sie kauft 4 Hefte für je 2,50 €.",
            "4 · 2,50 = 10,00 €.",
            {"4": ["3"], "2,50": ["1,25"]},
            "10",
            ("3.75", "3 * 1.25"),
        ),
        (
            "Solve 3x + 5 = 26.",
            "3x = 26 - 5 = 21, so x = 21 / 3 = 7.",
            {"3": ["4"], "5": ["9"], "26": ["41"]},
            "7",
            ("8", "(41 - 9) / 4"),
        ),
        (
            "Expand $(y + 6)(y + 9)$.",
            r"$(y + 6)(y + 9) = \boxed{y^2 + 15y + 54}$",
            {"6": ["4"], "9": ["13"]},
            "y^2+15y+54",
            ("y^2 + 17y + 52", ""),
        ),
        (
            "Take 40 * 3. A) 120 B) 150",
            "40 * 3 = 120. The answer is A.",
            {"3": ["7"]},
            "A",
            ("A", ""),
        ),
        ("Hana has 14 and buys 23.", "Hana has 14 + 23 = 37.", {"Hana": ["Mia"]}, "37", ("37", "")),
        (
            "Join the last letters of the words: apple, pink.",
            'The last letters are e and k. The answer is "ek".',
            {"apple": ["lemon"], "pink": ["blue"]},
            "ek",
            ("ne", "join(last('lemon'), last('blue'))"),
        ),
    ],
)
def test_the_solution_follows_the_answer(tmp_path, prompt, answer, slots, solution, expected):
    (_, row), _ = exported(tmp_path, tl.Problem(prompt, answer, slots, "", solution), variants=2)
    assert (row["solution"], row["chain"]) == expected


def test_a_run_exports_past_a_damaged_file(tmp_path, capsys):
    problems = [
        tl.Problem(f"Hana has {n} pens and buys 23.", f"{n} + 23 = {n + 23}", solution=str(n + 23))
        for n in (14, 15)
    ]
    tl.run(None, problems, output=tmp_path / "run", analysis="vary", quiet=True)
    damaged = min((tmp_path / "run" / "results").iterdir())
    damaged.write_text("")
    assert command("export", tmp_path / "run") == 0
    out, err = capsys.readouterr()
    rows = [json.loads(line) for line in out.splitlines()]
    assert len(rows) == 8
    for row in rows:
        assert sum(map(int, re.findall(r"\d+", row["question"]))) == int(row["solution"])
    assert damaged.name in err and f"7 left out: {export.DAMAGED}" in err


def test_an_exported_file_runs_as_originals_with_their_variants(tmp_path, model_folder):
    exported(tmp_path, added(14, "37"), added(15, "38"), variants=3)
    options = ("--analysis", "answers", "--model", model_folder, "--max-new-tokens", 3)
    assert command("run", tmp_path / "v.jsonl", *options, "--output", tmp_path / "b") == 0
    measures = json.loads((tmp_path / "b" / "summary.json").read_text())["measures"]
    assert (measures["gap"]["problems"], measures["final_answer"]["count"]) == (2, 6)
    assert command("export", tmp_path / "b") == 2


@pytest.mark.parametrize(("source", "recited"), [("parent", 1), ("id", 0)])
def test_a_reciter_of_the_originals_is_told_from_a_solver(tmp_path, source, recited):
    rows, _ = exported(tmp_path, added(14, "37"), added(15, "38"), variants=3)
    solutions = {row["id"]: row["solution"] for row in rows}
    log = tmp_path / "log.jsonl"
    replies = (f"The answer is {solutions[row[source] or row['id']]}." for row in rows)
    lines = (row | {"response": reply} for row, reply in zip(rows, replies, strict=True))
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    options = ("--analysis", "answers", "--answers", "given", "--output", tmp_path / "b")
    assert command("run", log, *options) == 0
    measures = json.loads((tmp_path / "b" / "summary.json").read_text())["measures"]
    assert measures["recited"]["value"] == measures["gap"]["value"] == recited


def test_formulas_are_grouped_whatever_the_order_of_a_sum_or_product():
    answers = ("(4 + 3) * 20 = 140", "20 + 3 = 23, and 4 * 23 = 92", "4 + 3 * 20 = 64")
    results = (tl.vary(tl.Problem("Use 4, 3 and 20.", answer)) for answer in answers)
    assert list(map(last_shape, results)) == ["(a + b) * c", "(a + b) * c", "a * b + c"]
