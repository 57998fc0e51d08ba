"""Evaluation logs, API responses, and files that other programs have spoiled."""

import gzip
import json
import struct
import zipfile
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from template_lens.cli.problem_file import read_problem
from template_lens.errors import TemplateLensError
from template_lens.runs.data import inspect_logs, rows
from template_lens.runs.data.layout import Columns
from template_lens.runs.data.problems import open_data
from template_lens.text.grading.grade import is_solved
from tests.runs.commands import write_data

FILES = Path(__file__).parent / "files"
LOGS = Path(__file__).parent / "logs"
SHELLS = "Noor has 14 shells and finds 23 more. How many shells does she have?"
SUM = "Noor has 14 + 23 = 37 shells."
THOUGHT = "She starts with 14 and adds 23, so 37."
BLOCK = f"<think>\n{THOUGHT}\n</think>\n\n"
WHOLE_PROMPT = Columns(question=("arguments.gen_args_0.arg_0",))


def entries(path, columns=None):
    return list(open_data(path, columns).entries())


def parts(path, columns=None):
    return [(entry.prompt, entry.answer, entry.solution) for entry in entries(path, columns)]


@pytest.fixture
def save(tmp_path):
    return lambda *records, name="data.jsonl": write_data(tmp_path / name, records)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("api-reasoning_content.jsonl", [(SHELLS, BLOCK + "She has 37 shells.", None)]),
        ("chat-reasoning.jsonl", [(SHELLS, BLOCK + "37 shells.", None)]),
        ("chat-thinking.jsonl", [(SHELLS, BLOCK + "37 shells.", None)]),
        ("chat-thinking-block.jsonl", [(SHELLS, BLOCK + SUM, None)]),
        ("inspect.json", [(SHELLS, SUM, "37")]),
        ("inspect-reasoning.json", [(SHELLS, BLOCK + SUM, "37")]),
        ("harness-mc.jsonl", [(SHELLS, None, "37")]),
        (
            "harness-generative-mc.jsonl",
            [(f"{SHELLS}\nA. 9\nB. 37\nC. 40\nD. 12", f"{SUM} The answer is (B).", "B")],
        ),
        (
            "harness-repeats.jsonl",
            [
                (SHELLS, said, "37")
                for said in (SUM, "She has 14 + 23 = 38.", "It is 23 + 14 = 37.")
            ],
        ),
        (
            "math-boxed-only.jsonl",
            [(SHELLS, "She has $14+23=\\boxed{37}$ shells in all now.", "37")],
        ),
    ],
)
def test_sample_files(name, expected):
    assert parts(FILES / name) == expected


@pytest.mark.parametrize(
    ("name", "seam"),
    [("harness-whole-chat.jsonl", "assistant\nNoor"), ("harness-whole-prompt.jsonl", ": Noor has")],
)
def test_a_whole_prompt_runs_into_its_answer(name, seam):
    [(prompt, answer, _)] = parts(FILES / name, WHOLE_PROMPT)
    assert seam in prompt[-10:] + answer


@pytest.mark.parametrize(
    ("prompt", "column"), [(f"Q: {SHELLS}\nA:", "response"), (f"{SHELLS}\n", "completion")]
)
def test_so_does_a_prompt_that_ends_on_a_cue_or_is_completed(save, prompt, column):
    assert parts(save({"prompt": prompt, column: f" {SUM}\n"})) == [(prompt, f" {SUM}", None)]


def grades(path):
    return [is_solved(entry.answer, entry.solution, entry.prompt) for entry in entries(path)]


@pytest.mark.parametrize(
    "name",
    [
        "gold-beside-reply.jsonl",
        "gold-beside-batch-result.jsonl",
        "gts-column.jsonl",
        "opencompass.json",
        "opencompass-chat.json",
    ],
)
def test_the_replies_are_graded_and_not_the_gold_answers(name):
    assert [entry.solution for entry in entries(FILES / name)] == ["37", "72"]
    assert grades(FILES / name) == [True, False]


def test_opencompass_with_a_cue_and_among_its_scores(save):
    turns = [{"role": "HUMAN", "prompt": SHELLS}, {"role": "BOT", "prompt": "Answer:"}]
    predicted = {"0": {"origin_prompt": turns, "prediction": "38", "gold": "37"}}
    assert parts(save(predicted, name="gsm8k.json")) == [(SHELLS, "38", "37")]
    detail = {"prompt": turns, "origin_prediction": SUM, "predictions": "37", "references": "38"}
    scored = {"accuracy": 0, "details": {"type": "GEN", "0": detail}}
    assert parts(save(scored, name="gsm8k.json")) == [(SHELLS, SUM, "38")]


def test_rows_by_number_are_all_read_under_any_column(save):
    data = save({"0": {"frage": "A 1?"}, "1": {"frage": "B 2?"}}, name="data.json")
    assert [entry.prompt for entry in entries(data, Columns(("frage",)))] == ["A 1?", "B 2?"]


def test_a_solution_under_correct_and_none_from_a_placeholder(save):
    assert [entry.solution for entry in entries(FILES / "correct-column.jsonl")] == ["B", "C"]
    read = entries(FILES / "placeholder-solutions.jsonl")
    assert [entry.solution for entry in read] == ["37", "72", "37", "72"]
    assert entries(save({"question": SHELLS, "answer": "proof"}))[0].solution is None


@pytest.mark.parametrize(
    ("name", "text"),
    [("cp1250.csv", "Paweł ma 14 jabłek"), ("cp1251.toml", "У Маши 14 яблок")],
)
def test_sample_files_in_other_encodings(name, text):
    read = read_problem(FILES / name) if name.endswith("toml") else entries(FILES / name)[0]
    assert read.prompt.startswith(text)


def test_the_order_of_a_logs_keys_does_not_matter(save):
    row = json.loads((LOGS / "harness-letters.jsonl").read_text().splitlines()[1])
    row["arguments"] = dict(reversed(row["arguments"].items()))
    assert entries(save(row))[0].solution == "A"


def test_a_log_has_no_decimal_commas(save):
    log = [
        {"doc": {"question": SHELLS}, "resps": [[SUM]], "target": t} for t in ("1,2", "1,250", "5")
    ]
    assert [entry.solution for entry in entries(save(*log))] == ["1,2", "1250", "5"]


def test_the_harness_makes_a_list_of_an_interval():
    [entry] = entries(LOGS / "harness-interval.jsonl")
    assert entry.solution == "[2,5]"
    graded = [is_solved(rf"\boxed{{{value}}}", entry.solution, "") for value in ("[2, 5]", "2")]
    assert graded == [True, False]


def test_inspects_choice_wants_every_letter():
    assert [entry.solution for entry in entries(LOGS / "inspect-choice.eval")] == ["A, B"] * 2
    assert grades(LOGS / "inspect-choice.eval") == [False, True]


def test_the_question_of_inspects_agent_is_the_samples_input():
    [entry] = entries(LOGS / "inspect-react.eval")
    assert (entry.prompt, entry.prefix) == (SHELLS, "")
    assert entry.answer.startswith(SUM)
    assert grades(LOGS / "inspect-react.eval") == [True]


@pytest.mark.parametrize("reason", ["abort", "error", "content_filter"])
def test_an_aborted_reply_is_not_graded(save, reason):
    choices = [{"message": message(), "finish_reason": stop} for stop in (reason, "stop")]
    aborted, whole = entries(save({"question": SHELLS, "parent": "a", "choices": choices}))
    assert (aborted.fault.reason, aborted.parent, whole.answer) == ("aborted reply", "a", SUM)


def test_a_whole_prompt_may_be_a_conversation(save):
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": SHELLS}]
    arguments = {"gen_args_0": {"arg_0": [json.dumps(turns)]}}
    [entry] = entries(save({"doc": {"q": 1}, "arguments": arguments, "resps": [[SUM]]}))
    assert (entry.system, entry.prompt, entry.answer) == ("Be brief.", SHELLS, SUM)


def message(**fields):
    return {"role": "assistant", "content": SUM} | fields


@pytest.mark.parametrize(
    "row",
    [
        {"response": SUM, "reasoning_content": THOUGHT},
        {"completion": SUM, "thinking": THOUGHT},
        {"message": message(thinking=THOUGHT)},
        {"choices": [{"message": message(reasoning=THOUGHT)}]},
        {"response": {"body": {"choices": [{"message": message(reasoning=THOUGHT)}]}}},
        {"response": message(reasoning_details=[{"type": "reasoning.text", "text": THOUGHT}])},
        {"response": json.dumps(message(reasoning=THOUGHT))},
        {
            "response": [
                {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]},
                {"type": "redacted_thinking", "data": "EmwKAhgB"},
                {"type": "text", "text": SUM},
            ]
        },
        {
            "response": {
                "reasoning": {"effort": "high"},
                "text": {"format": {"type": "text"}},
                "output": [
                    {"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}]},
                    message(type="message", content=[{"type": "output_text", "text": SUM}]),
                ],
            }
        },
        {
            "candidates": [
                {"content": {"parts": [{"text": THOUGHT, "thought": True}, {"text": SUM}]}}
            ]
        },
    ],
)
def test_logged_reasoning_becomes_a_thinking_block(save, row):
    assert parts(save({"question": SHELLS} | row)) == [(SHELLS, BLOCK + SUM, None)]


def test_a_list_of_steps_is_one_answer(save):
    row = {"question": SHELLS, "rationale": [THOUGHT, SUM]}
    assert parts(save(row)) == [(SHELLS, f"{THOUGHT}\n{SUM}", None)]


def test_reasoning_is_read_beside_a_named_column_and_a_bare_reply(save):
    named = Columns(answer="out.message.content")
    row = {"question": SHELLS, "out": {"message": message(reasoning=THOUGHT)}}
    assert entries(save(row), named)[0].answer == BLOCK + SUM
    row = {"question": SHELLS, "reasoning": THOUGHT, "response": "37"}
    assert parts(save(row)) == [(SHELLS, BLOCK + "37", None)]


def test_a_setting_or_cipher_text_is_no_reasoning(save):
    hidden = {"type": "reasoning", "reasoning": "gAAAAAB", "redacted": True}
    rows = [{"response": SUM, "reasoning": "high"}, {"response": message(content=[hidden, SUM])}]
    for row in rows:
        assert entries(save({"question": SHELLS} | row))[0].answer == SUM


def test_thinking_that_was_cut_off_stays_open_and_is_not_graded(save):
    choice = {"message": message(content=None, reasoning=THOUGHT), "finish_reason": "length"}
    [entry] = entries(save({"question": SHELLS, "response": {"choices": [choice]}}))
    assert (entry.answer, entry.cut_off) == (f"<think>\n{THOUGHT}", True)
    assert not is_solved(entry.answer, "37", SHELLS)


@pytest.mark.parametrize(
    "row",
    [
        {"generations": [SUM, THOUGHT]},
        {"choices": [{"message": message()}, {"message": message(content=THOUGHT)}]},
    ],
)
def test_each_of_several_answers_is_a_problem(save, row):
    read = entries(save({"question": SHELLS} | row))
    assert [(e.prompt, e.answer, e.epoch) for e in read] == [(SHELLS, SUM, 1), (SHELLS, THOUGHT, 2)]
    assert len({entry.name for entry in read}) == 2


@pytest.mark.parametrize(
    ("row", "solution"),
    [
        ({"choices": ["9", "37"], "answer": 1}, "37"),
        ({"choices": ["9", "37"], "answer": "1"}, "37"),
        ({"choices": ["9", "37"], "answer": 1.0}, "37"),
        ({"choices": ["9", "37"], "answer": 2}, "37"),
        ({"choices": ["9", "37"], "answer": 37}, "37"),
        ({"options": ["A)9", "B)37"], "answer": "B"}, "B"),
        ({"options": {"A": 9, "B": 37}, "answer": "B"}, "B"),
        ({"choices": {"text": ["9", "37"], "label": ["A", "B"]}, "answerKey": "B"}, "B"),
    ],
)
def test_options_join_the_question_and_an_index_means_one(save, row, solution):
    assert parts(save({"question": SHELLS} | row)) == [(f"{SHELLS}\nA. 9\nB. 37", None, solution)]


@pytest.mark.parametrize(
    ("question", "row"),
    [
        (SHELLS, {"options": {"temperature": 0, "seed": 1}}),
        (SHELLS, {"a": 1, "b": 2, "c": 3, "d": 4}),
        (f"{SHELLS} (A) 9 (B) 37", {"choices": ["9", "37"]}),
    ],
)
def test_other_columns_are_no_options(save, question, row):
    assert entries(save({"question": question} | row))[0].prompt == question


def test_a_row_with_no_label_does_not_hide_that_the_others_are_indices(save):
    rows = [{"question": SHELLS, "choices": ["9", "37"], "label": n} for n in (-1, *[0, 1] * 5)]
    assert [entry.solution for entry in entries(save(*rows))][:3] == [None, "9", "37"]


@pytest.mark.parametrize(("answer", "solution"), [(1, "2"), ("1", "1")])
def test_the_harness_tells_an_index_from_a_small_number(save, answer, solution):
    doc = {"question": SHELLS, "choices": ["1", "2"], "answer": answer}
    resps = [[["-1", "False"]], [["-2", "False"]]]
    assert entries(save({"doc": doc, "target": "1", "resps": resps}))[0].solution == solution


def test_any_of_several_targets_is_right(save):
    [entry] = entries(FILES / "harness-list-target.jsonl")
    assert is_solved("The answer is Paris.", entry.solution, entry.prompt)
    for row in ({"answers": {"text": ["Lutetia", "Paris"]}}, {"answer": ["Lutetia", "Paris"]}):
        [entry] = entries(save({"question": "Where is the Louvre?"} | row))
        graded = [is_solved(f"The answer is {c}.", entry.solution, "") for c in ("Paris", "Rome")]
        assert graded == [True, False]


def test_a_list_that_is_the_answer_stays_one(save):
    [entry] = entries(save({"question": "Which roots?", "solution": [2, 3]}))
    assert entry.fault.reason == "not text"
    row = {"doc": {"question": "Sort b, a.", "sorted": "['a', 'b']"}, "resps": [[SUM]]}
    assert entries(save(row | {"target": "['a', 'b']"}))[0].solution == "['a', 'b']"


@pytest.mark.parametrize(
    ("row", "solution"),
    [
        ({"solution": "Take half of it to get $\\boxed{\\frac{1}{2}}$ here."}, "\\frac{1}{2}"),
        ({"solution": "The set that we want is $\\boxed{\\{1, 2\\}}$."}, "\\{1, 2\\}"),
        ({"response": "I make it \\boxed{9}.", "solution": "Add them to get $\\boxed 8$."}, "8"),
        ({"answer": "\\boxed{8}"}, "8"),
        ({"response": "I make it all come to \\boxed{9}."}, None),
        ({"output": "I make it all come to \\boxed{9}."}, None),
    ],
)
def test_only_the_data_sets_own_box_holds_the_solution(save, row, solution):
    assert entries(save({"problem": SHELLS} | row))[0].solution == solution


def test_decimal_commas_in_any_table(save):
    assert [entry.solution for entry in entries(FILES / "decimal-comma.tsv")] == [
        "7.5",
        "5",
        "1.125",
    ]
    quoted = save("question,solution", 'A 5?,"7,5"', 'B 5?,"1,125"', name="data.csv")
    assert [entry.solution for entry in entries(quoted)] == ["7.5", "1.125"]
    pairs = save(*({"question": "Roots?", "answer": text} for text in ("1,2", "\\sqrt{2}")))
    assert entries(pairs)[0].solution == "1,2"


@pytest.mark.parametrize("date", ["4-Mar", "Mar-04", "04. Mrz", "3/4/2026", "2026-03-04 00:00:00"])
def test_a_fraction_that_became_a_date_is_named_and_left_out(save, capsys, date):
    data = save("question,solution", f"1/4 + 1/2?,{date}", "2 + 3?,5", name="data.csv")
    assert [entry.solution for entry in entries(data)] == [None, "5"]
    assert f"Line 2: The solution {date!r} is left out: a spreadsheet" in capsys.readouterr().err


def test_dates_are_solutions_where_dates_are_asked_for(save):
    assert entries(save({"question": "When?", "answer": "03/04/2026"}))[0].solution == "03/04/2026"


def test_latex_that_lost_a_backslash_is_named(save, capsys):
    read_problem(FILES / "latex-escapes.toml")
    assert "\\times was read as a tab" in capsys.readouterr().err
    entries(save({"question": SHELLS, "solution": "\frac{1}{2}"}))
    assert "\\frac was read as a form feed" in capsys.readouterr().err
    entries(save({"question": "Name\ttimes\nAl\t3\nequal?"}))
    assert capsys.readouterr().err == ""
    with pytest.raises(TemplateLensError, match="Double each backslash"):
        read_problem(save('prompt = "What is \\sqrt{4}?"', name="problem.toml"))


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json"])
def test_what_inspect_writes(name):
    read = entries(LOGS / name)
    assert [(e.id, e.epoch) for e in read] == [("2", 1), ("10", 1), ("2", 2), ("10", 2)]
    assert len({entry.name for entry in read}) == 4
    shells, pears = read[:2]
    assert (shells.system, shells.prompt, shells.solution) == ("Be brief.", SHELLS, "37")
    assert shells.answer.startswith(f"<think>\n{THOUGHT}")
    assert shells.answer.endswith(f"</think>\n\n{SUM}")
    assert (shells.cut_off, pears.cut_off) == (False, True)
    assert json.loads(pears.solution) == ["12", "a dozen"]


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("repeats", 4, (SHELLS, "lol", "37")),
        ("aliases", 2, (SHELLS, "lol", '["37", "37 in all"]')),
        ("choices", 2, (SHELLS, None, "37")),
        ("letters", 2, (f"{SHELLS}\nA. 9\nB. 37\nC. 40", None, "B")),
    ],
)
def test_what_the_harness_writes(name, count, first):
    read = parts(LOGS / f"harness-{name}.jsonl")
    assert (len(read), read[0]) == (count, first)


def sample(number=1, **changes):
    turns = [{"role": "user", "content": SHELLS}, message()]
    return {"id": number, "epoch": 1, "input": SHELLS, "target": "37", "messages": turns} | changes


@pytest.fixture
def archive(tmp_path):
    def archive(*samples, header="header.json", version=2, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "log.eval", "w", method) as log:
            log.writestr(header, json.dumps({"version": version}))
            for number, content in enumerate(samples, 1):
                text = content if isinstance(content, str) else json.dumps(content)
                log.writestr(f"samples/{number}_epoch_1.json", text)
        return tmp_path / "log.eval"

    return archive


def test_attachments_are_resolved_and_bad_samples_spoil_only_themselves(archive):
    turns = [{"role": "user", "content": "attachment://a1"}, message(content="attachment://b2")]
    read = entries(
        archive(
            sample(messages=turns, attachments={"a1": SHELLS, "b2": SUM}),
            sample(messages=[], output={"choices": [{"message": message()}]}),
            sample(messages=turns),
            '{"id": 4, "ep',
            sample(messages=5),
            sample(messages=[], error={"message": "Rate limit"}),
        )
    )
    assert [(entry.prompt, entry.answer) for entry in read[:2]] == [(SHELLS, SUM)] * 2
    assert [entry.fault.reason for entry in read[2:5]] == ["broken line"] * 3
    assert read[5].fault.reason == "aborted reply"
    assert "Rate limit" in read[5].fault.message


def test_an_attachment_cannot_be_multiplied_without_limit(archive):
    turns = [{"role": "user", "content": "attachment://a"}] * 1000
    entry, _ = entries(archive(sample(messages=turns, attachments={"a": "a" * 100_000}), sample()))
    assert entry.fault.reason == "row too large"


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize(
    "name",
    [
        "inspect-reasoning.json",
        "api-reasoning_content.jsonl",
        "harness-mc.jsonl",
        "harness-generative-mc.jsonl",
    ],
)
def test_a_log_with_any_one_value_replaced_is_read_or_refused(save, name):
    text = (FILES / name).read_text()
    for *way, last in list(places(json.loads(text)))[1:]:
        for other in (None, 5, "\ud800", [], [None, {}], {"content": {"type": []}}):
            log = json.loads(text)
            reduce(getitem, way, log)[last] = other
            with suppress(TemplateLensError):
                read = entries(save(log, name=name))
                assert all(bool(e.prompt) != bool(e.fault) and e.model_dump_json() for e in read)


def test_an_unfinished_log_is_read_with_a_note(archive):
    data = open_data(archive(sample(), header="_journal/start.json"))
    assert "may lack samples" in data.notes()[1]
    assert len(list(data.entries())) == 1


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json"])
@pytest.mark.parametrize("share", [0.001, 0.3, 0.71, 0.999])
def test_a_log_that_is_cut_off_is_refused(tmp_path, name, share):
    whole = (LOGS / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(TemplateLensError, match="is cut off"):
        entries(tmp_path / name)


def test_other_logs_that_cannot_be_read(archive, save, tmp_path):
    for make, cause in [
        (lambda: archive(sample(), version=3), "unknown version 3"),
        (lambda: save({"version": 99, "eval": {}}, name="log.json"), "unknown version 99"),
        (lambda: archive(), "has no samples"),
        (lambda: archive(sample(), header="other.json"), "no header.json"),
        (lambda: archive(sample(), method=zipfile.ZIP_BZIP2), "neither Deflate nor Zstandard"),
        (lambda: save("text", name="log.eval"), "not a zip archive"),
        (lambda: save({"results": {}, "configs": {}}, name="results.json"), "--log_samples"),
        (lambda: tmp_path, "a folder of logs"),
    ]:
        with pytest.raises(TemplateLensError, match=cause):
            entries(make())


def test_a_log_that_unpacks_to_a_huge_size_is_refused(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "FREELY_UNPACKED_BYTES", 1_000_000)
    (tmp_path / "log.jsonl.gz").write_bytes(gzip.compress(b"\n" * 5_000_000))
    for path in (archive(*[" " * 900_000] * 5), tmp_path / "log.jsonl.gz"):
        with pytest.raises(TemplateLensError, match="unpacks to a huge size"):
            entries(path)


def test_a_sample_over_the_limit_is_not_unpacked(archive, monkeypatch):
    monkeypatch.setattr(inspect_logs, "_MAX_SAMPLE_BYTES", 1000)
    first, second = entries(archive(sample(events="e" * 1000), sample()))
    assert (first.fault.reason, second.answer) == ("row too large", SUM)


@pytest.mark.parametrize("zstandard", [True, False])
def test_a_sample_that_is_larger_than_it_claims_is_broken(archive, tmp_path, zstandard):
    content = bytearray(
        (LOGS / "inspect.eval" if zstandard else archive(*[sample()] * 2)).read_bytes()
    )
    # In the directory at the end, a member's size stands 22 bytes before its name.
    struct.pack_into("<I", content, content.rindex(b"samples/2_epoch_1.json") - 22, 100)
    (tmp_path / "lying.eval").write_bytes(content)
    faults = [entry.fault.reason for entry in entries(tmp_path / "lying.eval") if entry.fault]
    assert faults == ["broken line"]
