import csv
import json

import pytest

import template_lens as tl
from template_lens.cli.main import main
from tests.support import save_tiny_model

STENCIL = """
prompt = "Say {x}."
answer = 'So <b>$\\frac{{$ [red] {x} and {x}'
[slots]
x = { choices = ["<script>alert(1)</script>", "=1+1", "\\u001b[31m"] }
"""


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, arguments)])
    return stop.value.code or 0


def test_a_probe_is_saved_in_every_form_and_its_text_stays_text(tmp_path, capsys):
    (tmp_path / "mine.toml").write_text(STENCIL)
    model = save_tiny_model(tmp_path / "model")
    files = [tmp_path / f"probe.{extension}" for extension in ("json", "html", "csv", "pdf")]
    outputs = [part for file in files for part in ("--output", file)]
    flags = ["--model", model, "--variants", 3, "--layers", "--random-weights"]
    assert run("probe", tmp_path / "mine.toml", *flags, *outputs) == 0
    shown = capsys.readouterr().out
    assert "[red]" in shown and "random weights" in shown and "\x1b" not in shown

    saved = json.loads(files[0].read_text())
    assert (saved["format"], saved["kind"], len(saved["variants"])) == (1, "probe", 3)
    assert tl.load_result(files[0]).to_dict() == saved
    page = files[1].read_text()
    assert "<script>alert" not in page and "&lt;script&gt;" in page
    assert page.count("data:image/svg+xml") == 4
    rows = list(csv.DictReader(files[2].read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["score"]) for row in rows] == [word["score"] for word in saved["words"]]
    assert files[3].read_bytes().startswith(b"%PDF")

    assert run("show", files[0]) == 0
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["last-leter"], "last-letter-list"),
        (["bales", "--variants", "1"], "at least two"),
        (["bales", "--output", "probe.txt"], "extension"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(arguments, cause, tmp_path, capsys):
    assert run("probe", *arguments, "--model", tmp_path / "absent") == 2
    assert cause in capsys.readouterr().err
