"""A run on the GPU's schedule, here on the CPU."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

import template_lens as tl
from template_lens.models.schedule import CPU, GPU
from template_lens.results.settings import Settings
from template_lens.runs.executing import preparing
from template_lens.runs.executing.job import Job, Task
from template_lens.runs.executing.workers import Backlog
from tests.runs.commands import DEADLINE_SECONDS, labels, reasons, sums
from tests.support import tiny_network, tiny_tokenizer

# No `if __name__ == "__main__"`, as in most scripts.
SCRIPT = """
import json, sys
import template_lens as tl
from template_lens.results.settings import Settings
from template_lens.runs.executing.job import Job, Task
from template_lens.runs.executing.preparing import Preparer
from template_lens.runs.storing.folder import open_run

print("started")
job = Job("classify", Settings.of(variants=3))
tasks = [Task(entry, entry.answer) for entry in open_run(sys.argv[1]).entries()]
preparer = Preparer(job, helpers=1)
preparer._is_warm = True
setups = [task.setup for task in preparer.prepared(tasks)]
assert not preparer._executor.submit(eval, "'torch' in __import__('sys').modules").result()
preparer.close()
print(json.dumps([setup and setup.values for setup in setups]))
"""


@pytest.fixture(scope="module")
def model():
    return tl.load_model(tiny_network(), tokenizer=tiny_tokenizer())


def problems(count=6):
    good = [tl.Problem(row["question"], row["answer"]) for row in sums(count)]
    return [*good[:2], tl.Problem("why is it so?", "it is so."), *good[2:]]


def passes_of_run(model, output, **options):
    passes = []
    with model.network.register_forward_hook(lambda *_: passes.append(1)):
        tl.run(model, problems(), output=output, variants=3, quiet=True, **options)
    return len(passes)


@pytest.mark.parametrize("options", [{}, {"analysis": "trace"}])
def test_problems_share_passes_and_keep_their_results(model, tmp_path, options):
    alone = passes_of_run(model.on_schedule(replace(GPU, problems=1)), tmp_path / "a", **options)
    together = passes_of_run(model.on_schedule(GPU), tmp_path / "b", **options)
    assert together < alone / 2
    assert labels(tmp_path / "a") == labels(tmp_path / "b") != {}
    assert reasons(tmp_path / "b") == [(3, "no slot")]
    for one, other in zip(*(tl.load_run(tmp_path / name).results for name in "ab"), strict=True):
        scores = [word.score for word in one.words]
        assert [word.score for word in other.words] == pytest.approx(scores, abs=1e-5)
        assert [word.written for word in other.words] == [word.written for word in one.words]


def test_helpers_prepare_the_same_variants_from_a_plain_script(model, tmp_path):
    run = tl.run(model, problems(3), output=tmp_path / "run", variants=3, quiet=True)
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", tmp_path / "run"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE_SECONDS)
    assert done.stderr == ""
    started, printed = done.stdout.splitlines()
    values = json.loads(printed)
    assert started == "started" and values.pop(2) is None
    columns = ((slot.values for slot in result.slots) for result in run.results)
    assert values == [[list(row) for row in zip(*own, strict=True)] for own in columns]


def test_a_run_goes_on_if_no_helper_can_start(monkeypatch):
    def refuse(helpers):
        raise OSError("no more processes")

    monkeypatch.setattr(preparing, "start_helpers", refuse)
    tasks = [Task(None, "a"), Task(None, "b")]
    assert list(preparing.Preparer(Job("classify", Settings.of()), 2).prepared(tasks)) == tasks


@pytest.mark.parametrize(
    ("schedule", "answer", "sizes"),
    [(CPU, "given", [1] * 70), (GPU, "given", [32, 32, 3, 3]), (GPU, None, [35, 35])],
)
def test_a_clusters_steps_suit_its_device_and_reach_every_worker(schedule, answer, sizes):
    backlog = Backlog(iter([Task(None, answer)] * 70), schedule)
    assert [len(step) for step in iter(lambda: backlog.take(workers=2), None)] == sizes
