import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/**/*.md"))


def test_the_map_names_tests_that_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    names = re.findall(r"`(test_\w+)`", PAGES)
    assert names
    assert [name for name in names if f"def {name}(" not in source] == []


def test_the_map_names_code_that_exists():
    places = re.findall(r"`([\w/]+\.py)`: `(\w+)`", PAGES)
    assert places
    for path, name in places:
        source = (ROOT / "src/template_lens" / path).read_text(encoding="utf-8")
        assert re.search(rf"(def|class) {name}\b", source), f"{name} is not in {path}"
