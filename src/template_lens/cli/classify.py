"""`template-lens classify`."""

from functools import partial

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver
from template_lens.cli.show import ShowVariants


def classify(
    question: problem_flags.ProblemFlags,
    model: options.ModelFlags,
    drawing: options.DrawingFlags,
    words: options.WordFlags,
    scoring: options.ScoringFlags,
    writing: options.WritingFlags,
    chat: options.ChatFlags,
    show_variants: ShowVariants = False,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Label each word of an answer, and measure whether a model follows it."""
    with progress.quiet(quiet):
        asked = options.given(drawing, words, scoring, writing, chat)
        problem = problem_flags.checked_problem(question, asked, output)
        loaded = options.open_model(model.request())
        from template_lens.analysis.classify.classify import classify as analyse

        result = analyse(loaded, problem, **asked)
        deliver(partial(result.show, variants=show_variants), result.save, output)
