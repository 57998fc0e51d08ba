"""Files that earlier versions wrote must keep opening. Never change a sample: add a folder."""

import json
from pathlib import Path

import pytest

from template_lens import load_result
from template_lens.results.files import _RESULT_CLASSES
from template_lens.results.kinds import FORMAT

SAMPLES = Path(__file__).parents[1] / "samples"


def holds(found, saved):
    """Whether every saved value is there. Later versions may add keys."""
    if isinstance(saved, dict):
        return all(key in found and holds(found[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(found) == len(saved) and all(map(holds, found, saved))
    return found == saved


@pytest.mark.parametrize("kind", _RESULT_CLASSES)
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_sample_opens_whole_and_can_be_drawn(version, kind, tmp_path, capsys):
    path = SAMPLES / f"format-{version}" / f"{kind}.json"
    result = load_result(path)
    assert result.kind == kind
    assert holds(result.to_dict(), json.loads(path.read_bytes()) | {"format": FORMAT})
    result.show()
    result.save(tmp_path / "result.csv")
    for view in (capsys.readouterr().out, result.to_html(), (tmp_path / "result.csv").read_text()):
        assert "Sum" in view
