import io
import sys
from types import SimpleNamespace

import pytest

from template_lens import progress
from template_lens.printable import one_line, printable


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr("tqdm.std.time", lambda: now.seconds)
    return now


def test_control_codes_are_spelled_out():
    assert printable("a\x1b[2J\x9b\u202e\rb\r\n\tc é") == "a\\x1b[2J\\x9b\\u202e\\rb\n\tc é"
    assert one_line(" a\n b\tcdef ", 6) == "a b c…"


def test_a_note_goes_to_standard_error_without_control_codes(capsys):
    progress.note("[bold]a\x1b]0;title\x07")
    assert capsys.readouterr() == ("", "[bold]a\\x1b]0;title\\x07\n")


def test_quiet_hides_notes_but_not_warnings(capsys):
    with progress.quiet(), progress.quiet(False):
        assert progress.is_quiet()
        progress.note("hidden")
        progress.warn("shown")
    assert not progress.is_quiet()
    assert capsys.readouterr().err == "shown\n"


def test_a_pipe_gets_a_few_plain_lines_from_the_outermost_bar(capsys, clock):
    with progress.bar("Outer", 100) as outer:
        for _ in range(40):
            with progress.bar("Inner", 1) as inner:
                clock.seconds += 1
                inner(1)
            outer(1)
    assert capsys.readouterr().err.splitlines() == [
        "Outer:  15% 15/100 [00:15<01:25,  1.00/s]",
        "Outer:  30% 30/100 [00:30<01:10,  1.00/s]",
    ]


def test_a_bar_that_failed_does_not_block_the_next(capsys, clock):
    with pytest.raises(ZeroDivisionError), progress.bar("First", 1):
        raise ZeroDivisionError
    with progress.bar("Second", None) as advance:
        clock.seconds += 60
        advance(3)
    assert capsys.readouterr().err.startswith("Second: 3 [01:00")


def test_a_terminal_gets_a_bar_and_standard_output_is_left_alone(capsys, monkeypatch, clock):
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    with progress.bar("Reading [/x]", 4) as advance:
        clock.seconds += 1
        advance(4)
        progress.note("a note")
        print("result")
    assert all(part in screen.getvalue() for part in ("Reading [/x]", "4/4", "a note"))
    assert capsys.readouterr().out == "result\n"


def test_a_notebook_gets_a_bar_at_once(monkeypatch, capsys):
    shell = SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    with progress.bar("Reading", 4):
        assert "0/4" in capsys.readouterr().err
