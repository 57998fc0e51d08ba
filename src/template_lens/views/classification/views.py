"""The views of a classification and of a variation. Those of a trace build on them."""

from template_lens.results.kinds import AnswerResult
from template_lens.views.classification.figure import figure
from template_lens.views.classification.rows import rows
from template_lens.views.classification.terminal import template_spans, terminal
from template_lens.views.lens import page

__all__ = ["figure", "html", "rows", "terminal"]


def html(result: AnswerResult, standalone: bool) -> str:
    return page.render("classification.html", result, standalone, extract=template_spans(result))
