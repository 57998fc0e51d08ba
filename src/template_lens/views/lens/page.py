"""A page around the interactive text. Its template extends `lens/frame.html`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from template_lens.results.contrast import have_identical_words
from template_lens.results.kinds import AnswerResult
from template_lens.views.common import captions, finding, page, tables
from template_lens.views.lens import legend
from template_lens.views.lens.overview import Sentence, overview
from template_lens.views.lens.passage import Passage, passage, question, slot_style
from template_lens.views.lens.script_data import script_data


class Pane(NamedTuple):
    """One result's question and answer."""

    # Empty where the page has only one.
    label: str
    result: AnswerResult
    finding: list[str]
    # By variant.
    questions: list[Markup]
    answer: Passage
    overview: list[Sentence]
    data: dict[str, Any]


def render(template: str, result: AnswerResult, standalone: bool, **context: object) -> str:
    return render_together(
        template,
        [result],
        [""],
        standalone,
        result=result,
        tables=tables,
        slot_styles=[slot_style(result, slot.id) for slot in result.slots],
        **context,
    )


def render_together(
    template: str,
    results: Sequence[AnswerResult],
    labels: Sequence[str],
    standalone: bool,
    **context: object,
) -> str:
    """The control reaches the variants that every result has."""
    variants = min(len(result.variants) for result in results)
    return page.render(
        template,
        title=results[0].prompt,
        standalone=standalone,
        captions=captions,
        panes=[_pane(*each, variants) for each in zip(results, labels, strict=True)],
        variants=variants,
        aligned=have_identical_words(results),
        legend=legend.entries(results),
        **context,
    )


def _pane(result: AnswerResult, label: str, variants: int) -> Pane:
    return Pane(
        label=label,
        result=result,
        finding=finding.sentences(result),
        questions=[question(result, variant) for variant in range(variants)],
        answer=passage(result),
        overview=overview(result),
        data=script_data(result, label),
    )
