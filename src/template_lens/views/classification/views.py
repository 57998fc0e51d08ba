"""The views of a classification and of a variation. Those of a trace build on them."""

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import hole_numbers
from template_lens.views.classification.figure import figure
from template_lens.views.classification.rows import rows
from template_lens.views.classification.terminal import terminal
from template_lens.views.common import lens

__all__ = ["figure", "html", "rows", "terminal"]


def html(result: AnswerResult, standalone: bool) -> str:
    return lens.render("classification.html", result, standalone, holes=hole_numbers(result.words))
