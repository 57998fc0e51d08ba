"""`template-lens locate`."""

from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options, problem_flags
from template_lens.cli.output import deliver

Word = Annotated[
    int | None,
    typer.Option(
        metavar="INDEX",
        help="The word of the answer to locate, counted from 0.",
        show_default="the last computed word, or else the last content word",
        rich_help_panel="Problem",
    ),
]


def locate(
    question: problem_flags.ProblemFlags,
    model: options.ModelFlags,
    drawing: options.DrawingFlags,
    writing: options.WritingFlags,
    chat: options.ChatFlags,
    word: Word = None,
    max_words: options.MaxWords = None,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Show which layers and attention heads carry a word's content."""
    with progress.quiet(quiet):
        asked = options.given(drawing, writing, chat, options.WordFlags(max_words=max_words))
        problem = problem_flags.checked_problem(question, asked, output)
        loaded = options.open_model(model.request())
        from template_lens.analysis.locate.locate import locate as analyse

        result = analyse(loaded, problem, word, **asked)
        deliver(result.show, result.save, output)
