"""Pretrained models, loaded once. Mark each test that uses one `real_model`."""

import pytest

from template_lens import progress


@pytest.fixture(autouse=True)
def _no_width_from_outside(monkeypatch):
    """A shell or a test runner may export its own width, and tables would then wrap."""
    monkeypatch.delenv("COLUMNS", raising=False)


def _load(name):
    from template_lens.models.loading import load_model

    with progress.quiet():
        return load_model(name, device="cpu")


@pytest.fixture(scope="session")
def smollm():
    return _load("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="session")
def distilgpt2():
    return _load("distilbert/distilgpt2")
