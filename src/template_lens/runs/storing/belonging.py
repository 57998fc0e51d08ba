"""Whether a result is the one that its file's name promises."""

from template_lens.results.kinds import AnswerResult, Result
from template_lens.results.records import ModelInfo
from template_lens.runs.storing.records import Entry, Manifest, problem_seed


def foreign_part(result: Result, entry: Entry, manifest: Manifest) -> str | None:
    """What shows that the result is another problem's or another run's, if anything does."""
    run_seed, run_system = manifest.settings.get("seed", 0), manifest.settings.get("system")
    agrees = {
        "question": result.prompt == entry.prompt,
        "prefix": result.prefix == entry.prefix,
        "answer": _has_given_answer(result, entry),
        "solution": result.solution in (None, entry.solution),
        "seed": result.settings.get("seed") in (None, run_seed, problem_seed(run_seed, entry)),
        "model": _essentials(result.model) == _essentials(manifest.model),
        "system message": result.settings.get("system") in (None, entry.system, run_system),
    }
    return next((part for part, same in agrees.items() if not same), None)


def _essentials(model: ModelInfo | None) -> tuple[object, ...] | None:
    """A model's name and device may change when its run is resumed."""
    return (model.parameters, model.dtype) if model else None


def _has_given_answer(result: Result, entry: Entry) -> bool:
    if entry.answer is None or getattr(result, "answer_by", None) != "user":
        return True
    rest = result.unanalysed if isinstance(result, AnswerResult) else ""
    return entry.answer == result.answer + rest
