import json
import shutil
import weakref

import pytest

import template_lens as tl
from template_lens.cli.main import main
from template_lens.models.loading import load_model
from template_lens.paper import report, reproduce
from template_lens.paper.claims import CLAIMS
from template_lens.paper.experiments import steps
from template_lens.paper.folder import Folder
from template_lens.paper.records import Plan
from tests.support import save_tiny_model
from tests.views.browser import NARROW
from tests.views.conftest import browser, visit  # noqa: F401

PLAN = Plan(quick=True, variants=2, seed=0, dtype=None, revision=None, chat=None, system=None)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["reproduce", "--quick", "--variants", "2", *map(str, arguments)])
    return stop.value.code or 0


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run of a model that cannot load, and then of one that can."""
    root = tmp_path_factory.mktemp("reproduce")
    model = save_tiny_model(root / "<i>$tiny", "gpt2", max_position_embeddings=2048)
    (root / "broken").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reproduce.theory, "NAMES", ("approximation",))
        patch.setattr(report, "FIGURE_EXTENSIONS", (".svg",))
        code = run("--model", root / "broken", "--model", model, "--output", root / "out")
    return code, model, root / "out"


def test_every_claim_is_judged_though_one_model_failed(finished):
    code, _, output = finished
    saved = json.loads((output / "claims.json").read_text())
    assert code == 1
    assert len(saved["failures"]) == 1 and "broken" in saved["failures"][0]
    claims = {claim["id"]: claim for claim in saved["claims"]}
    assert list(claims)[: len(CLAIMS)] == [claim.id for claim in CLAIMS]
    assert "equation-3" in claims
    assert [name for name, claim in claims.items() if not claim["figures"]] in (
        ["instruction-tuning"],
        ["instruction-tuning", "sampling"],  # an untrained model may repeat no slot
    )
    assert claims["classifier"]["verdict"] == "not supported"
    assert claims["content-varies"]["verdict"] != "supported"
    page = (output / "report.html").read_text()
    assert "<i>" not in page and "&lt;i&gt;$tiny" in page
    for claim in claims.values():
        assert all((output / "figures" / f"{name}.svg").exists() for name in claim["figures"])


def test_every_picture_of_the_report_loads(finished, visit):  # noqa: F811
    output = finished[2]
    claims = json.loads((output / "claims.json").read_text())["claims"]
    page = visit(output / "report.html", viewport=NARROW)
    loaded = page.evaluate("[...document.images].map(own => own.complete && own.naturalWidth > 0)")
    assert loaded == [True] * sum(len(claim["figures"]) for claim in claims) != []
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]


def test_the_files_are_ordinary_results(finished):
    for path in finished[2].rglob("*.json"):
        assert {"format", "kind"} <= json.loads(path.read_text()).keys()
    (path,) = finished[2].glob("models/*/figure-12-paper.json")
    settings = tl.load_result(path).settings
    assert (settings["score"], settings["threshold"], settings["filler"]) == (
        "variance",
        0.35,
        "skip",
    )


def test_resuming_runs_only_what_is_missing_with_one_model_in_memory(finished, tmp_path):
    _, name, output = finished
    folder = Folder(shutil.copytree(output, tmp_path / "out"), PLAN)
    before = folder.steps(name)
    (files,) = folder.path.glob("models/*")
    (files / "offsets.json").write_text("{")
    (files / "last-letter-random.json").unlink()
    networks, ran, failures = [], [], []

    def load(name):
        model = load_model(name)
        networks.append(weakref.ref(model.network))
        return model

    def watched(step):
        def run(model):
            ran.append((step.names[0], networks[0]() is not None))
            return step.run(model)

        return step._replace(run=run)

    for _ in range(2):
        reproduce.run_model(name, [*map(watched, steps(PLAN))], folder, load, failures)
    assert (ran, len(networks), failures) == (
        [("offsets", True), ("last-letter-random", False)],
        1,
        [],
    )
    after = folder.steps(name)
    assert after["offsets"] == before["offsets"]
    assert after["last-letter-random"].words == before["last-letter-random"].words


def test_other_settings_or_a_folder_of_other_files_are_refused(finished, tmp_path, capsys):
    assert run("--model", finished[1], "--output", finished[2], "--seed", 1) == 2
    assert "seed = 0" in capsys.readouterr().err
    (tmp_path / "report.html").write_text("mine")
    assert run("--model", finished[1], "--output", tmp_path) == 2
    assert (tmp_path / "report.html").read_text() == "mine"


def test_with_no_model_that_loads_it_is_bad_input(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    assert run("--model", tmp_path / "empty", "--output", tmp_path / "out") == 2
    assert "No model gave a result" in capsys.readouterr().err
