"""Whether a result is the one that its file's name promises."""

from template_lens.results.kinds import AnswerResult, Result
from template_lens.runs.storing.records import Entry, Manifest


def foreign_part(result: Result, entry: Entry, manifest: Manifest) -> str | None:
    """What shows that the result is another problem's or another run's, if anything does."""
    agrees = {
        "question": result.prompt == entry.prompt,
        "prefix": result.prefix == entry.prefix,
        "answer": _has_given_answer(result, entry),
        "solution": result.solution in (None, entry.solution),
    }
    return next((part for part, same in agrees.items() if not same), None)


def _has_given_answer(result: Result, entry: Entry) -> bool:
    if entry.answer is None or getattr(result, "answer_by", None) != "user":
        return True
    rest = result.unanalysed if isinstance(result, AnswerResult) else ""
    return entry.answer.endswith(result.answer + rest)
