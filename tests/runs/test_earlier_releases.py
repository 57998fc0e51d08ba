"""Run folders that earlier releases wrote open, export, compare and resume."""

import json
import shutil
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.runs.executing import work
from template_lens.runs.storing.folder import open_run
from tests.runs.commands import reasons, stamps
from tests.runs.made_up_runs import command
from tests.support import scripted_model

SAMPLES = Path(__file__).parents[1] / "samples"
DATA = SAMPLES / "problems.jsonl"
WITH_A_MODEL = ["format-1/run", "release-13f2ff5/run"]
OF_VARY = "release-13f2ff5/run-of-vary"
MARBLES, BOXES = "results/marbles-b2cab9f1e9.json", "results/boxes-34b083ba48.json"


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(SAMPLES / name, tmp_path / name)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", [*WITH_A_MODEL, OF_VARY])
def test_a_folder_opens_whole_and_untouched(copy, name):
    pytest.importorskip("pandas")
    folder = copy(name)
    before = sorted(folder.rglob("*"))
    opened = tl.load_run(folder)
    assert (len(opened.results), opened.summary.finished, opened.summary.problems) == (2, 2, 4)
    assert opened.summary.measures["vouched"].value == 1
    assert reasons(folder) == [(3, "no slot"), (4, "broken line")]
    frame = opened.to_frame()
    assert set(frame["id"]) == {"marbles", "boxes"}
    assert ("verdict" in frame) == (name == "release-13f2ff5/run")
    assert "Template share" in opened._repr_html_()
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("name", [*WITH_A_MODEL, OF_VARY])
def test_a_folder_exports(name, tmp_path):
    assert command("export", SAMPLES / name, "-o", tmp_path / "x.jsonl") == 0
    rows = map(json.loads, (tmp_path / "x.jsonl").read_text().splitlines())
    assert [row["parent"] for row in rows] == [None, *["marbles"] * 2, None, *["boxes"] * 2]


def test_a_false_fill_that_was_vouched_for_is_doubted_for_export_alone(copy):
    folder = copy(OF_VARY)
    saved = json.loads((folder / MARBLES).read_bytes())
    [total] = [word for word in saved["words"] if word["text"] == " 37"]
    total["fills"][1] = " 1"
    (folder / MARBLES).write_text(json.dumps(saved))
    as_saved, checked = next(open_run(folder).outcomes()), next(open_run(folder).checked_outcomes())
    assert not any(word.doubt for word in as_saved.result.words)
    assert [word.text for word in checked.result.words if word.doubt] == [" 37"]


def test_the_releases_compare(tmp_path):
    outputs = ["-o", tmp_path / "c.json", "-o", tmp_path / "c.html"]
    assert command("compare", *(SAMPLES / name for name in WITH_A_MODEL), *outputs) == 0
    compared = json.loads((tmp_path / "c.json").read_bytes())
    assert compared["shared"] == 2
    assert {"template_share", "vouched"} <= compared["measures"].keys()


@pytest.mark.parametrize("name", WITH_A_MODEL)
def test_a_folder_resumes(copy, name, monkeypatch):
    folder = copy(name)
    made = open_run(folder).manifest
    # A scripted model stands in for the one that began the run.
    model = scripted_model(lambda text: None)
    vars(model)["info"] = made.model
    monkeypatch.setattr(work, "identify", lambda _: work.Identity(made.model, made.weights))
    (folder / BOXES).unlink()
    kept = stamps(folder)
    resumed = tl.run(model, DATA, output=folder, variants=3, threshold=made.settings["threshold"])
    assert kept.items() < stamps(folder).items()
    assert resumed.summary.finished == 2
    assert not open_run(folder).manifest.checked


def test_a_folder_whose_data_is_now_read_otherwise_resumes_without_the_data(copy):
    folder = copy(OF_VARY)
    (folder / BOXES).unlink()
    edit(folder / "problems.jsonl", "Omar has 3", "He has 3")
    with pytest.raises(tl.TemplateLensError, match=r"line 2 .* another answer.* give no data"):
        tl.run(None, DATA, output=folder, analysis="vary", variants=3)
    result = tl.run(None, output=folder).results[1]
    assert (result.answer, len(result.variants)) == ("He has 3 * 4 = 12 pears.", 3)
