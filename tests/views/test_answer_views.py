"""The terminal, spreadsheet and figure views of a classification and of a trace."""

import csv
import io
import re
import sys

import pytest
from rich.console import Group

from template_lens import TemplateLensError
from template_lens.results.records import Matrix
from template_lens.views.common import figures, levels
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.common.sheet import Chip, _wrap
from template_lens.views.common.spreadsheet import safe_cell
from template_lens.views.common.terminal import open_console, print_view
from template_lens.views.trace.views import paper_sections
from tests.views.made_up import DIFFERENCE, HOSTILE, classification, trace

each_kind = pytest.mark.parametrize("make", [classification, trace])
OWN_LEVELS = {"levels": [["28"]]}
BRACKETED = "The difference is [54] - [28] = [26].\nSo [Tim] stored [26] [bales]."


def test_a_pipe_gets_brackets_the_template_and_what_was_varied(shown):
    output = shown(classification())
    assert BRACKETED in output and "\x1b" not in output
    assert "60% of the words (9 of 15)\nThe difference is {1} - {2} = {3}." in output
    assert re.search(r"bales +noun +crates, sacks +2 places, which vary together", output)


def test_a_pipe_keeps_a_long_line_whole(shown):
    assert "[bales]." + " more" * 100 + "\n" in shown(classification(" more" * 100))


def test_a_stream_that_cannot_encode_the_text_gets_it_spelled_out(monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    classification(" é 数").show()
    assert " é \\u6570" in stream.buffer.getvalue().decode("cp1252")


def test_a_narrow_terminal_keeps_every_column_of_the_matrix(shown):
    output = shown(trace(settings=OWN_LEVELS), FORCE_COLOR="1", NO_COLOR="1", COLUMNS="20")
    assert "T7 -  1  0  0  0  1  1   28 & 54" in re.sub("\x1b.*?m", "", output)


def test_a_terminal_gets_content_on_blue_unless_colour_is_off(shown):
    output = shown(classification(), FORCE_COLOR="1", TERM="xterm-256color")
    assert "\nThe difference" in output and "48;5;117m54" in output and "[54]" not in output
    assert BRACKETED in shown(classification(), NO_COLOR="1")


@each_kind
def test_control_codes_and_markup_stay_text_in_the_terminal(make, shown):
    output = shown(make(HOSTILE))
    assert not re.search("[\x1b\x9b\u202e]", output)
    assert "\\x1b[2J\\x9b31m\\u202e [/bold] :smile:" in output


@each_kind
def test_every_view_says_that_an_answer_stops_short(make, shown, tmp_path):
    result = make(cut_off=True, unanalysed=" And more.", notes=["A note."])
    result.save(tmp_path / "r.csv")
    result.save(tmp_path / "r.svg")
    saved = [(tmp_path / name).read_text() for name in ("r.csv", "r.svg")]
    for view in (shown(result), result.to_html(), *saved):
        assert "cut off at 16 tokens" in view and "shortened to 15 words" in view
    assert "A note." in shown(result) and "A note." in result.to_html()


def test_a_trace_shows_links_accuracy_and_faults_and_folds_the_levels_away(shown):
    output = re.sub(" +", " ", shown(trace(false_arithmetic=[DIFFERENCE])))
    for line in (
        "7 26 computed 28 (0.90), 54 (0.90) 54 at #3 (0.80), 28 at #5 (0.80) untested 1 of 2",
        "teacher-forced",
        "computed 50% (1 of 2) 100% (1 of 1)",
        'False arithmetic at word 7: "The difference is 54 - 28 = 26"',
        "No word of the answer changes with: 9",
        "--matrix adds",
    ):
        assert line in output
    assert not re.search("T7|Sparsity|refuted|never uses", output)


def test_the_levels_are_shown_when_asked_for_and_the_matrix_says_what_it_is(capsys):
    print_view(open_console(), Group(*paper_sections(trace())))
    output = re.sub(" +", " ", capsys.readouterr().out)
    for line in (
        "direct dependence only",
        "T7 - 1 0 0 0 1 1 28 & 54",
        "Sparsity 62%, against 0% for the full triangle: 13 of 21 measured",
        "refuted in 1 of 18 comparisons",
    ):
        assert line in output


def test_the_nested_template_opens_one_level_at_a_time():
    top = levels.nested_template(trace())
    lines = [
        (nest.name, nest.level, "".join(part.text for part in nest.parts))
        for nest in (top, *(hole for _, hole in top.below()))
    ]
    assert lines[0][2] == "The difference is <1> - <2> = <3>.\nSo <4> stored <5>."
    assert lines[-2:] == [("<5>", 3, "<5.1> bales"), ("<5.1>", 7, "26")]


def test_the_graph_has_the_words_own_links_whatever_the_matrix_measured():
    everything = [[None, *[1] * k] for k in range(7)]
    result = trace(matrix={"depends": everything, "strengths": everything})
    assert levels.links(result) == [(2, 7), (6, 7)]


def test_an_entry_that_was_not_measured_is_no_zero():
    unmeasured = Matrix(depends=[[None], [None, None]], strengths=[[None], [None, None]])
    assert levels.sparsity(unmeasured) == "No entry of the matrix was measured."


@pytest.mark.parametrize(
    ("prompt", "marked"),
    [
        ("Pears: a pear, 3 pears.", ["Pears", "pear", "3", "pears"]),
        ("Apples: an apple, 12 apples.", ["Apples", "apple", "12", "apples"]),
    ],
)
def test_slots_are_found_in_a_variant_that_respells_them(prompt, marked):
    original = "Figs: a fig, 5 figs."
    noun = {"id": "figs", "text": "figs", "kind": "noun", "spans": [(0, 4), (8, 11), (15, 19)]}
    number = {"id": "5", "text": "5", "kind": "number", "spans": [(13, 14)]}
    result = classification(
        prompt=original,
        slots=[noun | {"values": ["figs", marked[3]]}, number | {"values": ["5", marked[2]]}],
        variants=[{"prompt": text, "context": "", "token_ids": []} for text in (original, prompt)],
    )
    pieces = prompt_pieces(result, 1)
    assert "".join(piece.text for piece in pieces) == prompt
    assert [piece.text for piece in pieces if piece.slot is not None] == marked


def test_the_csv_has_a_row_for_each_word(tmp_path):
    trace(" é").save(tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows[3:7]] == [" 54", "' -", " 28", "' ="]
    assert rows[-1]["text"] == " é"
    wanted = {"score": "0.75", "slots": '["28", "54"]', "sources": "[3, 5]", "fill_1": " 77"}
    assert rows[DIFFERENCE].items() >= (wanted | {"right_varied": "0.5"}).items()


@pytest.mark.parametrize("text", ["=1+1", " =A1", "\n@SUM(1)", "+1", "-1", "\tx", "＝1"])
def test_a_cell_never_becomes_a_formula(text):
    assert safe_cell(text) == "'" + text
    assert safe_cell(-1.5) == -1.5


@pytest.mark.parametrize(
    ("make", "extension", "opening"),
    [(classification, "png", b"\x89PNG"), (trace, "pdf", b"%PDF"), (trace, "svg", b"<?xml")],
)
def test_a_figure_takes_any_text_and_leaves_matplotlib_alone(make, extension, opening, tmp_path):
    import matplotlib

    with matplotlib.rc_context({"font.size": 31, "text.usetex": True}):
        before = matplotlib.rcParams.find_all("^(?!backend)")
        make(HOSTILE + " $\\oops{$").save(tmp_path / f"r.{extension}")
        assert matplotlib.rcParams.find_all("^(?!backend)") == before
    assert (tmp_path / f"r.{extension}").read_bytes().startswith(opening)


def test_a_log_axis_has_plain_ticks_and_a_figure_is_the_same_each_time():
    def drawn():
        with figures.new_figure() as figure:
            figure.subplots().loglog([1, 100], [1, 100])
        return figures.figure_bytes(figure, ".svg")

    svg = drawn()
    assert b"<!-- 100 -->" in svg and b"mathdefault" not in svg
    assert drawn() == svg


def test_a_figure_without_matplotlib_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setattr(figures, "find_spec", lambda name: None)
    with pytest.raises(TemplateLensError, match="extra 'plot'"):
        classification().save(tmp_path / "r.png")


def test_figure_text_wraps_within_its_columns_and_keeps_punctuation_with_its_word():
    chips = map(Chip, ["one", " seven", ".", "\nx", " " + "y" * 12, " 数数"])
    assert [(line, column, chip.text) for line, column, chip in _wrap(chips, 9)] == [
        (0, 0, "one"),
        (1, 0, "seven"),
        (1, 5, "."),
        (2, 0, "x"),
        (3, 0, "y" * 9),
        (4, 0, "yyy"),
        (4, 4, "数数"),
    ]
