"""`template-lens vary`."""

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver


def vary(
    question: problem_flags.ProblemFlags,
    drawing: options.DrawingFlags,
    words: options.WordFlags,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Carry other names and numbers through a given answer. This needs no model."""
    with progress.quiet(quiet):
        asked = options.given(drawing, words)
        problem = problem_flags.checked_problem(question, asked, output)
        from template_lens.analysis.vary import vary as analyse

        result = analyse(problem, **asked)
        deliver(result.show, result.save, output)
