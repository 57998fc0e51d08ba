"""Files that earlier versions wrote must keep opening. Never change a sample: add a folder."""

import json
from pathlib import Path

import pytest

from template_lens import load_result
from template_lens.results.files import _RESULT_CLASSES, result_from_dict
from template_lens.results.mending import OTHER_FILLS

SAMPLES = Path(__file__).parents[1] / "samples"


def holds(found, saved):
    """Whether every saved value is there. Later versions may add keys."""
    if isinstance(saved, dict):
        return all(key in found and holds(found[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(found) == len(saved) and all(map(holds, found, saved))
    return found == saved


@pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("*/*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_sample_opens_whole_and_can_be_drawn(path, tmp_path, capsys):
    result = load_result(path)
    assert result.kind == path.stem
    assert holds(result.to_dict(), json.loads(path.read_bytes()))
    result.show()
    result.save(tmp_path / "result.csv")
    assert "Sum" in capsys.readouterr().out and "Sum" in result.to_html()
    assert (tmp_path / "result.csv").stat().st_size
    result.save(tmp_path / "result.json")
    assert load_result(tmp_path / "result.json").to_dict() == result.to_dict()


def test_every_kind_has_a_sample():
    assert {path.stem for path in SAMPLES.glob("*/*.json")} == set(_RESULT_CLASSES)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("release-*/*.json")), ids=lambda p: p.stem)
def test_a_result_that_lacks_nothing_is_not_changed(path):
    assert load_result(path).to_dict() == json.loads(path.read_bytes())


def test_the_first_releases_result_gets_its_doubts_and_its_variants_answers():
    saved = json.loads((SAMPLES / "format-1" / "classification.json").read_bytes())
    result = result_from_dict(saved, "saved")
    assert [word["doubt"] for word in result.to_dict()["words"]] == [None] * 8
    assert result.variants[1].answer == "Sum: 94 + 16 = 110."
    assert (result.words[6].right, result.words[6].verdict) == ((True,) * 3, None)

    saved["words"][6]["fills"][1] = " 78"
    doubts = [word.doubt for word in result_from_dict(saved, "saved").words]
    assert doubts == [None] * 6 + [OTHER_FILLS, None]


def test_a_saved_question_that_is_not_posed_as_it_now_would_be_leaves_its_words_in_doubt():
    saved = json.loads((SAMPLES / "format-1" / "classification.json").read_bytes())
    saved["variants"][1]["prompt"] = "Add 94 and 23."
    words = result_from_dict(saved, "saved").words
    assert [word.text for word in words if word.doubt] == [" 14", " 23", " 37"]
