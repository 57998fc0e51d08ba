"""A probe in the terminal, as a page, as rows and as a figure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from markupsafe import Markup
from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.probe import Probe, Separation
from template_lens.results.records import leading_space
from template_lens.views.common.figures import PAGE, can_draw, inline_figure
from template_lens.views.common.page import render
from template_lens.views.common.tables import Table
from template_lens.views.common.terminal import (
    Prose,
    heading,
    labelled,
    legend,
    sections,
    text,
)
from template_lens.views.probe import figures as probe_figures
from template_lens.views.typesetting.spans import Span

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BAR_WIDTH = 24


def terminal(result: Probe, colour: bool) -> RenderableType:
    return Group(
        Prose(text(_title(result), "bold"), text(f"  {_summary(result)}", "dim")),
        heading("Prompt", "variant 0"),
        Prose(result.prompt.rstrip()),
        heading("Answer", "with the stencil's labels"),
        Prose(labelled(result.words, colour)),
        legend(result.words, colour),
        *sections(_scores(result)),
        heading("Separation"),
        *map(Prose, _findings(result)),
        *sections(_controls(result), _layers(result)),
        *(Prose(f"\nNote: {note}") for note in result.notes),
    )


def html(result: Probe, standalone: bool) -> str:
    return render(
        "probe.html",
        title=_title(result),
        standalone=standalone,
        result=result,
        summary=_summary(result),
        findings=_findings(result),
        controls=_controls(result),
        words=_scores(result),
        answer=_answer(result),
        figures=_inline_figures(result) if can_draw() else {},
    )


def rows(result: Probe) -> list[dict[str, object]]:
    return [
        {
            "index": index,
            "text": word.text,
            "start": word.start,
            "end": word.end,
            "label": word.label,
            "score": word.score,
            **{name: control.scores[index] for name, control in result.controls.items()},
            **{f"layer_{at}": layer.scores[index] for at, layer in enumerate(result.layers)},
        }
        for index, word in enumerate(result.words)
    ]


def figure(result: Probe) -> Figure:
    return probe_figures.whole_probe(result)


def _answer(result: Probe) -> Iterator[Span]:
    for word in result.words:
        title = f"{word.label}, score {word.score:.3f}"
        yield Span(leading_space(word.text))
        yield Span(word.text.lstrip(), {"class": f"tl-{word.label}", "title": title})


def _controls(result: Probe) -> Table:
    curves = probe_figures.with_controls(result) if result.auc is not None else {}
    rows = [(name, *_auc_cells(curve)) for name, curve in curves.items()]
    hint = "" if "random_weights" in result.controls else "--random-weights adds one more"
    return Table("Controls", hint, ("ranked by", "AUC", "95% interval"), rows, " r")


def _layers(result: Probe) -> Table:
    layers = result.layers if result.auc is not None else ()
    rows = [(str(index), *_auc_cells(layer)) for index, layer in enumerate(layers)]
    remark = "the spread of the hidden state; 0 is the embedding"
    return Table("Layers", remark, ("layer", "AUC", "95% interval"), rows, "rr")


def _title(result: Probe) -> str:
    return f"Probe of {one_line(result.stencil) or 'a stencil'}"


def _summary(result: Probe) -> str:
    content = sum(word.label == "content" for word in result.words)
    return (
        f"{one_line(result.model.name)}, {counted(len(result.variants), 'variant')}, "
        f"{counted(content, 'content word')} and "
        f"{counted(len(result.words) - content, 'template word')}"
    )


def _findings(result: Probe) -> list[str]:
    if result.auc is None or result.best_threshold is None:
        missing = "content" if result.words[0].label == "template" else "template"
        return [f"AUC is undefined: the answer has no {missing} words."]
    auc, interval = _auc_cells(result)
    above = [word.label for word in result.words if word.score > result.best_threshold]
    labels = [word.label for word in result.words]
    return [
        f"AUC {auc} (95% interval: {interval}), by the {result.settings.get('score')} score.",
        f"The best threshold is {result.best_threshold:.3g}. Above it are "
        f"{above.count('content')} of {counted(labels.count('content'), 'content word')} and "
        f"{above.count('template')} of {counted(labels.count('template'), 'template word')}.",
    ]


def _auc_cells(curve: Probe | Separation) -> tuple[str, str]:
    auc = "undefined" if curve.auc is None else f"{curve.auc:.3f}"
    bounds = curve.auc_interval
    return auc, "{:.3f} to {:.3f}".format(*bounds) if bounds else "too few words"


def _scores(result: Probe) -> Table:
    top = max(word.score for word in result.words) or 1
    threshold = result.best_threshold
    rows = []
    for index, word in enumerate(result.words):
        is_content = word.label == "content"
        bar = ("#" if is_content else "-") * round(_BAR_WIDTH * word.score / top)
        misplaced = threshold is not None and (word.score > threshold) != is_content
        remark = f"{'below' if is_content else 'above'} the threshold" if misplaced else ""
        others = ", ".join(one_line(fill, 20) for fill in word.fills[1:4]) if is_content else ""
        cells = (one_line(word.text, 24), word.label, f"{word.score:.3f}", bar, remark, others)
        rows.append((str(index), *cells))
    headers = ("#", "word", "label", "score", "", "", "in other variants")
    return Table("Scores", "", headers, rows, "r  r")


def _inline_figures(result: Probe) -> dict[str, Markup]:
    figures = {"bars": inline_figure(probe_figures.word_bars(result, PAGE), "Each word's score")}
    if result.roc:
        curves = probe_figures.roc_curves(probe_figures.with_controls(result))
        figures["roc"] = inline_figure(curves, "ROC curves of the score and its controls")
    if result.layers:
        heat = probe_figures.heat_map(result, PAGE)
        figures["heat"] = inline_figure(heat, "Each word's spread at each layer")
    if result.layers and result.roc:
        figures["layers"] = inline_figure(probe_figures.layer_curves({"": result}), "AUC by layer")
    return figures
