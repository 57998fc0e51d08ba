import csv
import gzip
import io
import json
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.cli.problem_file import read_problem
from template_lens.errors import TemplateLensError
from template_lens.runs.data import rows, solutions
from template_lens.runs.data.layout import Columns
from template_lens.runs.data.problems import open_data
from template_lens.text.problem import Problem

PUBLISHED = Path(__file__).parents[3] / "shared" / "data"
ROWS = [
    {
        "id": "1",
        "question": 'Zoë has 3 "red" pens, and buys 4; how many now?',
        "answer": "Zoë has 3 + 4 = 7 pens.\nSo 7.",
        "solution": "7",
    },
    {
        "id": "2",
        "question": "Bo pays €2.50 for each of 3 pies. How much?",
        "answer": "Bo pays 3 * 2.50 = 7.50.",
        "solution": "7.5",
    },
]
EXPECTED = [tuple(row.values()) for row in ROWS]


def table(separator=",", header=None, **options):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([header or ROWS[0], *(row.values() for row in ROWS)])
    return out.getvalue()


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def parts(entries):
    return [(entry.id, entry.prompt, entry.answer, entry.solution) for entry in entries]


def faults(entries):
    return [(entry.line, entry.fault.reason) for entry in entries if entry.fault]


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.jsonl"):
        if isinstance(content, list):
            content = lines(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


@pytest.fixture
def read(save):
    def read(content, name="data.jsonl", **columns):
        return list(open_data(save(content, name), Columns(**columns)).entries())

    return read


SAME = {
    "plain.csv": table(),
    "UPPER.CSV": table(header=[" ID", "Question ", "ANSWER", "Solution"]),
    "semicolons.csv": table(";"),
    "decimal-comma.csv": table(";").replace(";7.5\n", ";7,5\n"),
    "tabs.tsv": table("\t"),
    "spreadsheet.txt": table("\t"),
    "quoted.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title.csv": 'Problems\n"Exported, today",,,\n\n' + table(),
    "sep.csv": "sep=;\n" + table(";"),
    "empty-rows.csv": table().replace("\n2,", "\n,,,\n \n\n2,") + ",,,\n\n",
    "joined.csv": table().replace("\n2,", "\n\ufeffid,question,answer,solution\n2,"),
    "fenced.csv": f"```csv\n{table()}```\n",
    "plain.jsonl": lines(ROWS),
    "lines.json": lines(ROWS),
    "array.jsonl": json.dumps(ROWS),
    "comment.jsonl": "// exported\n\n" + lines(ROWS),
    "indented.json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"version": 1, "tags": ["a"], "data": ROWS}, indent=1),
    "by-id.json": json.dumps({row["id"]: row for row in ROWS}),
    "by-column.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "pandas.json": json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]}),
    "objects.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "numbers.jsonl": lines([ROWS[0] | {"id": 1.0, "solution": 7.0}, ROWS[1] | {"solution": [7.5]}]),
    "pasted.jsonl": lines(ROWS).replace("ë", "e\u0308").replace("Bo pays", "Bo\xa0pays"),
}


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_problems(read, name):
    entries = read(SAME[name], name)
    assert parts(entries) == EXPECTED
    assert [entry.name for entry in entries] == [entry.name for entry in read(ROWS)]


@pytest.mark.parametrize("name", ["semicolons.csv", "plain.jsonl", "indented.json"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(read, name, ending, encoding):
    assert parts(read(SAME[name].replace("\n", ending).encode(encoding), name)) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "question"),
    [
        ("cp1250", "Paweł ma 14 jabłek i dostaje jeszcze 23. Ile jabłek ma teraz?"),
        ("cp1251", "У Маши 14 яблок, и она получает ещё 23. Сколько яблок у неё теперь?"),
        ("cp1252", "What is 12 × 3 ÷ 4, in £?"),
        ("cp1254", "Ayşe'nin 14 elması var ve 23 tane daha alıyor. Şimdi kaç elması var?"),
        ("gbk", "小明有14个苹果，又得到23个。他现在有多少个苹果？"),
        ("utf-8", "A model wrote \ufffd\ufffd and \x1b here, 3 times?"),
    ],
)
def test_text_is_read_as_typed_by_run_and_by_file(read, save, encoding, question):
    [entry] = read(f"id;question\n1;{question}\n".encode(encoding), "data.csv")
    text = json.dumps({"prompt": question}, ensure_ascii=False)
    problem = read_problem(Path(save(text.encode(encoding), "problem.json")))
    assert entry.prompt == problem.prompt == question


def test_gzip(read):
    packed = gzip.compress(lines(ROWS).encode())
    assert parts(read(packed, "data.jsonl.gz")) == EXPECTED
    with pytest.raises(TemplateLensError, match="Cannot read"):
        read(packed[:-20], "data.jsonl.gz")


def test_plain_text_has_a_question_on_each_line(read):
    entries = read('Tom has 3, Ann 4. Sum? \n\nProblem\n"Go," said Al 5 times.', "data.txt")
    assert [(entry.line, entry.prompt) for entry in entries] == [
        (1, "Tom has 3, Ann 4. Sum?"),
        (3, "Problem"),
        (4, '"Go," said Al 5 times.'),
    ]


def test_commas_are_text_in_a_table_of_one_column(read):
    entries = read('question\nTom has 3, Ann 4.\n"Al has 5, Bo 6."\n', "data.csv")
    assert [entry.prompt for entry in entries] == ["Tom has 3, Ann 4.", "Al has 5, Bo 6."]


def test_quotes_are_text_in_an_unquoted_tsv(read):
    [entry] = read('question\tid\n"Go," said Al 5 times.\t1\n', "data.tsv")
    assert entry.prompt == '"Go," said Al 5 times.'


def test_lines_are_those_of_the_file(read, save):
    assert "line 4 as the header" in open_data(save(SAME["title.csv"], "data.csv")).notes()[0]
    assert [entry.line for entry in read(SAME["title.csv"], "data.csv")] == [5, 7]
    assert [entry.line for entry in read(SAME["indented.json"], "data.json")] == [2, 8]


def test_gsm8k_notes_go_and_the_last_line_is_the_solution(read):
    answer = "He has 600*2 = $<<600*2=1200>>1,200.\nShift x << 2 >> y.\n#### 1,200"
    [entry] = read([{"question": "Twice 600?", "answer": answer}])
    assert (entry.answer, entry.solution) == ("He has 600*2 = $1,200.\nShift x << 2 >> y.", "1200")


@pytest.mark.parametrize(
    ("row", "answer", "solution"),
    [
        ({"answer": 18}, None, "18"),
        ({"answer": 0}, None, "0"),
        ({"answer": "$18.50"}, None, "$18.50"),
        ({"answer": "18 apples"}, None, "18 apples"),
        ({"answer": "#### 18"}, None, "18"),
        ({"answer": "The answer is 18."}, None, "18"),
        ({"answer": "New York"}, None, "New York"),
        ({"answer": "\\frac{1}{2}"}, None, "\\frac{1}{2}"),
        ({"answer": "0110"}, None, "0110"),
        ({"answer": "50 / 7 ≈ 7.14 meters.", "solution": 7.14}, "50 / 7 ≈ 7.14 meters.", "7.14"),
        ({"answer": "9+9=18"}, "9+9=18", None),
        ({"answer": "Tom has 18."}, "Tom has 18.", None),
        ({"solution": "Add them to get 18.", "answer": "18"}, "Add them to get 18.", "18"),
        ({"response": "I make it 17.", "answer": "It is 9 + 9.\n#### 18"}, "I make it 17.", "18"),
        ({"response": "I make it 17.\n#### 17", "target": "18"}, "I make it 17.\n#### 17", "18"),
        ({"response": "I make it 17.\n#### 17"}, "I make it 17.\n#### 17", None),
        ({"reply": "17", "worked": "It is 9 + 9 = 18.", "solution": 18}, "17", "18"),
        ({"reply": "", "solution": 18}, "", "18"),
        ({"reply": None, "solution": 18}, None, "18"),
        ({"prediction": "17", "answer": "It is 9 + 9.\n#### 18"}, "17", "18"),
        ({"gpt4_response": "It is 17.", "pred": 17, "answer": 18}, "It is 17.", "18"),
        ({"response": "It is 17.", "final_answer": 17, "ground_truth": 18}, "It is 17.", "18"),
        ({"response": "It is 17.", "correct": False}, "It is 17.", None),
        ({"answer": "It is 9 + 9 = 18.", "hint": "Double the 9."}, "It is 9 + 9 = 18.", None),
        ({"answer": "Add them to get 18.", "solution": "NaN"}, "Add them to get 18.", None),
        ({"choices": [{"message": {"content": "It is 18."}}]}, "It is 18.", None),
    ],
)
def test_reasoning_and_solutions_are_told_apart_by_what_they_hold(read, row, answer, solution):
    [entry] = read([{"question": "What is 9 and 9?", **row}])
    assert (entry.answer, entry.solution) == (answer, solution)


@pytest.mark.parametrize(
    ("row", "choices"),
    [
        ({"response": "It is 17.", "completion": "It is 18."}, "'response' or 'completion'"),
        ({"answer": "It is 9 + 9.\n#### 18", "llama": "I get 17."}, "'answer' or 'llama'"),
        ({"answer": "So it is 18.", "solution": "So it is 17."}, "'answer' or 'solution'"),
        ({"response": "It is 17.", "final_answer": 17, "answer": 18}, "'final_answer' or 'answer'"),
        (
            {
                "messages": [
                    {"role": role, "content": "It is 18."} for role in ("user", "assistant")
                ],
                "prediction": "It is 17.",
            },
            "'messages' or 'prediction'",
        ),
    ],
)
def test_where_two_columns_could_be_meant_both_are_named(read, row, choices):
    with pytest.raises(TemplateLensError, match=f"could be {choices}. Name one with --"):
        read([{"question": "What is 9 and 9?", **row}])


@pytest.mark.parametrize("wording", [int, str, "The answer is {}.".format])
def test_bare_replies_under_an_unknown_name_do_not_lose_to_the_gold_answers(read, wording):
    def rows(*values):
        return [
            {"question": f"What is {n} and {n}?", "answer": f"{n} + {n} = {2 * n}\n#### {2 * n}"}
            | {"llama": wording(value)}
            for n, value in zip((9, 8), values, strict=True)
        ]

    with pytest.raises(TemplateLensError, match="could be 'answer' or 'llama'"):
        read(rows(18, 15))
    for no_replies in (rows(18, 16), rows(1, 2)):
        assert [entry.solution for entry in read(no_replies)] == ["18", "16"]


def test_a_tabbed_text_file_is_a_table(read):
    text = "Frage\tLösung\r\nAl hat 3?\t3\r\n".encode("utf-16")
    with pytest.raises(TemplateLensError, match=r"'Frage', 'Lösung'.*--question-column"):
        read(text, "data.txt")
    entries = read(text, "data.txt", question=("Frage",), solution="Lösung")
    assert parts(entries) == [(None, "Al hat 3?", None, "3")]
    entries = read(f"question\t{'a long remark ' * 5}\nAl has 3?\tx\n", "data.txt")
    assert [entry.prompt for entry in entries] == ["Al has 3?"]


@pytest.mark.parametrize("name", ["saved", "data.parquet"])
def test_a_class_label_is_its_name(tmp_path, name):
    datasets = pytest.importorskip("datasets")
    table = datasets.Dataset.from_dict({"question": ["Is 3 odd?", "Is 4?"], "label": [1, -1]})
    table = table.cast_column("label", datasets.ClassLabel(names=["no", "yes"]))
    (table.save_to_disk if name == "saved" else table.to_parquet)(str(tmp_path / name))
    assert [entry.solution for entry in open_data(tmp_path / name).entries()] == ["yes", None]


def test_a_text_past_the_limit_is_refused_wherever_it_comes_in(read, save):
    long = "So 1 + 1 = 2. " * 72_000
    with pytest.raises(TemplateLensError, match="over the limit of 500,000"):
        Problem("What is 1 + 1?", answer=long)
    with pytest.raises(TemplateLensError, match="over the limit of 500,000"):
        read_problem(Path(save([{"prompt": long}], "problem.json")))
    with pytest.raises(TemplateLensError, match="over the limit of 10,000,000 bytes"):
        read_problem(Path(save([{"prompt": long * 11}], "problem.json")))
    assert faults(read([ROWS[0], ROWS[0] | {"answer": long}])) == [(2, "too long")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("problem.json", '{"prompt": "a", "solution": %s}' % ("9" * 10_000), "too many digits"),
        ("problem.toml", 'prompt = "a"\nsolution = %s' % ("9" * 10_000), "too many digits"),
        ("problem.json", '{"prompt": ' + "[" * 100_000, "nested too deeply"),
        ("problem.toml", "prompt = " + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_a_problem_file_past_pythons_limits_names_the_cause(save, name, content, cause):
    with pytest.raises(TemplateLensError, match=cause):
        read_problem(Path(save(content, name)))


def test_a_pasted_problem_file_is_read_as_typed(save):
    pasted = '```toml\nprompt =\xa0"Zoe\u0308 has\xa03?"\n```\n'
    assert read_problem(Path(save(pasted, "problem.toml"))).prompt == "Zoë has 3?"


def test_a_number_past_pythons_limit_names_the_cause():
    with pytest.raises(TemplateLensError, match="too many digits"):
        Problem("How many?", solution=10**10_000)


def test_a_bare_value_among_worked_answers_is_a_solution(read):
    entries = read(
        [{"question": "A 1?", "answer": "It is 1 + 1 = 2."}, {"question": "B 2?", "answer": "4"}]
    )
    assert parts(entries) == [(None, "A 1?", "It is 1 + 1 = 2.", None), (None, "B 2?", None, "4")]


def test_an_ambiguous_number_is_named(save):
    data = open_data(save("question;solution\nHow many of 5?;1,250\n", "data.csv"))
    assert "1,250 is ambiguous" in data.notes()[-1]
    assert [entry.solution for entry in data.entries()] == ["1250"]
    data = open_data(save("question;solution\nA 5?;1,250\nB 5?;2.000,5\n", "data.csv"))
    assert [entry.solution for entry in data.entries()] == ["1.25", "2000.5"]


def test_a_question_in_two_columns_is_joined(read):
    [entry] = read([{"Body": "Al has 3 pens.", "Question": "How many?", "Answer": 3.0}])
    assert (entry.prompt, entry.solution) == ("Al has 3 pens. How many?", "3")
    [entry] = read([{"instruction": "Add these.", "input": "3 and 4", "output": "3 + 4 = 7"}])
    assert (entry.prompt, entry.answer) == ("Add these. 3 and 4", "3 + 4 = 7")


def test_the_guess_is_said_and_dotted_paths_override_it(save, read):
    row = {"question": "no", "a": {"b": ["x", "Al has 3?"]}, "out": [{"t": "Al has 3."}], "k": 9}
    assert open_data(save([row])).notes() == ["Reading question from 'question'."]
    entries = read([row], question=("a.b.-1",), answer="out.0.t", solution="k", id="a.b.0")
    assert parts(entries) == [("x", "Al has 3?", "Al has 3.", "9")]
    entries = read("Titel\nFrage;Wert\nAl hat 3?;3\n", "de.csv", question=("frage",), id="WERT")
    assert parts(entries) == [("3", "Al hat 3?", None, None)]


def test_prefix_slots_and_parent(read):
    row = {"question": "Al has 3?", "prefix": "Think.\n\n", "slots": {"Al": ["Bo"], "3": None}}
    [entry] = read([row | {"parent": 7}])
    assert (entry.prefix, entry.parent) == ("Think.\n\n", "7")
    assert entry.slots == {"Al": ("Bo",), "3": None}


def test_a_log_keeps_the_parent_beside_the_data_sets_own_id(read):
    docs = [{"id": "a", "parent": None}, {"id": "a-v1", "parent": "a"}]
    log = [
        {"doc_id": n, "doc": doc | {"question": f"Al has {n}?"}, "resps": [["Al has 3."]]}
        for n, doc in enumerate(docs)
    ]
    assert [(entry.id, entry.parent) for entry in read(log)] == [("a", None), ("a-v1", "a")]


def test_chat_messages(read):
    turns = [("system", "Be brief."), ("user", "1+1?"), ("assistant", "2"), ("user", "Al has 3?")]
    messages = [{"role": role, "content": text} for role, text in turns]
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Al has 3."}]}
    image = {"role": "user", "content": [{"type": "image_url", "image_url": "x"}]}
    records = [[*messages, reply | {"reasoning_content": "Hm."}], messages[3:], [image]]
    first, second, third = read([{"messages": record} for record in records])
    assert (first.system, first.prefix) == ("Be brief.", "User: 1+1?\n\nAssistant: 2\n\n")
    assert (first.prompt, first.answer) == ("Al has 3?", "<think>\nHm.\n</think>\n\nAl has 3.")
    assert (second.prompt, second.answer, second.prefix) == ("Al has 3?", None, "")
    assert third.fault.reason == "not text"


def test_other_chat_layouts(read):
    shared = [{"from": "human", "value": "Al has 3?"}, {"from": "gpt", "value": "Al has 3."}]
    split = {
        "prompt": [{"role": "user", "content": "Al has 3?"}],
        "completion": [{"role": "assistant", "content": "Al has 3."}],
    }
    for row in ({"conversations": shared}, split, {"request": {"messages": json.dumps(shared)}}):
        assert parts(read([row])) == [(None, "Al has 3?", "Al has 3.", None)]


def test_a_harness_log_gives_the_models_answer_once(read):
    def sample(number, used):
        gold = f"It is {number} + 1 = <<{number}+1={number + 1}>>{number + 1}\n#### {number + 1}"
        return {
            "doc_id": number,
            "doc": {"question": f"One more than {number}?", "answer": gold},
            "target": gold,
            "arguments": {"gen_args_0": {"arg_0": "Question: ...\nAnswer:"}},
            "resps": [[" It is <<9*11=99>>99.\n#### 99"]],
            "filtered_resps": ["99"],
            "filter": used,
        }

    log = [sample(number, used) for used in ("strict", "flexible") for number in (0, 1)]
    assert parts(read(log)) == [
        ("0", "One more than 0?", "It is 99.\n#### 99", "1"),
        ("1", "One more than 1?", "It is 99.\n#### 99", "2"),
    ]
    [choice] = read([log[0] | {"resps": [[["-1.5", "False"]], [["-0.2", "True"]]]}])
    assert choice.answer is None


def test_an_id_never_chooses_a_path(read):
    ids = [
        "../x",
        "/etc/x",
        "a",
        "A",
        "a",
        "a",
        "",
        "CON",
        "名前",
        "x" * 5000,
        "a\x00b",
        ".",
        "a-2",
    ]
    names = [entry.name for entry in read([{"id": id, "question": "Al has 3?"} for id in ids])]
    assert len(set(names)) == len(ids)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{0,60}", name) for name in names)


def test_a_name_does_not_depend_on_order_or_answers(read):
    changed = [row | {"answer": "Some other reasoning here."} for row in reversed(ROWS)]
    assert [entry.name for entry in read(changed)] == [entry.name for entry in read(ROWS)][::-1]


def test_a_broken_line_spoils_only_itself(read):
    good = lines(ROWS[:1]).encode()
    bad = [
        b'{"question": "cut',
        b"5",
        b'{"answer": "x"}',
        b'{"question": ["a", "b"]}',
        b'{"question": "\\ud800"}',
        b'{"question": "a\xff"}',
        b'{"question": "a", "n": ' + b"9" * 5000 + b"}",
        b'{"question": "a", "slots": 5}',
    ]
    entries = read(b"".join(line + b"\n" + good for line in bad))
    reasons = (
        ["broken line"] * 2 + ["no question", "not text"] + ["broken line"] * 3 + ["bad slots"]
    )
    assert faults(entries) == list(zip(range(1, 16, 2), reasons, strict=True))
    assert parts(entries[1::2]) == EXPECTED[:1] * len(bad)


def test_a_broken_row_of_a_table_spoils_only_itself(read):
    text = 'id,question\n1,"never closed\n2,Al has 2?\n3,Al has 3, Bo 4?\n4\n5,"Al, has 5?"\n6,"cut'
    entries = read(text, "data.csv")
    assert faults(entries) == [(line, "broken line") for line in (2, 4, 5, 7)]
    assert [entry.prompt for entry in entries if not entry.fault] == ["Al has 2?", "Al, has 5?"]


def test_limits_on_size_and_nesting(read, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_CHARACTERS", 300_000)
    nested = ['{"question": "a", "x": %s}\n' % ("[" * n + "]" * n) for n in (60, 70, 100_000)]
    entries = read("".join(nested) + lines([{"question": "a" * 400_000}, ROWS[0]]))
    assert faults(entries) == [
        (2, "nested too deeply"),
        (3, "nested too deeply"),
        (4, "row too large"),
    ]
    entries = read(f"id,question\n1,{'a' * 200_000}\n2,{'a' * 400_000}\n3,b\n", "data.csv")
    assert faults(entries) == [(3, "row too large")]


def test_a_line_past_the_limit_is_skipped_whole(read):
    entries = read("a" * (rows.MAX_ROW_CHARACTERS + 50) + "\nAl has 3?\n", "data.txt")
    assert [(entry.line, entry.prompt) for entry in entries] == [(1, ""), (2, "Al has 3?")]
    assert entries[0].fault.reason == "too long"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data.jsonl", "", "no problem"),
        ("data.csv", "", "is empty"),
        ("data.csv", "id,question\n", "no problem"),
        ("data.csv", "id,question\n1,\n", "no text in its column 'question'"),
        ("data.csv", "Al has 3?,3\nBo has 4?,4\n", "no header"),
        ("data.csv", "question,Question\na,b\n", "more than one column"),
        ("data.jsonl", '{"frage": "x"}\n', "'frage'.*--question-column"),
        ("data.jsonl", "nonsense\nmore of it\n", "Line 1: .*not valid JSON"),
        ("data.json", '[\n{"question": "a"},\n{"question" "b"}]', "line 3, is not valid JSON"),
        ("data.json", "[" * 100_000, "nested deeper"),
        ("data.json", json.dumps({"train": ROWS, "test": ROWS}), "several lists.*train, test"),
        ("data.csv", b"PK\x03\x04\x14\x00\x06\x00\x08\x00\xdf\xa4", "save it as CSV"),
        ("data.yaml", "- question: a", "Cannot tell how to read"),
        ("data.parquet", "text", "as Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, message):
    with pytest.raises(TemplateLensError, match=message):
        read(content, name)


def test_bad_paths_and_flags(save, tmp_path):
    with pytest.raises(TemplateLensError, match=r"no file absent.jsonl"):
        open_data("absent.jsonl")
    with pytest.raises(TemplateLensError, match=r"nothing in a column 'doc.answer'"):
        open_data(save(ROWS), Columns(answer="doc.answer"))
    with pytest.raises(TemplateLensError, match="for Hub data sets"):
        open_data(save(ROWS), split="test")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text('{}[]",:;\t\n \\question1é\x00', max_size=60), st.sampled_from(["csv", "json"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, extension):
    path = tmp_path_factory.getbasetemp() / f"any.{extension}"
    start = "id,question\n" if extension == "csv" else lines(ROWS)
    path.write_text(start + text, encoding="utf-8")
    try:
        entries = list(open_data(str(path)).entries())
    except TemplateLensError:
        return
    assert all(bool(entry.prompt) != bool(entry.fault) for entry in entries)


@pytest.mark.parametrize(
    ("text", "plain"),
    [("1,200.50", "1200.5"), ("1.2E+03", "1200"), ("−５", "-5"), (".5", "0.5"), ("100", "100")],
)
def test_a_solution_has_one_spelling(text, plain):
    assert solutions.as_solution(text, decimal_comma=False) == plain


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(ROWS), tmp_path / "data.parquet")
    entries = list(open_data(str(tmp_path / "data.parquet")).entries())
    assert (parts(entries), [entry.line for entry in entries]) == (EXPECTED, [1, 2])


def test_a_hub_data_set_by_name_configuration_and_split(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    repository = tmp_path / "repository"
    repository.mkdir()
    (repository / "a.jsonl").write_text(lines(ROWS), encoding="utf-8")
    (repository / "b.jsonl").write_text(lines(ROWS[:1]), encoding="utf-8")
    files = "[{split: train, path: a.jsonl}, {split: test, path: b.jsonl}]"
    card = f"---\nconfigs:\n- config_name: main\n  data_files: {files}\n---\n"
    (repository / "README.md").write_text(card)
    real = datasets.load_dataset

    def load_locally(name, config):
        assert name == "someone/sums"
        return real(str(repository), config, cache_dir=str(tmp_path / "cache"))

    monkeypatch.setattr(datasets, "load_dataset", load_locally)
    assert parts(open_data("someone/sums", config="main", split="train").entries()) == EXPECTED
    data = open_data("someone/sums", config="main")
    assert (parts(data.entries()), data.source.name) == (EXPECTED[:1], "someone/sums main test")
    with pytest.raises(TemplateLensError, match=r"no split 'dev'.*train, test"):
        open_data("someone/sums", config="main", split="dev")
    with pytest.raises(TemplateLensError, match="'other' not found"):
        open_data("someone/sums", config="other")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(TemplateLensError, match=r"template-lens\[data\]"):
        open_data("someone/sums")


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published data sets are absent")
@pytest.mark.parametrize(
    ("name", "count", "answered"),
    [
        ("gsm8k-train-300.jsonl", 300, True),
        ("singleeq-answers.jsonl", 508, True),
        ("singleeq.json", 508, False),
    ],
)
def test_published_data_sets(name, count, answered):
    entries = list(open_data(str(PUBLISHED / name)).entries())
    assert len({entry.name for entry in entries}) == count
    assert all(re.fullmatch(r"-?\d+(\.\d+)?", entry.solution) for entry in entries)
    assert all((entry.answer is not None) == answered for entry in entries)
    assert not any(re.search("<<|####", entry.answer or "") for entry in entries)
