"""Small data sets, and `template-lens run` as a user calls it."""

import json
import time

import pytest

from template_lens.cli.main import main
from template_lens.runs.storing.folder import open_run

# Only ever waited out by a test that is failing, so it can be generous to a loaded machine.
DEADLINE_SECONDS = 600


def sums(count, start=0):
    return [
        {
            "id": f"p{n}",
            "question": f"Hana has {n + 12} pens and gets 7 more. How many now?",
            "answer": f"Hana has {n + 12} + 7 = {n + 19}.",
            "solution": n + 19,
        }
        for n in range(start, start + count)
    ]


def write_data(path, rows):
    text = "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)
    path.write_text(text, encoding="utf-8")
    return path


def run(*arguments):
    """The exit code of the command, run in this process."""
    with pytest.raises(SystemExit) as stop:
        main(["run", *map(str, arguments)])
    return stop.value.code


def labels(folder):
    """Each finished problem's words, labels and fills, by name."""
    return {
        outcome.entry.name: [(word.text, word.label, word.fills) for word in outcome.result.words]
        for outcome in open_run(folder).outcomes()
        if outcome.result is not None
    }


def reasons(folder):
    failures = (outcome.failure for outcome in open_run(folder).outcomes())
    return [(failure.line, failure.reason) for failure in failures if failure]


def stamps(folder):
    """What changes if a result is written again."""
    files = {path.name: path.stat() for path in (folder / "results").glob("*.json")}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in files.items()}


def wait_until(condition, process=None):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        assert process is None or process.poll() is None, "the process ended too soon"
        time.sleep(0.005)
