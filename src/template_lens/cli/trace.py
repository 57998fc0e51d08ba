"""`template-lens trace`."""

from functools import partial
from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver
from template_lens.results.settings import Settings
from template_lens.text.levels.grouping import PlainGroup, parse_level, resolve_levels
from template_lens.text.problem import Problem

Level = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SLOT; WORDS=ALT|ALT",
        rich_help_panel="Problem",
        help="Put these slots, and template words with other wordings, on the next level from 2 "
        "up. May be repeated. Without it, the levels are found.",
    ),
]


def trace(
    question: problem_flags.ProblemFlags,
    model: options.ModelFlags,
    drawing: options.DrawingFlags,
    words: options.WordFlags,
    scoring: options.ScoringFlags,
    writing: options.WritingFlags,
    chat: options.ChatFlags,
    level: Level = None,
    matrix: options.Matrix = False,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Find the slots and earlier words that each word of an answer depends on."""
    with progress.quiet(quiet):
        asked = options.given(drawing, words, scoring, writing, chat)
        problem = problem_flags.checked_problem(question, asked, output)
        levels = _levels_of(level or [], problem, Settings.among(asked))
        loaded = options.open_model(model.request())
        from template_lens.analysis.trace.trace import trace as analyse

        result = analyse(loaded, problem, levels=levels, **asked)
        deliver(partial(result.show, matrix=matrix), result.save, output)


def _levels_of(flags: list[str], problem: Problem, settings: Settings) -> list[PlainGroup] | None:
    from template_lens.text.slots.slot import traceable_slots

    levels = [parse_level(flag) for flag in flags] or None
    resolve_levels(levels, problem.prompt, problem.answer, traceable_slots(problem, settings.kinds))
    return levels
