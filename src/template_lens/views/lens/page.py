"""A page around the interactive text. Its template extends `lens/frame.html`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from template_lens.results.contrast import have_identical_words
from template_lens.results.kinds import AnswerResult
from template_lens.results.thinking import reply_start
from template_lens.views.common import captions, finding, page, tables
from template_lens.views.lens import legend
from template_lens.views.lens.overview import Sentence, overview, tally
from template_lens.views.lens.passage import Passage, passage, question
from template_lens.views.lens.script_data import script_data


class Pane(NamedTuple):
    """One result's question and answer."""

    # Empty where the page has only one.
    label: str
    result: AnswerResult
    finding: list[str]
    # By variant.
    questions: list[Markup]
    thinking: Passage
    # What the thinking holds, for when it is folded. Empty if there is none.
    thinking_tally: str
    reply: Passage
    overview: list[Sentence]
    data: dict[str, Any]


def render(template: str, result: AnswerResult, standalone: bool, **context: object) -> str:
    context |= {"result": result, "tables": tables}
    return render_together(template, [result], [""], standalone, **context)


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
    reply_at = reply_start(result)
    thought = sum(word.start < reply_at for word in result.words)
    return Pane(
        label=label,
        result=result,
        finding=finding.sentences(result),
        questions=[question(result, variant) for variant in range(variants)],
        thinking=passage(result, range(thought)),
        thinking_tally=tally(result.words[:thought]) if thought else "",
        reply=passage(result, range(thought, len(result.words))),
        overview=overview(result),
        data=script_data(result, label),
    )
