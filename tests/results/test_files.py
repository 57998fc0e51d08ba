import json
import os

import pytest

from template_lens import TemplateLensError, load_result
from template_lens.results import files
from template_lens.results.kinds import Answers
from tests.views.made_up import HOSTILE, classification, trace


@pytest.mark.parametrize("make", [classification, trace])
def test_a_saved_result_loads_equal(make, tmp_path):
    result, path = make(HOSTILE + " é 数 🙂"), tmp_path / "result.JSON"
    result.save(path)
    assert json.loads(path.read_bytes()) == result.to_dict()
    loaded = load_result(str(path))
    loaded.save(path)
    assert (loaded.answer, loaded.slots) == (result.answer, result.slots)
    assert load_result(path) == loaded


def test_an_unanalysed_answer_loads_and_shows(tmp_path, capsys):
    fields = classification().model_dump(include={"model", "settings", "prefix", "prompt"})
    Answers(**fields, answer="It is 26.", answer_by="model", cut_off=True).save(tmp_path / "a.json")
    loaded = load_result(tmp_path / "a.json")
    loaded.show()
    for view in (capsys.readouterr().out, loaded.to_html()):
        assert "It is 26." in view and "cut off" in view
    with pytest.raises(TemplateLensError, match="no figure"):
        loaded.save(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["format"], 2, "newer than this version reads.*Upgrade"),
        (["format"], "1", "not a format number"),
        (["format"], True, "not a format number"),
        (["kind"], "summary", 'of the kind "summary"'),
        (["kind"], [], 'no "kind"'),
        (["words", 2, "label"], "other", r"words\[2\].label"),
        (["words", 2, "score"], float("nan"), r"score of words\[2\]"),
        (["words", 2, "start"], 0, r"words\[2\] does not stand"),
        (["words", 2, "fills"], [" is"], "one fill for each variant"),
        (["words", 3, "right"], [True], "one entry for each variant"),
        (["words", 3, "slots"], ["absent"], "slot that is not listed"),
        (["words", 3, "sources"], [{"word": 99, "strength": 1}], "not an earlier word"),
        (["words", 3, "level"], 99, "level of words"),
        (["words"], [], "no words"),
        (["answer"], "Another.", "are not its answer"),
        (["variants"], [], "fewer than two variants"),
        (["slots", 0, "values"], ["28"], "one value for each variant"),
        (["slots", 0, "spans"], [[0, 999]], "outside the prompt"),
        (["matrix", "depends", 6], [1], "a row and a column for each level"),
        (["matrix", "depends", 6, 1], 7, "neither 0 nor 1"),
        (["matrix", "strengths"], [], "strengths"),
        (["levels", 1, "number"], 5, "numbered from 1"),
        (["false_arithmetic"], [-1], "word that is not there"),
    ],
)
def test_a_damaged_result_is_refused_with_the_cause(place, value, message, tmp_path):
    data = part = trace().to_dict()
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "r.json").write_text(json.dumps(data))
    with pytest.raises(TemplateLensError, match=message):
        load_result(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (b'{"format": 1, "ki', "not valid JSON.*line 1"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[1]", "not a saved result"),
        (b'{"prompt": "a"}', "not a saved result"),
        (b'{"format": 1, "kind": "trace"}', "model is missing"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
    ],
    ids=["empty", "cut short", "deep", "list", "problem", "bare", "picture"],
)
def test_another_file_is_refused(content, message, tmp_path):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(TemplateLensError, match=message):
        load_result(tmp_path / "r.json")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(TemplateLensError, match="no such file"):
        load_result(tmp_path / "absent.json")
    with pytest.raises(TemplateLensError, match="is a folder"):
        load_result(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.txt", "extension should be one of .json"),
        ("absent/out.json", "does not exist"),
        ("folder.json", "is a folder"),
        ("x" * 300 + ".json", "too long"),
        ("a\0.json", "null"),
    ],
    ids=["extension", "no folder", "folder", "long", "null"],
)
def test_an_output_that_cannot_be_written_is_refused(name, message, tmp_path):
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(TemplateLensError, match=message):
        files.check_output(tmp_path / name, (".json",))


def test_checking_an_output_leaves_nothing(tmp_path):
    assert files.check_output(tmp_path / "out.JSON", (".json",)) == ".json"
    assert not list(tmp_path.iterdir())


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(TemplateLensError, match="no space left"):
        files.write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_write_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target.json", tmp_path / "link.json"
    target.touch(0o600)
    link.symlink_to(target)
    files.write_atomically(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
