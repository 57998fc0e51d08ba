"""The views of a classification and of a variation. Those of a trace build on them."""

from template_lens.results.kinds import AnswerResult
from template_lens.views.classification.figure import figure
from template_lens.views.classification.rows import rows
from template_lens.views.classification.terminal import template_parts, terminal
from template_lens.views.lens import page
from template_lens.views.typesetting.spans import Span

__all__ = ["figure", "html", "rows", "terminal"]


def html(result: AnswerResult, standalone: bool) -> str:
    key = {"class": "tl-key tl-content"}
    template = [Span(text, key if is_hole else {}) for text, is_hole in template_parts(result)]
    return page.render("classification.html", result, standalone, template_spans=template)
