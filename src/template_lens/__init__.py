"""Which words of a model's reasoning are template, which are content, and what they depend on.

The names here and in `template_lens.theory` are public. Everything else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from template_lens.analysis.check.check import check as check
    from template_lens.analysis.classify.classify import classify as classify
    from template_lens.analysis.locate.locate import locate as locate
    from template_lens.analysis.probe.probe import probe as probe
    from template_lens.analysis.stress.stress import stress as stress
    from template_lens.analysis.trace.trace import trace as trace
    from template_lens.analysis.vary import vary as vary
    from template_lens.errors import TemplateLensError as TemplateLensError
    from template_lens.models.front import load_model as load_model
    from template_lens.results.files import load_result as load_result
    from template_lens.runs.running import run as run
    from template_lens.runs.saved import load_run as load_run
    from template_lens.text.levels.sample import Sample as Sample
    from template_lens.text.problem import Problem as Problem
    from template_lens.text.stencils.stencil import Stencil as Stencil

# Each name is imported on first use, so that torch loads only when a model is needed.
_HOMES = {
    "Problem": "text.problem",
    "Sample": "text.levels.sample",
    "Stencil": "text.stencils.stencil",
    "TemplateLensError": "errors",
    "check": "analysis.check.check",
    "classify": "analysis.classify.classify",
    "load_model": "models.front",
    "load_result": "results.files",
    "load_run": "runs.saved",
    "locate": "analysis.locate.locate",
    "probe": "analysis.probe.probe",
    "run": "runs.running",
    "stress": "analysis.stress.stress",
    "trace": "analysis.trace.trace",
    "vary": "analysis.vary",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
