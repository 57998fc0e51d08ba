"""A stress test in the terminal, on a page, as rows and as a figure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType

from template_lens.results import stress
from template_lens.results.stress import Outcome, Stress, Test, Trial
from template_lens.views.common import captions, page
from template_lens.views.common.figures import COLUMN, INK, MUTED, new_figure
from template_lens.views.common.sheet import Sheet
from template_lens.views.common.terminal import Prose, heading, table, text
from template_lens.views.stress import passages, wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CHANGES: dict[Test, str] = {"variant": "slots", "step": "planted", "cut": "place"}
_BARS: dict[Outcome, tuple[str, str]] = {
    "follows": ("expected value", "#A9D6F5"),
    "original": ("original's value", "#F8CF8F"),
    "other": ("other value", "#E9BBD4"),
    "none": ("no value", "#E4E7EC"),
}
_GROUPS: dict[stress.Group, str] = {
    "variant": "New questions",
    "step": "Planted errors",
    "final step": "In the final result",
    "cut": "Cuts",
}
_CHART_HEIGHT = 1.65


def terminal(result: Stress, colour: bool) -> Group:
    headline, *rest = wording.sentences(result)
    return Group(
        Prose(text(headline, "bold"), " ", " ".join(rest)),
        *(Prose(text("Note: ", "bold"), remark) for remark in wording.remarks(result)),
        heading("Question", captions.setup(result)),
        Prose(result.prompt.rstrip()),
        heading("Answer", f"{captions.author(result)}; final value {wording.value(result.value)}"),
        Prose(result.answer.strip()),
        *(part for test in wording.TITLES for part in _section(result, test)),
    )


def _section(result: Stress, test: Test) -> Iterator[RenderableType]:
    trials = wording.trials_of(result, test)
    if not trials:
        return
    columns = {
        _CHANGES[test]: [wording.change(result, trial) for trial in trials],
        "expected": [wording.value(trial.expected, "") for trial in trials],
        "wrote": [wording.value(trial.value, "-") for trial in trials],
        "outcome": [wording.outcome(result, trial)[0] for trial in trials],
        "first leaves the working at": [wording.departure(trial) for trial in trials],
        "not counted, since": [stress.why_not_counted(result, trial) or "" for trial in trials],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    yield heading(wording.TITLES[test], wording.METHODS[test])
    yield table(list(filled), zip(*filled.values(), strict=True))


def html(result: Stress, standalone: bool) -> str:
    return page.render(
        "stress.html",
        title=result.prompt,
        standalone=standalone,
        result=result,
        captions=captions,
        stress=stress,
        wording=wording,
        passages=passages,
    )


def rows(result: Stress) -> list[dict[str, object]]:
    """A row for each trial."""
    return [_row(result, trial) for trial in result.trials]


def _row(result: Stress, trial: Trial) -> dict[str, object]:
    left = trial.departure
    return {
        **trial.model_dump(exclude={"departure"}),
        "original": result.value,
        "counted": not stress.why_not_counted(result, trial),
        "final_step": stress.group_of(result, trial) == "final step",
        "departure": trial.written[left.start : left.end] if left else None,
        "departure_expected": left.expected if left else None,
    }


def figure(result: Stress) -> Figure:
    """The finding, above a bar for each test with the outcomes of the trials that count."""
    sheet = Sheet(COLUMN)
    sheet.finding(wording.sentences(result))
    sheet.caption(captions.setup(result))
    height = sheet.height + _CHART_HEIGHT
    with new_figure(COLUMN, height) as drawing:
        drawing.set_layout_engine("none")
        sheet.draw(drawing.add_axes((0, _CHART_HEIGHT / height, 1, sheet.height / height)))
        _draw_bars(drawing.add_axes((0.33, 0.62 / height, 0.63, 1 / height)), result)
    return drawing


def _draw_bars(axes: Axes, result: Stress) -> None:
    from matplotlib.ticker import MaxNLocator

    found = [stress.outcomes(result, group) for group in _GROUPS]
    left = [0] * len(found)
    for outcome, (name, tint) in _BARS.items():
        counts = [own[outcome] for own in found]
        bars = axes.barh(list(_GROUPS.values()), counts, left=left, color=tint, label=name)
        axes.bar_label(bars, [str(n or "") for n in counts], label_type="center", color=INK)
        left = [start + count for start, count in zip(left, counts, strict=True)]
    for row, total in enumerate(left):
        if not total:
            axes.text(0, row, " no trial counts", va="center", color=MUTED, size=7)
    axes.set(xlim=(0, max(*left, 1)), xlabel="trials")
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.figure.legend(loc="lower center", ncols=4, fontsize=6, columnspacing=1, handlelength=1)
