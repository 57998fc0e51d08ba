"""The views of a classification and of a variation. Those of a trace build on them."""

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import hole_numbers, leading_space
from template_lens.views.classification.figure import figure
from template_lens.views.classification.rows import rows
from template_lens.views.classification.terminal import terminal
from template_lens.views.common.direction import with_keys
from template_lens.views.lens import page

__all__ = ["figure", "html", "rows", "terminal"]


def html(result: AnswerResult, standalone: bool) -> str:
    parts: list[tuple[str, str]] = []
    for word, hole in zip(result.words, hole_numbers(result.words), strict=True):
        if hole is None:
            parts.append((word.text, ""))
        else:
            parts += [(leading_space(word.text), ""), (f"{{{hole}}}", "tl-content")]
    return page.render("classification.html", result, standalone, extract=with_keys(parts))
