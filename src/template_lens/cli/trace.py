"""`template-lens trace`."""

from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver
from template_lens.text.levels.grouping import PlainGroup, check_levels, parse_level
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
    prompt: problem_flags.Prompt = None,
    answer: problem_flags.Answer = None,
    prefix: problem_flags.Prefix = None,
    slot: problem_flags.Slots = None,
    level: Level = None,
    file: problem_flags.File = None,
    example: problem_flags.Example = None,
    model: options.Model = options.DEFAULT_MODEL,
    device: options.Device = None,
    dtype: options.Dtype = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    variants: options.Variants = None,
    seed: options.Seed = None,
    method: options.Method = None,
    score: options.Score = None,
    threshold: options.Threshold = None,
    filler: options.Filler = None,
    fillers: options.Fillers = None,
    word_rule: options.WordRule = None,
    max_new_tokens: options.MaxNewTokens = None,
    max_words: options.MaxWords = None,
    temperature: options.Temperature = None,
    chat: options.Chat = None,
    system: options.System = None,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Find the slots and earlier words that each word of an answer depends on."""
    with progress.quiet(quiet):
        problem, settings = problem_flags.checked_request(locals())
        levels = _checked_levels(level or [], problem)
        loaded = options.open_model(model, device, dtype, revision, trust_remote_code)
        from template_lens.analysis.trace.trace import trace as analyse

        result = analyse(loaded, problem, levels=levels, **settings)
        deliver(result.show, result.save, output)


def _checked_levels(flags: list[str], problem: Problem) -> list[PlainGroup] | None:
    from template_lens.text.slots.tracing_limit import traceable_slots

    levels = [parse_level(flag) for flag in flags] or None
    check_levels(levels, problem.prompt, problem.answer, traceable_slots(problem))
    return levels
