"""`template-lens stress`."""

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver


def stress(
    question: problem_flags.ProblemFlags,
    model: options.ModelFlags,
    drawing: options.DrawingFlags,
    writing: options.WritingFlags,
    chat: options.ChatFlags,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Test whether an answer survives new numbers, and really depends on its steps."""
    with progress.quiet(quiet):
        asked = options.given(drawing, writing, chat)
        problem = problem_flags.checked_problem(question, asked, output)
        loaded = model.request().open()
        from template_lens.analysis.stress.stress import stress as analyse

        result = analyse(loaded, problem, **asked)
        deliver(result.show, result.save, output)
