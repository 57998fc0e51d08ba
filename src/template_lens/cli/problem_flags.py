"""The flags that give a command its problem, and the checks before a model loads."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from template_lens.cli.output import check_outputs
from template_lens.cli.problem_file import read_problem
from template_lens.errors import TemplateLensError
from template_lens.results.settings import Settings
from template_lens.text.examples import EXAMPLES, example
from template_lens.text.problem import Problem


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Problem", **details)


Prompt = Annotated[
    str | None, typer.Argument(metavar="PROMPT", help="The question, as plain text.")
]
Answer = Annotated[
    str | None, _option(help="The answer to analyse. Without it, the model writes one.")
]
Solution = Annotated[
    str | None,
    _option(metavar="VALUE", help="The right final value, against which the answer is graded."),
]
Prefix = Annotated[
    str | None, _option(help="Instructions or exemplars before the prompt. They are never varied.")
]
Slots = Annotated[
    list[str] | None,
    _option(
        "--slot",
        metavar="TEXT[=ALT|ALT]",
        help="Vary this text, with these replacements or drawn ones. May be repeated. "
        "Without it, the slots are found.",
    ),
]
File = Annotated[
    Path | None,
    _option(
        "--file",
        metavar="FILE",
        readable=False,
        help="Read the problem from JSON or TOML. - is standard input.",
    ),
]
Example = Annotated[
    str | None, _option(metavar="NAME", help=f"A built-in problem: {', '.join(EXAMPLES)}.")
]

_ESCAPED_OR_ANY = re.compile(r"\\[=|\\]|.", re.DOTALL)


@dataclass(frozen=True)
class ProblemFlags:
    prompt: Prompt = None
    answer: Answer = None
    solution: Solution = None
    prefix: Prefix = None
    slot: Slots = None
    file: File = None
    example: Example = None


def checked_problem(
    flags: ProblemFlags, asked: Mapping[str, Any], outputs: Sequence[Path] | None
) -> Problem:
    """The problem, once all is checked that can be without a model. `asked` are the options."""
    settings = Settings.among(asked)
    check_outputs(outputs, inputs=[flags.file] if flags.file else [])
    problem = _chosen_problem(flags.prompt, flags.file, flags.example)
    texts = {"answer": flags.answer, "solution": flags.solution, "prefix": flags.prefix}
    changes: dict[str, Any] = {name: text for name, text in texts.items() if text is not None}
    if flags.slot:
        changes["slots"] = parse_slots(flags.slot)
    problem = replace(problem, **changes)

    from template_lens.text.slots.slot import resolve_slots

    resolve_slots(problem, settings.kinds)
    return problem


def _chosen_problem(prompt: str | None, file: Path | None, name: str | None) -> Problem:
    ways = {"a prompt": prompt, "--file": file, "--example": name}
    given = [way for way, value in ways.items() if value is not None]
    if len(given) > 1:
        raise TemplateLensError(f"Both {given[0]} and {given[1]} give a problem. Use one of them.")
    if prompt is not None:
        return Problem(prompt)
    if file is not None:
        return read_problem(file)
    if name is not None:
        return example(name)
    raise TemplateLensError(
        "There is no problem to analyse. Give a question in quotes, --file FILE, or --example "
        f"with one of: {', '.join(EXAMPLES)}."
    )


def parse_slots(flags: Sequence[str]) -> dict[str, list[str] | None]:
    """Read each "TEXT" or "TEXT=ALT|ALT". A backslash escapes = and |."""
    slots: dict[str, list[str] | None] = {}
    for flag in flags:
        parts = [""]
        for unit in _ESCAPED_OR_ANY.findall(flag):
            if unit == ("=" if len(parts) == 1 else "|"):
                parts.append("")
            else:
                parts[-1] += unit[-1]
        name, *choices = (part.strip() for part in parts)
        if name in slots:
            raise TemplateLensError(
                f"The slot {name!r} is given twice. Give it once, as in --slot '{name}=ALT|ALT'."
            )
        slots[name] = choices or None
    return slots
