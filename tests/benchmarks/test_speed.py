import json
import re
from importlib.util import find_spec

import pytest

from benchmarks.speed.__main__ import main
from tests.support import save_tiny_model


@pytest.fixture
def flags(tmp_path):
    lines = [{"question": "why?", "answer": "No slot."}] + [
        {"question": f"Add {n} and 23.", "answer": f" So {n} + 23 = {n + 23}." + " Yes." * 37}
        for n in range(11, 20)
    ]
    data = tmp_path / "data.jsonl"
    data.write_text("\n".join(map(json.dumps, lines)))
    model = save_tiny_model(tmp_path / "model")
    return ["--data", str(data), "--model", model, "--variants", "3", "--parts"]


def counts(report, name):
    """The passes and tokens of each row with this name."""
    rows = re.findall(rf"\| {name} \| [\d.]+ \| [\d.]+ \| ([\d,]+) \| ([\d,]+) \|", report)
    return [tuple(int(cell.replace(",", "")) for cell in row) for row in rows]


def test_a_shared_prefix_is_fed_once(flags, capsys):
    main([*flags, "prefix=1"])
    report = capsys.readouterr().out
    ((passes, floor_tokens),), ((_, tokens),) = counts(report, "floor"), counts(report, "classify")
    assert passes == 1 and tokens < 0.6 * floor_tokens


def test_the_other_parts_report(flags, capsys):
    main([*flags, "short=1", "tree=1", "trace=1"])
    report = capsys.readouterr().out
    (tree,), (public,) = (
        counts(report, f"missed words, {own}") for own in ("tree", "public cache")
    )
    assert tree[0] == public[0] > 0 and tree[1] <= public[1]
    assert len(counts(report, "trace")) == 1


@pytest.mark.skipif(not find_spec("minicons"), reason="minicons is not installed")
def test_algorithm_1_takes_a_pass_for_each_word(flags, capsys):
    main([*flags, "minicons=1"])
    assert counts(capsys.readouterr().out, "Algorithm 1 on minicons")[0][0] >= 81


@pytest.mark.parametrize("content", ["", "[1]", '{"question": "Add 3."}'])
def test_bad_data_is_one_message(tmp_path, content, capsys):
    (tmp_path / "data.jsonl").write_text(content)
    with pytest.raises(SystemExit, match="2"):
        main(["--data", str(tmp_path / "data.jsonl"), "--parts", "short"])
    assert "data.jsonl" in capsys.readouterr().err


def test_the_long_parts_run_on_random_weights(flags, tmp_path, capsys):
    thought = {"question": "Add 11 and 23.", "response": "<think>" + " So 11 + 23 = 34." * 75}
    (tmp_path / "thinking.jsonl").write_text(json.dumps(thought))
    options = [*flags[:2], "--thinking", str(tmp_path / "thinking.jsonl"), "--variants", "3"]
    options += ["--shape", "tiny", "--tokens", "4", "--parts"]
    main([*options, "thinking=1", "run=4", "write=3", "memory=60"])
    report = capsys.readouterr().out
    (whole, _), (aside, _) = (
        counts(report, "classify")[-1],
        *counts(report, "classify, missed words aside"),
    )
    assert 0 < aside < whole
    assert (counts(report, "run")[1][0], counts(report, "generate")[0][0]) == (5, 4)
    assert "4 of 4 have a result." in report and "Peak memory" in report


def test_bfloat16_is_compared_word_by_word(flags, capsys):
    main([*flags, "bfloat16=1"])
    assert re.search(r"\| Labels \| 81 \| \d+ \|", capsys.readouterr().out)
