import json
import subprocess
import sys

import pytest

from template_lens import Stencil, TemplateLensError, theory
from template_lens.cli.main import main
from template_lens.results.checks import Check
from template_lens.theory.experiments import catalogue as experiments
from template_lens.theory.experiments import composition, sample_counts
from template_lens.theory.experiments.claims import claims_of
from template_lens.theory.experiments.outcomes import (
    Compose,
    ComposeTrial,
    Example,
    OneShot,
    Samples,
    points,
)
from template_lens.theory.experiments.tasks import POINTING


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["theory", *map(str, arguments)])
    return stopped.value.code


def test_prefix_code_ends_in_289_quarters(tmp_path, capsys):
    assert command("prefix-code", "--grid", 4, "--input", "0,1/4", "-o", tmp_path / "x.json") == 0
    assert capsys.readouterr().out.endswith("289/4\n")
    saved = json.loads((tmp_path / "x.json").read_text())
    assert (saved["format"], saved["kind"], saved["values"]) == (1, "prefix-code", ["0", "289/4"])


def test_prefix_code_needs_no_torch():
    script = (
        "import atexit, sys; from template_lens.cli.main import main;"
        "atexit.register(lambda: print('torch' in sys.modules));"
        "main(['theory', 'prefix-code', '--grid', '4', '--input', '0'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "False")


def test_every_public_name_exists():
    assert all(getattr(theory, name).__name__ == name for name in theory.__all__)


def test_one_shot_gives_the_exact_template_for_every_seed(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sample_counts, "NEW_QUESTIONS", 8)
    paths = tmp_path / "x.json", tmp_path / "x.svg"
    assert command("one-shot", "--steps", 60, "-o", paths[0], "-o", paths[1]) == 0
    saved = json.loads(paths[0].read_text())
    assert saved["exact_template"]["tc"] == [1, 1, 1]
    assert len(saved["exact_template"]["ordinary"]) == 3
    assert "Proposition 1: supported" in capsys.readouterr().out
    assert paths[1].stat().st_size > 1000
    assert experiments.load(paths[0]).exact_template == saved["exact_template"]


def test_samples_trains_both_models_at_each_count_on_a_users_stencil(tmp_path, capsys):
    stencil, saved = tmp_path / "echo.toml", tmp_path / "x.json"
    stencil.write_text('prompt = "Say {a}"\nanswer = "{a}."\nslots.a = { min = 0, max = 9 }')
    flags = ("--counts", "4,2", "--seeds", 1, "--steps", 2, "--stencil", stencil)
    assert command("samples", *flags, "-o", saved, "-o", tmp_path / "x.svg") == 0
    outcome = experiments.load(saved)
    runs = [(trial.model, trial.samples) for trial in outcome.trials]
    assert runs == [("tc", 2), ("ordinary", 2), ("tc", 4), ("ordinary", 4)]
    assert outcome.settings["new_questions"] == 6
    assert "Raise --steps" in capsys.readouterr().out


def test_compose_combines_levels_with_the_sparse_matrix(tmp_path):
    saved = tmp_path / "x.json"
    assert (
        command("compose", "--seeds", 1, "--steps", 50, "-o", saved, "-o", tmp_path / "x.svg") == 0
    )
    outcome = experiments.load(saved)
    assert outcome.models == ["sparse", "full", "ordinary"]
    assert outcome.shares("whole_answer", "sparse") == [1, 1]
    assert [trial.consistent_and_right for trial in outcome.of("sparse")] == [6, 3]


def test_new_questions_are_never_trained_on():
    splits = sample_counts._splits(POINTING, [1, 64], seed=0)
    splits += [composition.split(diagonals, seed=0) for diagonals in (1, 2)]
    sizes = []
    for split in splits:
        for training, new in zip(split.training, split.new, strict=True):
            assert not {s.prompt for s in training} & {s.prompt for s in new}
        sizes.append((len(training), len(new)))
    assert sizes == [(1, 50), (64, 50), (3, 6), (6, 3)]


def test_stencils_that_cannot_be_learned_or_tested_are_refused():
    with pytest.raises(TemplateLensError, match="only 1 different question"):
        sample_counts.one_shot([0], 1, [Stencil("Say {a}", "{a}", {"a": [1]})])
    with pytest.raises(TemplateLensError, match="the same prompt"):
        sample_counts.one_shot([0], 1, [POINTING[0], POINTING[0]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prefix-code", "--grid", 4, "--input", "0,5/4"], "off the grid's range"),
        (["prefix-code", "--grid", 4, "--input", "0,,x"], "not a finite number"),
        (["prefix-code", "--grid", 0, "--input", "0"], "The grid"),
        (["samples", "--counts", "1,many"], "--counts cannot be"),
        (["samples", "--counts", "0"], "--counts cannot be"),
        (["one-shot", "--stencil", "absent.toml"], "no stencil"),
        (["compose", "--output", "x.csv"], "its extension should be"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, message, capsys):
    assert command(*arguments) == 2
    assert message in capsys.readouterr().err


def test_only_all_is_shown_as_100_percent():
    assert [points(share) for share in (0, 0.001, 0.5, 0.999, 1)] == [0, 1, 50, 99, 100]


def trial(model, holds=True, **fields):
    check = Check(
        statement="Definition 5", level=1, holds=holds, compared=1, failed=0, counter_example=None
    )
    defaults = dict.fromkeys(["samples", "parameters", "reproduced", "exact_template"], 1)
    defaults |= dict.fromkeys(["seed", "whole_answer", "merge_error"], 0)
    defaults |= {"consistent": 0, "consistent_and_right": 0}
    example = Example(prompt="", expected="", written="")
    return ComposeTrial(model=model, example=example, checks=[check], **defaults | fields)


def verdicts(kind, trials):
    outcome = kind(settings={"combinations": 9}, cpu_seconds=0, trials=trials)
    return {claim.id: finding.verdict for claim, finding in claims_of(outcome)}


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({}, "supported"),
        ({"exact_template": 0.99}, "not supported"),
        ({"reproduced": 0.5}, "inconclusive"),
    ],
)
def test_the_rule_for_one_sample(fields, verdict):
    assert verdicts(OneShot, [trial("tc", **fields), trial("ordinary")]) == {"one-sample": verdict}


@pytest.mark.parametrize(
    ("tc", "ordinary", "verdict"),
    [
        ((0.9, 0.8), 0.7, "supported"),
        ((0.7, 0.8), 0.9, "not supported"),
        ((0.9, 0.7), 0.7, "inconclusive"),
        ((0.3, 0.3), 0.1, "inconclusive"),
    ],
)
def test_the_rule_for_fewer_samples(tc, ordinary, verdict):
    trials = [trial("tc", seed=seed, whole_answer=share) for seed, share in enumerate(tc)]
    trials += [trial("ordinary", seed=seed, whole_answer=ordinary) for seed in range(2)]
    assert verdicts(Samples, trials) == {"fewer-samples": verdict}


@pytest.mark.parametrize(
    ("sparse", "expected"),
    [
        ({"whole_answer": 1, "consistent": 2, "consistent_and_right": 2}, ["supported"] * 3),
        ({"holds": False, "consistent": 2, "consistent_and_right": 1}, ["not supported"] * 3),
        ({"reproduced": 0}, ["supported", "inconclusive", "inconclusive"]),
    ],
)
def test_the_rules_for_composition(sparse, expected):
    trials = [trial("sparse", **sparse), trial("full"), trial("ordinary")]
    assert list(verdicts(Compose, trials).values()) == expected
