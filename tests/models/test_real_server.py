import pytest

import template_lens as tl
from tests.models.real_server import transformers_serve

PROBLEM = tl.Problem(
    "Ola has 12 beads, finds 3 and loses 4. How many has she now? Answer in one line.",
    "12 + 3 = 15. 15 - 4 = 11. The answer is 11.",
)
OPTIONS = {"variants": 3, "max_new_tokens": 24}


@pytest.mark.real_model
def test_a_served_model_writes_what_the_local_one_does(smollm, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    name = smollm.info.name
    local = tl.stress(smollm, PROBLEM, **OPTIONS)
    with transformers_serve(name) as address:
        served = tl.stress(tl.load_model(address, tokenizer=name), PROBLEM, **OPTIONS)
        chat = tl.stress(tl.load_model(address, served_name=name), PROBLEM, **OPTIONS)
    assert {trial.test for trial in local.trials} == {"variant", "step", "cut"}
    assert any(trial.value for trial in local.trials)
    assert (served.trials, served.controls) == (local.trials, local.controls)
    assert chat.trials == tuple(trial for trial in local.trials if trial.test == "variant")
