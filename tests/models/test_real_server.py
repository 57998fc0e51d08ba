import shutil
import threading
import time

import pytest

import template_lens as tl
from tests.models.real_server import SMOLLM, llama_server, transformers_serve, write_gguf

PROBLEM = tl.Problem(
    "Ola has 12 beads, finds 3 and loses 4. How many has she now? Answer in one line.",
    "12 + 3 = 15. 15 - 4 = 11. The answer is 11.",
)
OPTIONS = {"variants": 3, "max_new_tokens": 24}


@pytest.mark.real_model
def test_a_served_model_writes_what_the_local_one_does(smollm):
    name = smollm.info.name
    local = tl.stress(smollm, PROBLEM, **OPTIONS)
    with transformers_serve(name) as (address, _):
        served = tl.stress(tl.load_model(address, tokenizer=name), PROBLEM, **OPTIONS)
        chat = tl.stress(tl.load_model(address, served_name=name), PROBLEM, **OPTIONS)
        short = {"variants": 2, "max_new_tokens": 2, "temperature": 0.7}
        sampled = tl.stress(tl.load_model(address, served_name=name), PROBLEM, **short)
        with pytest.raises(tl.TemplateLensError, match="log-probabilities"):
            tl.classify(tl.load_model(address, served_name=name), PROBLEM)
    assert "may have ignored the temperature" in sampled.notes[0]
    assert {trial.test for trial in local.trials} == {"variant", "step", "cut"}
    assert any(trial.value for trial in local.trials)
    assert (served.trials, served.controls) == (local.trials, local.controls)
    assert chat.trials == tuple(trial for trial in local.trials if trial.test == "variant")


@pytest.fixture(scope="module")
def gguf_file(tmp_path_factory):
    if shutil.which("llama-server") is None:
        pytest.skip("llama-server is not installed")
    pytest.importorskip("gguf")
    path = tmp_path_factory.mktemp("llama") / "smol.gguf"
    write_gguf(path)
    yield path
    path.unlink()


def sum_of(first):
    answer = f" She has {first} + 23 = {first + 23}."
    return tl.Problem(f"Ola has {first} pens and finds 23. How many has she?", answer)


@pytest.mark.real_model
def test_llama_server_gives_the_local_verdicts(smollm, gguf_file):
    options = {"kinds": ["number"], "chat": False}
    local = tl.classify(smollm, sum_of(14), **options)
    with llama_server(gguf_file) as (address, _):
        served = tl.classify(tl.load_model(address, tokenizer=SMOLLM), sum_of(14), **options)
        with pytest.raises(tl.TemplateLensError, match="not the tokenizer's"):
            tl.classify(tl.load_model(address, tokenizer="distilbert/distilgpt2"), sum_of(14))
    tested = [pair for pair in zip(served.words, local.words, strict=True) if pair[1].p]
    assert "followed" in {word.verdict for word, _ in tested}
    for word, own in tested:
        assert (word.verdict, word.written) == (own.verdict, own.written)


@pytest.mark.real_model
def test_a_killed_server_loses_nothing_and_the_run_resumes(gguf_file, tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPLATE_LENS_REQUESTS", "1")
    problems = [sum_of(first) for first in (14, 15, 16)]
    options = {"output": tmp_path, "kinds": ["number"], "chat": False, "variants": 3}

    def saved():
        return {path: path.read_bytes() for path in tmp_path.glob("results/*.json")}

    def kill_after_one_result(process):
        while process.poll() is None and not saved():
            time.sleep(0.01)
        process.kill()

    with llama_server(gguf_file) as (address, process):
        threading.Thread(target=kill_after_one_result, args=[process], daemon=True).start()
        with pytest.raises(tl.TemplateLensError, match="could not be reached"):
            tl.run(tl.load_model(address, tokenizer=SMOLLM), problems, **options)
    kept = saved()
    with llama_server(gguf_file) as (address, _):
        tl.run(tl.load_model(address, tokenizer=SMOLLM), problems, **options)
    assert 0 < len(kept) < len(saved()) == 3 and kept.items() < saved().items()
